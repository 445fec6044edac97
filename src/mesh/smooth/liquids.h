#pragma once

#include "karst/mesh/smooth.h"
#include "mesh/smooth/masks.h"

namespace karst::smooth {

/// Appends the surface of liquids. `solid` is from `cells_in_state`.
void add_liquids(const Field& field, const Masks& solid, const ChunkLight* light, SmoothMesh& mesh);

}  // namespace karst::smooth
