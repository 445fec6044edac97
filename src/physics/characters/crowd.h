// Moves the host's characters.
#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// Their values must have been checked, and there is an intent for each. Fails, and moves none, on an id that
/// is unknown or there twice.
[[nodiscard]] Result<> move_characters(Simulation& simulation, std::span<Character> characters,
                                       std::span<const Intent> intents, double seconds, JobSystem* jobs);

}  // namespace karst::physics
