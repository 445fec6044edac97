#pragma once

#include "navigation/tiles/column_gaps.h"

namespace karst::navigation {

/// The gaps in which a walker's whole box fits, for each place of a tile and of a ring around it. Places
/// count from the ring's lowest corner. The ring is `Rules::tread` wide.
class Clearance {
public:
    explicit Clearance(const VoxelWindow& window);

    [[nodiscard]] const Rules& rules() const { return rules_; }
    [[nodiscard]] Gaps at(glm::ivec2 place) const { return places_.at(place.x, place.y); }

    /// Up to this difference in height, a move between firm floors needs no further test. It may be negative.
    [[nodiscard]] int plain_step() const { return plain_step_; }
    /// Whether the agent covers a column that has a stair, a slab or the like, at a corner of a rectangle of
    /// places.
    [[nodiscard]] bool near_boxes(glm::ivec2 first, glm::ivec2 last) const {
        const auto is_near = [&](int x, int z) { return near_boxes_[z * side_ + x]; };
        return !near_boxes_.empty() && (is_near(first.x, first.y) || is_near(last.x, first.y) ||
                                        is_near(first.x, last.y) || is_near(last.x, last.y));
    }
    /// In a world of blocks, the gaps that are free at all positions in a rectangle of places. The result is
    /// valid until the next call.
    [[nodiscard]] Gaps swept(glm::vec2 first, glm::vec2 last);

private:
    void find_on_blocks();
    void find_on_smooth_ground(const VoxelWindow& window);
    /// Takes the footing from each gap that has none of these close under it.
    void require_support(const GapGrid& supports);
    /// For each place, what the points of a grid that the agent covers there have in common. Along each axis,
    /// those points are `stride * place + offset` for each of the offsets.
    [[nodiscard]] GapGrid covered(const GapGrid& points, int depth, int stride, std::span<const int> offsets);

    const Rules& rules_;
    ColumnGaps columns_;
    int side_;          // In places.
    int columns_side_;  // In the columns that the agent covers at those.
    int plain_step_;
    GapGrid places_;
    std::vector<bool> near_boxes_;
    GapIntersection common_;
    std::vector<Gap> column_;
};

}  // namespace karst::navigation
