// A hash table from the cells of a grid to numbers. Each frame looks up every particle in one, so it is flat.
#pragma once

#include <cassert>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "karst/core/coords.h"

namespace karst::gpu {

/// The cell that holds a point, in a grid whose cells are 2^`shift` voxels wide.
[[nodiscard]] inline glm::ivec3 cell_of(glm::dvec3 point, int shift) {
    glm::ivec3 cell(0);
    for (int axis = 0; axis < 3; ++axis) {
        // Without SSE4, `floor` is several times slower than this.
        const double inside = glm::clamp(point[axis], -1.0 * world_limit, 1.0 * world_limit);
        const int whole = static_cast<int>(inside);
        cell[axis] = (whole - (inside < whole ? 1 : 0)) >> shift;
    }
    return cell;
}

/// A hash, which two cells are too unlikely to share for that to matter. `grid` tells grids apart.
[[nodiscard]] inline std::uint64_t cell_key(glm::ivec3 cell, int grid = 0) {
    const glm::vec<3, std::uint64_t> wide(cell);
    return wide.x * 0x9E3779B97F4A7C15u + wide.y * 0xC6A2D13B8F5E4D27u + wide.z * 0x6B1F83D5A49C72E3u +
           static_cast<std::uint64_t>(grid) * 0x3D94E7A15C28B6F1u;
}

class CellTable {
public:
    static constexpr int absent = -1;

    /// The number of a cell, or `absent`.
    [[nodiscard]] int find(std::uint64_t key) const { return entries_[slot_of(key)].number; }

    /// The cell must be absent, and the table must hold fewer than `capacity`.
    void add(std::uint64_t key, int number) {
        assert(number != absent);
        entries_[slot_of(key)] = {key, number};
    }

    static constexpr std::size_t capacity = 4096;

private:
    static constexpr int slot_bits = 13;
    static_assert(1 << slot_bits == 2 * capacity);

    struct Entry {
        std::uint64_t key = 0;
        int number = absent;
    };

    [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
        std::size_t slot = key >> (64 - slot_bits);
        while (entries_[slot].key != key && entries_[slot].number != absent)
            slot = (slot + 1) % (2 * capacity);
        return slot;
    }

    std::vector<Entry> entries_ = std::vector<Entry>(2 * capacity);
};

}  // namespace karst::gpu
