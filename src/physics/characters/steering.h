// The velocity that a character takes from its intent, from gravity and from the liquid that it is in.
#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// The share of its height in a liquid at which it floats.
inline constexpr double floating_depth = 0.75;

/// One short step's worth.
class Steering {
public:
    /// It borrows the character and the intent.
    Steering(Character& character, const Intent& intent, const Simulation& simulation, Voxels& voxels);

    /// The character's options in voxels, with heights that fit its own.
    [[nodiscard]] const CharacterOptions& options() const { return o_; }
    [[nodiscard]] Vec wanted_velocity() const;
    /// Changes the character's velocity, and returns the way to go.
    Vec steer(double seconds);

private:
    Vec swim(double seconds);

    Character& c_;
    const Intent& intent_;
    CharacterOptions o_;
    double gravity_;
    double grip_;
    Vec platform_velocity_;
    double wet_ = 0;           // The share of its height that is in a liquid which can carry it.
    double viscous_rate_ = 0;  // The share of its speed that viscosity takes, each second.
    Vec current_{0};
};

}  // namespace karst::physics
