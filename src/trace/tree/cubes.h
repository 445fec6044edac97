#pragma once

#include <functional>

#include "trace/tree/accel.h"

namespace karst {

/// Visits cubes, each of one material, that together hold every voxel of a `wanted` material but air.
/// Coarse levels are left out. Sections with no wanted material cost next to nothing.
void for_each_cube(const Accel& accel, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit);

/// The same for one chunk of the finest level.
void for_each_cube(const Accel& accel, const ChunkTree& chunk, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit);

}  // namespace karst
