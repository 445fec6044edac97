#pragma once

#include "navigation/tiles/voxel_window.h"

namespace karst::navigation {

/// Where a swimmer or a flier fits in a tile of 16^3 cells, and in the cells that touch it. Positions count
/// from the tile's lowest corner, so they are from -1 to 16. Any number of threads may read it.
struct SpaceTile {
    SpaceTile(const VoxelWindow& window, const Box& cells);

    /// `forbidden_cost` where the agent does not fit.
    [[nodiscard]] Cost cost(glm::ivec3 cell) const {
        return costs_.empty() ? only_cost_ : costs_[index_of(cell)];
    }
    /// Whether the agent fits, at one cost, in each cell from `corner` to `corner + side`, both included. The
    /// side is 4 or 16, and the corner is one of the tile's cells and a multiple of it.
    [[nodiscard]] bool is_open(glm::ivec3 corner, int side) const {
        if (side == section_side) return open_bricks_ == ~std::uint64_t{0};
        return (open_bricks_ >> child_index(corner.x, corner.y, corner.z, 2) & 1) != 0;
    }
    [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + costs_.capacity() * sizeof(Cost); }

    /// The cells, in the world's coordinates, to which ground that is not loaded could give more moves.
    std::vector<Box> near_unloaded;

private:
    static constexpr int ringed_side = section_side + 2;

    [[nodiscard]] static int index_of(glm::ivec3 cell) {
        return ((cell.z + 1) * ringed_side + cell.y + 1) * ringed_side + cell.x + 1;
    }

    std::vector<Cost> costs_;  // Empty if all are `only_cost_`.
    Cost only_cost_ = forbidden_cost;
    std::uint64_t open_bricks_ = 0;
};

}  // namespace karst::navigation
