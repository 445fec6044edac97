// Sets of a brick's voxels, as 64 bits in the order of `child_index`.
#pragma once

#include <array>
#include <cstdint>

#include "voxel/packed_fields.h"

namespace karst {

/// For each axis, from a voxel's bit to that of the next.
inline constexpr std::array<int, 3> bit_strides = {1, 16, 4};

/// The voxels whose place along an axis is `layer`.
constexpr std::uint64_t layer_mask(int axis, int layer) {
    constexpr std::array<std::uint64_t, 3> first_layers = {runs(1, 4), runs(16, 64), runs(4, 16)};
    return first_layers[axis] << layer * bit_strides[axis];
}

/// For each axis, and at 8 * begin + end: the layers from `begin` to before `end`.
inline constexpr auto slab_masks = [] {
    std::array<std::array<std::uint64_t, 40>, 3> bits{};
    for (int axis = 0; axis < 3; ++axis) {
        for (int range = 0; range < 40; ++range) {
            for (int layer = range / 8; layer < range % 8 && layer < 4; ++layer)
                bits[axis][range] |= layer_mask(axis, layer);
        }
    }
    return bits;
}();

/// `begin` and `end` are from 0 to 4.
constexpr std::uint64_t slab_mask(int axis, int begin, int end) {
    return slab_masks[axis][8 * begin + end];
}

}  // namespace karst
