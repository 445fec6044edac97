#pragma once

#include "navigation/tiles/column_gaps.h"

namespace karst::navigation {

/// Finds the gaps on upright lines through the smooth surface, which is interpolated between the centres of
/// voxels as physics does it. Positions count from the window's lowest corner.
class SmoothGaps {
public:
    SmoothGaps(const VoxelWindow& window, const ColumnGaps& columns);

    /// Appends the gaps on the line that is `offset` from the centre of a column, by under half a voxel. The
    /// column must not be one of the window's outermost.
    void add_line(glm::ivec2 column, glm::vec2 offset, std::vector<Gap>& out);

private:
    /// A line, in the square between four centres. It lies on a low side of the square, or within.
    struct Line {
        glm::ivec2 first;
        glm::vec2 share;
    };

    [[nodiscard]] float distance(int x, int y, int z);
    [[nodiscard]] float distance_on(const Line& line, int y);
    /// The lowest voxel from `y` up at which one of the line's columns is `solid`, or one is not.
    [[nodiscard]] int next_with_any(const Line& line, int y, bool solid) const;
    /// The gap that begins `rise` above the centre of voxel `y`.
    [[nodiscard]] Gap floor_at(const Line& line, int y, float rise);

    const VoxelWindow& window_;
    const ColumnGaps& columns_;
    BitColumns solid_;
    int side_;
    std::vector<float> distances_;  // 0 until it has been read.
};

}  // namespace karst::navigation
