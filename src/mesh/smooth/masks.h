// A bit for each cell of a chunk and of the bricks round it, or for each corner. A corner has the coordinates
// of the cell above it on every axis.
#pragma once

#include <bit>

#include "mesh/smooth/field.h"
#include "voxel/brick_bits.h"

namespace karst::smooth {

inline constexpr int chunk_bricks = chunk_side / brick_side;

/// A word for each brick from -1 to 17, in the order of `child_index`.
class Masks {
public:
    static constexpr int side = chunk_bricks + 3;
    static constexpr std::array<int, 3> strides = {1, side* side, side};

    static constexpr int index_of(glm::ivec3 brick) {
        return brick.x + 1 + side * (brick.z + 1 + side * (brick.y + 1));
    }
    [[nodiscard]] std::uint64_t operator[](int index) const { return words_[index]; }
    std::uint64_t& operator[](int index) { return words_[index]; }
    [[nodiscard]] bool has(int x, int y, int z) const {
        return (words_[index_of({x >> 2, y >> 2, z >> 2})] >> child_index(x, y, z, 0) & 1) != 0;
    }

private:
    std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(std::size_t{side} * side * side);
};

/// For each cell of a brick, the bit of the cell before it.
constexpr std::uint64_t bits_before(std::uint64_t brick, std::uint64_t previous, int axis) {
    return (brick << bit_strides[axis] & ~layer_mask(axis, 0)) |
           (previous >> 3 * bit_strides[axis] & layer_mask(axis, 0));
}

constexpr std::uint64_t bits_after(std::uint64_t brick, std::uint64_t next, int axis) {
    return (brick >> bit_strides[axis] & ~layer_mask(axis, 3)) |
           (next << 3 * bit_strides[axis] & layer_mask(axis, 3));
}

constexpr unsigned bit_of(MatterState state) {
    return 1u << static_cast<int>(state);
}

/// The `bit_of` each state that may be at the chunk's corners. Finer chunks do not count. It reads no voxels.
[[nodiscard]] unsigned states_near(const Field& field);

/// The cells in a state, up to brick 16. A coarser cell sets all eight of its bits, and finer chunks set
/// none.
[[nodiscard]] Masks cells_in_state(const Field& field, MatterState state);

/// Whether a cell at the chunk's corners may be partly full of a liquid, or share one. It reads no voxels.
[[nodiscard]] bool has_levels_near(const Field& field);

/// Adds the plants that stand in a liquid to `liquid`, which is from `cells_in_state`. Returns those of all
/// its cells in which the liquid is drawn low.
[[nodiscard]] Masks add_levels(const Field& field, Masks& liquid);

}  // namespace karst::smooth
