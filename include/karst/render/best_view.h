// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/scene/camera.h"
#include "karst/trace/snapshot.h"

namespace karst {

/// `preferred`, unless a quarter or half turn from it shows far more detail, as when `preferred` faces
/// the back of a room's walls.
[[nodiscard]] Orbit best_orbit(const Snapshot& voxels, Orbit preferred = {});

}  // namespace karst
