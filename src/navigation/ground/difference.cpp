#include "navigation/ground/difference.h"

#include <algorithm>
#include <cstring>

#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst::navigation {
namespace {

/// Sets the bits of the voxels in which two sections differ. Returns false if they are one and the same.
bool mark_unequal(const Section& before, const Section& after, VoxelMask& mask) {
    if (before.shares(after)) return false;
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
    return true;
}

int voxel_holding(int height) {
    return height >> std::countr_zero(unsigned{height_unit});
}

/// Positions count from the chunk's lowest corner, and heights from its bottom. Both may lie outside it.
class ChunkComparison {
public:
    ChunkComparison(const ChunkTable& before, const World& after, ChunkPos position, const Rules& rules)
        : rules_(rules) {
        for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
            // Only a smooth floor depends on other columns.
            if (!rules.smooth && (offset.x != 0 || offset.z != 0)) return;
            const ChunkPos at = position + offset.vec();
            states_[index_of(offset.vec())] = {before.find(at).get(), after.current_chunk(at)};
        });
    }

    [[nodiscard]] Box changed_in(int section) const {
        const auto [before, after] = states_[index_of({0, 0, 0})];
        const auto mark = [&](const Channel Chunk::* channel, VoxelMask& mask) {
            return mark_unequal((before->*channel).section(section), (after->*channel).section(section),
                                mask);
        };
        VoxelMask changed{};
        VoxelMask moved{};
        bool any = rules_.smooth && mark(&Chunk::nearness, moved);
        for (const auto channel : {&Chunk::ids, &Chunk::liquid, &Chunk::fill})
            any = mark(channel, changed) || any;

        Box box;
        const VoxelPos corner = section_box({}, section).min;
        for (int brick = 0; any && brick < 64; ++brick) {
            for (std::uint64_t left = changed[brick] | moved[brick]; left != 0; left &= left - 1) {
                const int bit = std::countr_zero(left);
                const VoxelPos p = corner + Section::offset_of(brick << 6 | bit);
                if (!box.contains(p) && ((moved[brick] >> bit & 1) != 0 || matters(p)))
                    box = enclosing(box, Box::cube(p, 1));
            }
        }
        return box;
    }

private:
    using Side = const Chunk* Transition<const Chunk*>::*;
    static constexpr Side was = &Transition<const Chunk*>::before, is = &Transition<const Chunk*>::after;

    [[nodiscard]] static int index_of(glm::ivec3 offset) {
        return 13 + offset.x + 3 * offset.y + 9 * offset.z;
    }

    /// Nothing if it is not at hand.
    [[nodiscard]] std::optional<Voxel> voxel(Side side, VoxelPos p) const {
        const glm::ivec3 offset = chunk_of(p).vec();
        const Chunk* const chunk = std::abs(offset.y) <= 1 ? states_[index_of(offset)].*side : nullptr;
        if (chunk == nullptr) return std::nullopt;
        const LocalPos local = local_of(p);
        return rules_.voxel(chunk->ids.get(local), chunk->liquid.get(local), chunk->fill.get(local));
    }

    [[nodiscard]] bool matters(VoxelPos p) const {
        Voxel before = voxel(was, p).value_or(Voxel());
        const Voxel after = voxel(is, p).value_or(Voxel());
        if (before == after) return false;
        const int low = p.y * height_unit + std::min(before.level, after.level);
        const int high = p.y * height_unit + std::max(before.level, after.level);
        before.level = after.level;
        if (before != after || !rules_.walks()) return true;

        // Only the level of a harmless liquid has changed. A walker feels that at its wading depth above a
        // floor.
        const int wade = rules_.wade;
        if (may_have_floor(p, low - wade, high - wade)) return true;
        // One that swims also does where there is liquid at two heights that are so far apart.
        return rules_.agent.swims && (may_be_wet(p, low - wade - height_unit, high - wade - 1) ||
                                      may_be_wet(p, low + wade, high + wade));
    }

    /// Whether a voxel's column had or has liquid in a voxel that holds one of these heights, or any between.
    [[nodiscard]] bool may_be_wet(VoxelPos p, int low, int high) const {
        for (p.y = voxel_holding(low); p.y <= voxel_holding(high); ++p.y) {
            for (const Side side : {was, is}) {
                if (voxel(side, p).value_or(Voxel{.level = 1}).level > 0) return true;
            }
        }
        return false;
    }

    /// Whether a voxel's column may have a floor from the height `low` to before `high`.
    [[nodiscard]] bool may_have_floor(VoxelPos p, int low, int high) const {
        if (rules_.smooth) {
            const int half = height_unit / 2;
            for (p.y = voxel_holding(low - half - 1); p.y <= voxel_holding(high - half); ++p.y) {
                if (may_be_around(p, true) && may_be_around(p + glm::ivec3(0, 1, 0), false)) return true;
            }
            return false;
        }
        for (p.y = voxel_holding(low - 1); p.y * height_unit < high; ++p.y) {
            const Matter matter = voxel(is, p).value_or(Voxel{Matter::boxes}).matter;
            if (matter == Matter::boxes) return true;
            const bool covered = voxel(is, p + glm::ivec3(0, 1, 0)).value_or(Voxel()).matter == Matter::cube;
            if (matter == Matter::cube && !covered && (p.y + 1) * height_unit < high) return true;
        }
        return false;
    }

    /// Whether a voxel or one of the eight beside it may be `solid`, or may be open.
    [[nodiscard]] bool may_be_around(VoxelPos p, bool solid) const {
        for (int i = 0; i < 9; ++i) {
            const std::optional<Voxel> found = voxel(is, p + glm::ivec3(i % 3 - 1, 0, i / 3 - 1));
            if (!found || (found->matter == Matter::cube) == solid) return true;
        }
        return false;
    }

    const Rules& rules_;
    std::array<Transition<const Chunk*>, 27> states_{};
};

}  // namespace

void add_differences(const ChunkTable& before, const World& after, ChunkPos position, const Rules& rules,
                     std::vector<Box>& boxes) {
    const ChunkComparison comparison(before, after, position, rules);
    const glm::ivec3 corner = voxel_at(position).vec();
    for (int section = 0; section < 64; ++section) {
        if (const Box box = comparison.changed_in(section); !box.empty())
            boxes.push_back({box.min + corner, box.max + corner});
    }
}

}  // namespace karst::navigation
