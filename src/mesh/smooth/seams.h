#pragma once

#include "mesh/smooth/patch.h"

namespace karst::smooth {

/// Where the solid surface passes between two cells of any levels. The gradient is in X, Y and Z.
[[nodiscard]] Crossing solid_crossing(const Field& field, const CellPair& pair);

/// Appends the solid surface in the cubes that join the chunk to coarser ones.
void add_seams(const Field& field, std::span<const glm::ivec3> corners, const ChunkLight* light,
               SmoothMesh& mesh);

}  // namespace karst::smooth
