#pragma once

#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles {

/// Gives `file` one model, with its lowest corner at the origin, and its materials. Throws.
void voxelize(TriangleMesh mesh, const ReadOptions& options, VoxelFile& file);

}  // namespace karst::triangles
