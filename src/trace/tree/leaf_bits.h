// What a ray can meet among a brick's voxels, as sets of 64 bits.
#pragma once

#include <array>
#include <cstdint>

#include "voxel/brick_bits.h"

namespace karst::leaf_bits {

/// For each octant and voxel: those that a ray there could still visit, itself included.
inline constexpr auto ahead = [] {
    std::array<std::array<std::uint64_t, 64>, 8> bits{};
    for (int octant = 0; octant < 8; ++octant) {
        for (int index = 0; index < 64; ++index) {
            bits[octant][index] = all_bits;
            for (int a = 0; a < 3; ++a) {
                const int place = index / bit_strides[a] % 4;
                bits[octant][index] &=
                    (octant >> a & 1) != 0 ? slab_mask(a, 0, place + 1) : slab_mask(a, place, 4);
            }
        }
    }
    return bits;
}();

/// A brick's bits, mirrored along axis `a`.
constexpr std::uint64_t flipped(std::uint64_t bits, int a) {
    const auto swap = [&](std::uint64_t lower, int shift) {
        bits = (bits & lower) << shift | (bits >> shift & lower);
    };
    swap(slab_mask(a, 0, 2), 2 * bit_strides[a]);
    swap(layer_mask(a, 0) | layer_mask(a, 2), bit_strides[a]);
    return bits;
}

/// The voxels that a ray going up every axis could enter only from one of `solid`.
constexpr std::uint64_t hidden(std::uint64_t solid) {
    std::uint64_t bits = all_bits;
    for (int a = 0; a < 3; ++a) bits &= solid << bit_strides[a] & slab_mask(a, 1, 4);
    return bits;
}

}  // namespace karst::leaf_bits
