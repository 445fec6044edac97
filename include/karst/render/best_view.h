// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/scene/camera.h"
#include "karst/trace/snapshot.h"

namespace karst {

/// The side to show a model from. It is `preferred`, unless a quarter or half turn from there shows clearly
/// more of the model's shapes and materials, as the open side of a room or the face of a figure does. A model
/// that lies flat is seen from at least 45 degrees above.
[[nodiscard]] Orbit best_orbit(const Snapshot& voxels, Orbit preferred = {});

}  // namespace karst
