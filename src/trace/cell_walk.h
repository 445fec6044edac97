// The walk for what the walks for cubes stop at, and cannot answer: wet voxels, and the smooth surface's
// shell.
#pragma once

#include "trace/shapes/block_shapes.h"

namespace karst {

/// The true answer for a ray that has come through its medium as far as the voxel of `first`. The other
/// arguments are as for `meet_shapes`.
[[nodiscard]] Hit walk_cells(const Accel& accel, ShapeTable shapes, const Ray& ray, const Hit& first,
                             const Snapshot* terrain);

/// The same for a ray that has come to the wet voxel of `hit`, but only until it is in a plain cell of its
/// medium again. Then it returns the rest of the ray, which starts at the new `hit`. If it returns nothing,
/// `hit` is the answer.
[[nodiscard]] std::optional<Ray> cross_wet_voxels(const Snapshot& terrain, ShapeTable shapes, const Ray& ray,
                                                  Hit& hit);

}  // namespace karst
