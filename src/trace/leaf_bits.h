// Sets of a brick's voxels, as 64 bits in the order of `child_index`.
#pragma once

#include <array>
#include <cstdint>

namespace karst::leaf_bits {

inline constexpr std::array strides{1, 16, 4};

/// For each axis, and at 8 * begin + end: the voxels whose place along it is from `begin` to before `end`.
inline constexpr auto slabs = [] {
    std::array<std::array<std::uint64_t, 40>, 3> bits{};
    for (int a = 0; a < 3; ++a) {
        for (int range = 0; range < 40; ++range) {
            for (int index = 0; index < 64; ++index) {
                const int place = index / strides[a] % 4;
                if (place >= range / 8 && place < range % 8) bits[a][range] |= std::uint64_t{1} << index;
            }
        }
    }
    return bits;
}();

constexpr std::uint64_t slab(int a, int begin, int end) {
    return slabs[a][8 * begin + end];
}

/// For each octant and voxel: those that a ray there could still visit, itself included.
inline constexpr auto ahead = [] {
    std::array<std::array<std::uint64_t, 64>, 8> bits{};
    for (int octant = 0; octant < 8; ++octant) {
        for (int index = 0; index < 64; ++index) {
            bits[octant][index] = ~std::uint64_t{0};
            for (int a = 0; a < 3; ++a) {
                const int place = index / strides[a] % 4;
                bits[octant][index] &= (octant >> a & 1) != 0 ? slab(a, 0, place + 1) : slab(a, place, 4);
            }
        }
    }
    return bits;
}();

/// Mirrored along an axis.
constexpr std::uint64_t flipped(std::uint64_t bits, int a) {
    const auto swap = [&](std::uint64_t lower, int shift) {
        bits = (bits & lower) << shift | (bits >> shift & lower);
    };
    swap(slab(a, 0, 2), 2 * strides[a]);
    swap(slab(a, 0, 1) | slab(a, 2, 3), strides[a]);
    return bits;
}

/// The voxels that a ray going up every axis could enter only from one of `solid`.
constexpr std::uint64_t hidden(std::uint64_t solid) {
    std::uint64_t bits = ~std::uint64_t{0};
    for (int a = 0; a < 3; ++a) bits &= solid << strides[a] & slab(a, 1, 4);
    return bits;
}

}  // namespace karst::leaf_bits
