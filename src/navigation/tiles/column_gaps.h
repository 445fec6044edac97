#pragma once

#include <glm/vec2.hpp>

#include "navigation/tiles/bit_columns.h"
#include "navigation/tiles/gaps.h"

namespace karst::navigation {

/// Part of the plane of X and Z, without its edges.
struct Rectangle {
    glm::vec2 min, max;
};

/// Finds the gaps in a window's columns of blocks. Positions count from the window's lowest corner. The calls
/// append only gaps that are tall enough for the agent.
class ColumnGaps {
public:
    /// In a smooth world its obstacles are only what is forbidden or missing, and not the ground.
    explicit ColumnGaps(const VoxelWindow& window);

    [[nodiscard]] bool has_boxes(int x, int z) const {
        return window_.has_boxes() && boxes_.next(x, z, 0, true) < boxes_.height();
    }

    /// Between the column's cubes, and those of its boxes that meet `part`.
    void add_blocks(int x, int z, const Rectangle& part, std::vector<Gap>& out) const;
    /// Between the column's obstacles, none of which bears the agent.
    void add_unbarred(int x, int z, std::vector<Gap>& out) const;
    /// A gap of the column, with the effects of the liquids and plants in it. It may become several.
    void add_gap(int x, int z, Gap gap, std::vector<Gap>& out) const;

private:
    [[nodiscard]] Voxel voxel(int x, int y, int z) const {
        return window_.voxel(window_.box().min + glm::ivec3(x, y, z));
    }
    [[nodiscard]] bool submerged(int x, int z, int height) const;
    void add_between_boxes(int x, int z, Gap gap, const Rectangle& part, std::vector<Gap>& out) const;
    void add_with_cost(int x, int z, Gap gap, std::vector<Gap>& out) const;

    const VoxelWindow& window_;
    const Rules& rules_;
    BitColumns obstacles_, boxes_, liquid_;
};

}  // namespace karst::navigation
