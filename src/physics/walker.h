#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// One short step of a character, whose values have been checked. It only ever raises `landing_speed`.
void walk(Character& character, const Intent& intent, double seconds, Simulation& simulation);

}  // namespace karst::physics
