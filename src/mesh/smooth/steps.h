// The steps that follow the plan, in making a smooth mesh. "mesher.cpp" runs them.
#pragma once

#include "karst/mesh/smooth.h"
#include "mesh/smooth/masks.h"
#include "mesh/smooth/patch.h"
#include "mesh/smooth/plan.h"

namespace karst::smooth {

/// As `Field::distance` gives them, in the order of `child_index`.
using BrickDistances = std::array<std::int16_t, 64>;

/// The bricks that `crossing_of` may read for the plan's edges. Each is from -1 to 16.
[[nodiscard]] std::vector<glm::ivec3> bricks_to_read(const Plan& plan);

[[nodiscard]] BrickDistances read_distances(const Field& field, const Masks& solid, glm::ivec3 brick);

/// Fills the plan's vertices and indices, which come first in the mesh. It must have room for them.
/// "gpu/shaders/raster/march.comp" does the same.
void march(const Field& field, const Plan& plan, const ChunkLight* light, SmoothMesh& mesh);

/// Lays out a plan as shading/smooth_words.h says. `patches` is the rest of the mesh, indexed as in the
/// whole.
[[nodiscard]] std::vector<std::uint32_t> write_words(const Field& field, const Plan& plan,
                                                     const ChunkLight* light, const SmoothMesh& patches);

/// Where the solid surface passes between two cells of any levels. The gradient is in X, Y and Z.
[[nodiscard]] Crossing solid_crossing(const Field& field, const CellPair& pair);

/// Appends the solid surface in the cubes that join the chunk to coarser ones.
void add_seams(const Field& field, std::span<const glm::ivec3> corners, const ChunkLight* light,
               SmoothMesh& mesh);

/// Appends the surface of liquids. `solid` is from `cells_in_state`.
void add_liquids(const Field& field, const Masks& solid, const ChunkLight* light, SmoothMesh& mesh);

}  // namespace karst::smooth
