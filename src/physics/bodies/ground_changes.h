// What a change to the terrain means for the bodies near it.
#pragma once

#include "karst/world/change.h"
#include "physics/bodies/dynamics.h"

namespace karst::physics {

/// Wakes the bodies whose ground has changed, loaded or gone, and makes them read it again. Where only liquid
/// has changed they keep their ground, and wake only if it is at them.
void follow_ground(const Change& change, const Voxels& voxels, Dynamics& dynamics);

}  // namespace karst::physics
