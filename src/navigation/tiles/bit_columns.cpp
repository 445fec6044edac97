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

/// Exchanges the bits of `a` that are `shift` above those of a mask with the bits of `b` under it.
void exchange_bits(std::uint64_t& a, std::uint64_t& b, int shift, std::uint64_t mask) {
    const std::uint64_t different = ((a >> shift) ^ b) & mask;
    b ^= different;
    a ^= different << shift;
}

/// The 16 columns of a stack of four bricks, whose lowest is `brick`. The column at `x` and `z` is the 16
/// bits from 16 * x up in word `z`. The stack is a 16x16 matrix of bits with a row for each Y, and this
/// transposes it.
std::array<std::uint64_t, 4> columns_of(const VoxelMask& mask, int brick) {
    std::array words{mask[brick], mask[brick + 16], mask[brick + 32], mask[brick + 48]};
    exchange_bits(words[0], words[2], 8, 0x00FF'00FF'00FF'00FF);
    exchange_bits(words[1], words[3], 8, 0x00FF'00FF'00FF'00FF);
    exchange_bits(words[0], words[1], 4, 0x0F0F'0F0F'0F0F'0F0F);
    exchange_bits(words[2], words[3], 4, 0x0F0F'0F0F'0F0F'0F0F);
    for (std::uint64_t& word : words) {
        exchange_bits(word, word, 30, 0x0000'0000'CCCC'CCCC);
        exchange_bits(word, word, 15, 0x0000'AAAA'0000'AAAA);
    }
    return words;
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
        const auto add = [&](const Box& columns, const auto& bits_at) {
            for (int z = columns.min.z; z < columns.max.z; ++z) {
                std::uint64_t* word =
                    &words_[first_word(columns.min.x - origin.x, z - origin.z) + (bit >> 6)];
                const std::size_t stride = words_in_column_;
                for (int x = columns.min.x; x < columns.max.x; ++x)
                    word[(x - columns.min.x) * stride] |= bits_at(x, z) << (bit & 63);
            }
        };
        if (selection.all || !selection.some) {
            add(part, [](int /*x*/, int /*z*/) { return std::uint64_t{0xFFFF}; });
            return;
        }
        const VoxelMask& mask = *selection.some;
        for_each_cell({part.min, {part.max.x, part.min.y + 1, part.max.z}}, brick_side, [&](VoxelPos stack) {
            const std::array<std::uint64_t, 4> words = columns_of(mask, child_index(stack.x, 0, stack.z, 2));
            add(intersection(Box::cube(stack, brick_side), part),
                [&](int x, int z) { return words[z & 3] >> 16 * (x & 3) & 0xFFFF; });
        });
    });
}

}  // namespace karst::navigation
