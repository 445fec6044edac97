// A section's voxels as rows of bits along X.
#pragma once

#include <cstdint>

#include "voxel/section_masks.h"

namespace karst::physics {

/// Bit x is that of the voxel at x in the row. Only the low four bits of `y` and `z` count.
[[nodiscard]] inline std::uint32_t row_of(const VoxelMask& mask, int y, int z) {
    const int first_brick = child_index(0, y, z, 2);
    const int first_bit = child_index(0, y, z, 0);
    std::uint32_t row = 0;
    for (int i = 0; i < 4; ++i)
        row |= static_cast<std::uint32_t>(mask[first_brick + i] >> first_bit & 15) << 4 * i;
    return row;
}

/// The bits from `begin` to before `end`, which is less than 32.
[[nodiscard]] constexpr std::uint32_t bit_range(int begin, int end) {
    return (1u << end) - (1u << begin);
}

}  // namespace karst::physics
