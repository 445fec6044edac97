// What bodies and the characters that were added do to each other in a step.
#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// Before the solver: characters weigh on what they stand on, and bodies get contacts with those that will
/// not give way to them.
void brace_characters(Simulation& simulation);
/// After it: bodies knock and shove the characters in their way, and are taken back out of those that have no
/// room.
void strike_characters(Simulation& simulation, Voxels& voxels);

}  // namespace karst::physics
