// The walk for what the walks for cubes stop at, and cannot answer: wet voxels, and the smooth surface's
// shell.
#pragma once

#include "trace/shapes/block_shapes.h"

namespace karst {

/// The true answer for a ray that has come through its medium as far as the voxel of `first`. The other
/// arguments are as for `meet_shapes`.
[[nodiscard]] Hit walk_cells(const Accel& accel, ShapeTable shapes, const Ray& ray, const Hit& first,
                             const Snapshot* terrain);

}  // namespace karst
