#pragma once

#include "karst/mesh/smooth.h"
#include "mesh/smooth/plan.h"

namespace karst::smooth {

/// Fills the plan's vertices and indices, which come first in the mesh. It must have room for them.
/// gpu/shaders/march.comp does the same.
void march(const Field& field, const Plan& plan, const ChunkLight* light, SmoothMesh& mesh);

}  // namespace karst::smooth
