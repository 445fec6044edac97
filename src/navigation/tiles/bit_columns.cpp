#include "navigation/tiles/bit_columns.h"

#include <optional>

#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst::navigation {
namespace {

using Of = BitColumns::Of;

bool is_of(const MaterialRule& rule, Of what) {
    const bool barred = !rule.solid() && rule.cost == forbidden_cost;
    switch (what) {
        case Of::solid: return rule.matter == Matter::cube;
        case Of::barred: return barred;
        case Of::obstacles: return barred || rule.matter == Matter::cube;
        case Of::boxes: return rule.matter == Matter::boxes;
        case Of::liquid: return rule.matter == Matter::liquid;
    }
    return false;
}

/// The voxels of a section that have such a material. Most sections have all or none, and need no mask.
struct Selection {
    bool all = false;
    std::optional<VoxelMask> some{};

    void add(const Section& section, const Rules& rules, Of what) {
        int chosen = 0;
        int others = 0;
        bool has_air = false;
        for_each_value(section, [&](MaterialId id) {
            ++(is_of(rules.of(id), what) ? chosen : others);
            has_air = has_air || id == air;
        });
        all = all || others == 0;
        if (all || chosen == 0) return;
        VoxelMask mask{};
        const bool inverted = others < chosen;
        if (has_air && others == 1) {
            mask = section.nonzero_masks();
        } else {
            for_each_value(section, [&](MaterialId id) {
                if (is_of(rules.of(id), what) != inverted) merge(mask, mask_of(section, id));
            });
            for (std::uint64_t& word : mask) word = inverted ? ~word : word;
        }
        if (some) merge(mask, *some);
        some = mask;
    }

    static void merge(VoxelMask& into, const VoxelMask& mask) {
        for (std::size_t i = 0; i < mask.size(); ++i) into[i] |= mask[i];
    }
};

Selection select_in(const VoxelWindow& window, VoxelPos corner, Of what) {
    const Chunk* const chunk = window.chunk(corner);
    if (chunk == nullptr) return {.all = what != Of::boxes && what != Of::liquid};
    Selection selection;
    selection.add(chunk->ids.section(section_holding(corner)), window.rules(), what);
    if (what != Of::solid && what != Of::boxes)
        selection.add(chunk->liquid.section(section_holding(corner)), window.rules(), what);
    return selection;
}

/// The 16 bits of one column of a section. Only the low four bits of `x` and `z` count.
std::uint64_t column_of(const VoxelMask& mask, int x, int z) {
    // A column of a brick is every 16th bit. The product gathers those four in the top bits.
    constexpr std::uint64_t every_16th = 0x0001'0001'0001'0001;
    constexpr std::uint64_t gather = 0x1000'2000'4000'8000;
    const int brick = child_index(x, 0, z, 2);
    const int shift = child_index(x, 0, z, 0);
    std::uint64_t bits = 0;
    for (int layer = 0; layer < 4; ++layer)
        bits |= ((mask[brick + 16 * layer] >> shift & every_16th) * gather >> 60) << 4 * layer;
    return bits;
}

}  // namespace

BitColumns::BitColumns(const VoxelWindow& window, Of what)
    : side_(window.box().max.x - window.box().min.x),
      height_(window.box().max.y - window.box().min.y),
      lift_(window.box().min.y & (section_side - 1)),
      words_in_column_((lift_ + height_ + 63) / 64),
      words_(words_in_column_ * side_ * side_) {
    const VoxelPos origin = window.box().min;
    for_each_cell(window.box(), section_side, [&](VoxelPos corner) {
        const Selection selection = select_in(window, corner, what);
        if (!selection.all && !selection.some) return;
        const Box part = intersection(Box::cube(corner, section_side), window.box());
        const int bit = corner.y - origin.y + lift_;
        for (int z = part.min.z; z < part.max.z; ++z) {
            for (int x = part.min.x; x < part.max.x; ++x) {
                const std::uint64_t bits =
                    selection.all || !selection.some ? 0xFFFF : column_of(*selection.some, x, z);
                words_[first_word(x - origin.x, z - origin.z) + bit / 64] |= bits << bit % 64;
            }
        }
    });
}

}  // namespace karst::navigation
