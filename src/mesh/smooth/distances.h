// The distances that a plan's vertices depend on, unpacked a brick at a time.
#pragma once

#include "mesh/smooth/plan.h"

namespace karst::smooth {

/// As `Field::distance` gives them, in the order of `child_index`.
using BrickDistances = std::array<std::int16_t, 64>;

/// The bricks that `crossing_of` may read for the plan's edges. Each is from -1 to 16.
[[nodiscard]] std::vector<glm::ivec3> bricks_to_read(const Plan& plan);

[[nodiscard]] BrickDistances read_distances(const Field& field, const Masks& solid, glm::ivec3 brick);

}  // namespace karst::smooth
