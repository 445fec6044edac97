// One short step of one character.
#pragma once

#include <functional>

#include "physics/bodies/simulation.h"
#include "physics/collision/obstacles.h"

namespace karst::physics {

/// Gives the other characters that block it within some bounds, in the order of their ids.
using Neighbours = std::function<std::vector<CharacterBox>(const Bounds&)>;

/// A character has walked into a body.
struct BodyPush {
    InstanceId body;
    Vec into;        ///< Level, and at most 1 long.
    double speed;    ///< That it wants in that direction.
    double impulse;  ///< The most that it can give.
};

/// The character's values must have been checked. It only ever raises `landing_speed`. It changes nothing but
/// the character, so any number of threads may walk theirs at once.
[[nodiscard]] std::optional<BodyPush> walk(Character& character, const Intent& intent, double seconds,
                                           const Simulation& simulation, const Neighbours& neighbours);

}  // namespace karst::physics
