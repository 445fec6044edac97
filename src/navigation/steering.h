// How a creature is steered along cells, for paths and for flow fields alike.
#pragma once

#include "karst/navigation/path.h"

namespace karst::navigation {

/// The cell at which a creature is, and what comes after it.
struct Course {
    glm::dvec3 here{0}, next{0};
    Move move = Move::none;  ///< To the next. None at the goal.
    /// The way's direction after the next cell, and its move there.
    glm::dvec3 then{0};
    Move then_move = Move::none;
};

/// How badly a position suits a cell. The creature is at the cell for which this is least.
[[nodiscard]] double mismatch(glm::dvec3 position, glm::dvec3 cell, const Agent& agent);

/// Whether a creature is at a cell, or at most `slack` voxels further from it to the side than it can be
/// then.
[[nodiscard]] bool is_at(glm::dvec3 position, const Course& course, const Agent& agent, double slack);

/// It leaves `lost` to the caller.
[[nodiscard]] Steering steer_along(glm::dvec3 position, const Course& course, const Agent& agent);

/// False for NaN too.
[[nodiscard]] bool is_in_world(glm::dvec3 position);

}  // namespace karst::navigation
