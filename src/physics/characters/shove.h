// A character gives way to a body.
#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// Moves a character out of a body's way, sliding along what it meets and shoving the characters behind it.
/// Returns whether there was room for all of the way.
bool shove(Presence& who, Vec way, InstanceId pusher, Simulation& simulation, Voxels& voxels);

}  // namespace karst::physics
