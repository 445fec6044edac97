// Which voxels of a section have some property, found on its packed words.
#pragma once

#include <algorithm>

#include "voxel/packed_fields.h"
#include "voxel/section_masks.h"

namespace karst {

/// Spreads masks over a section. `of_words` gives that of a packed brick, and `of_index` whether a uniform
/// brick's is full.
template <unsigned Width, class OfWords, class OfIndex>
VoxelMask mask_by_brick(const PackedSection& packed, OfWords of_words, OfIndex of_index) {
    // By slot, since a branch on the kind of each brick is hard to predict.
    std::array<std::uint64_t, uniform_slot + 64> by_slot;
    for (std::size_t brick = 0; brick < packed.bricks.size() / Width; ++brick)
        by_slot[brick] = of_words(&packed.bricks[brick * Width]);
    for (std::size_t i = 0; i < std::min<std::size_t>(packed.palette.size(), 64); ++i)
        by_slot[uniform_slot + i] = of_index(i) ? all_bits : 0;
    VoxelMask mask;
    for (int brick = 0; brick < 64; ++brick) mask[brick] = by_slot[packed.slots[brick]];
    return mask;
}

/// The voxels whose palette index has a bit set.
inline VoxelMask index_plane(const PackedSection& packed, unsigned bit) {
    return with_width(packed.width_log2, [&]<unsigned Width>() {
        const auto of_words = [&](const std::uint64_t* words) {
            std::uint64_t mask = 0;
            for (unsigned i = 0; i < Width; ++i)
                mask |= nonzero_fields<Width>(words[i] >> bit & runs(1, Width)) << i * (64 / Width);
            return mask;
        };
        return mask_by_brick<Width>(packed, of_words, [&](std::size_t i) { return (i >> bit & 1) != 0; });
    });
}

/// The voxels for which `holds(MaterialId)`.
template <class Holds>
VoxelMask mask_where(const Section& section, Holds holds) {
    VoxelMask mask;
    if (section.uniform()) {
        mask.fill(holds(section.get(0)) ? all_bits : 0);
        return mask;
    }
    const PackedSection packed = packed_of(section);
    const auto count = static_cast<std::size_t>(std::ranges::count_if(packed.palette, holds));
    const std::size_t others = packed.palette.size() - count;
    if (count == 0 || others == 0) {
        mask.fill(count == 0 ? 0 : all_bits);
        return mask;
    }
    // Few materials, and often only air, stand apart from the rest.
    const bool few_hold = count <= others;
    std::array<std::uint16_t, Section::voxel_count / 2> few;
    std::size_t few_count = 0;
    for (std::size_t i = 0; i < packed.palette.size(); ++i) {
        if (holds(packed.palette[i]) == few_hold) few[few_count++] = static_cast<std::uint16_t>(i);
    }
    return with_width(packed.width_log2, [&]<unsigned Width>() {
        const auto of_words = [&](const std::uint64_t* words) {
            std::uint64_t rest = voxels_unlike<Width>(words, few[0]);
            for (std::size_t i = 1; i < few_count; ++i) rest &= voxels_unlike<Width>(words, few[i]);
            return few_hold ? ~rest : rest;
        };
        return mask_by_brick<Width>(packed, of_words,
                                    [&](std::size_t i) { return holds(packed.palette[i]); });
    });
}

}  // namespace karst
