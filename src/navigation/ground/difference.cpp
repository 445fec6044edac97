#include "navigation/ground/difference.h"

#include <algorithm>
#include <cstring>

#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst::navigation {
namespace {

/// Sets the bits of the voxels in which two sections differ.
void mark_unequal(const Section& before, const Section& after, VoxelMask& mask) {
    if (before.shares(after)) return;
    constexpr std::size_t brick = 64;
    Section::Values old_values;
    Section::Values new_values;
    before.unpack(old_values);
    after.unpack(new_values);
    for (std::size_t b = 0; b < mask.size(); ++b) {
        const std::uint16_t* const was = &old_values[b * brick];
        const std::uint16_t* const is = &new_values[b * brick];
        if (std::memcmp(was, is, brick * sizeof *is) == 0) continue;
        for (std::size_t i = 0; i < brick; ++i) mask[b] |= static_cast<std::uint64_t>(was[i] != is[i]) << i;
    }
}

class ChunkComparison {
public:
    ChunkComparison(const Chunk& before, const Chunk& after, const Rules& rules)
        : before_(before), after_(after), rules_(rules) {}

    /// In the chunk's own coordinates.
    [[nodiscard]] Box changed_in(int section) const {
        VoxelMask changed{};
        for (const auto channel : {&Chunk::ids, &Chunk::liquid, &Chunk::fill})
            mark_unequal((before_.*channel).section(section), (after_.*channel).section(section), changed);
        VoxelMask moved{};
        if (rules_.smooth)
            mark_unequal(before_.nearness.section(section), after_.nearness.section(section), moved);

        Box box;
        const VoxelPos corner = section_box({}, section).min;
        for (int brick = 0; brick < 64; ++brick) {
            for (std::uint64_t left = changed[brick] | moved[brick]; left != 0; left &= left - 1) {
                const int bit = std::countr_zero(left);
                const VoxelPos p = corner + Section::offset_of(brick << 6 | bit);
                if (!box.contains(p) && ((moved[brick] >> bit & 1) != 0 || matters(LocalPos::from(p.vec()))))
                    box = enclosing(box, Box::cube(p, 1));
            }
        }
        return box;
    }

private:
    [[nodiscard]] Voxel voxel(const Chunk& chunk, LocalPos p) const {
        return rules_.voxel(chunk.ids.get(p), chunk.liquid.get(p), chunk.fill.get(p));
    }

    [[nodiscard]] bool matters(LocalPos p) const {
        Voxel was = voxel(before_, p);
        const Voxel is = voxel(after_, p);
        if (was == is) return false;
        const int low = std::min(was.level, is.level);
        const int high = std::max(was.level, is.level);
        was.level = is.level;
        if (was != is || !rules_.walks() || rules_.smooth) return true;
        // Only the level of a harmless liquid has changed.
        if (rules_.agent.swims) return high > rules_.wade || !is_puddle(p);
        const int base = p.y * height_unit - rules_.wade;
        return may_have_floor(p, base + low, base + high);
    }

    /// Whether the liquid in a voxel lies on a cube, with none above it.
    [[nodiscard]] bool is_puddle(LocalPos p) const {
        const glm::ivec3 up(0, 1, 0);
        return p.y > 0 && p.y + 1 < chunk_side && voxel(after_, p - up).matter == Matter::cube &&
               voxel(before_, p + up).level == 0 && voxel(after_, p + up).level == 0;
    }

    /// Whether a voxel's column may have a floor from the height `low` to before `high`. A walker that does
    /// not swim feels a level only at its wading depth above a floor.
    [[nodiscard]] bool may_have_floor(LocalPos p, int low, int high) const {
        if (low < height_unit) return true;  // The floor may be in the chunk below.
        const auto matter = [&](int y) { return rules_.of(after_.ids.get({p.x, y, p.z})).matter; };
        for (int y = low / height_unit; y * height_unit < high; ++y) {
            const bool at_face = y * height_unit >= low;
            if (matter(y) == Matter::boxes || (at_face && matter(y - 1) == Matter::boxes)) return true;
            if (at_face && matter(y - 1) == Matter::cube && matter(y) != Matter::cube) return true;
        }
        return false;
    }

    const Chunk& before_;
    const Chunk& after_;
    const Rules& rules_;
};

}  // namespace

void add_differences(const Chunk& before, const Chunk& after, ChunkPos position, const Rules& rules,
                     std::vector<Box>& boxes) {
    const ChunkComparison comparison(before, after, rules);
    const glm::ivec3 corner = voxel_at(position).vec();
    for (int section = 0; section < 64; ++section) {
        const auto is_shared = [&](const Channel Chunk::* channel) {
            return (before.*channel).section(section).shares((after.*channel).section(section));
        };
        if (is_shared(&Chunk::ids) && is_shared(&Chunk::nearness) && is_shared(&Chunk::liquid) &&
            is_shared(&Chunk::fill))
            continue;
        if (const Box box = comparison.changed_in(section); !box.empty())
            boxes.push_back({box.min + corner, box.max + corner});
    }
}

}  // namespace karst::navigation
