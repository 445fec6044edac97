// The character of play mode, whether this window or a server has the last word on it.
#pragma once

#include "sandbox/play/simulation.h"

namespace karst::app::sandbox {

/// A character, and the physics that it moves in. Use it only while its world is not streaming. Failures
/// throw.
class Walker {
public:
    Walker() = default;
    Walker(const Walker&) = delete;
    Walker& operator=(const Walker&) = delete;
    virtual ~Walker() = default;

    [[nodiscard]] virtual Physics& physics() = 0;
    /// Null where another program simulates the world.
    [[nodiscard]] virtual Simulation* simulation() = 0;
    /// The reference lasts as long as the walker.
    [[nodiscard]] virtual const Character& character() const = 0;

    virtual void move(const Intent& intent, double seconds) = 0;
    /// Puts its feet somewhere else, at rest.
    virtual void restart_at(glm::dvec3 position) = 0;
    /// Adds to its velocity, in voxels a second.
    virtual void shove(glm::dvec3 velocity) = 0;
};

/// One that is solid in a simulation of this window's, for as long as it lasts.
[[nodiscard]] std::unique_ptr<Walker> walker_in(std::shared_ptr<Simulation> simulation, glm::dvec3 position);

}  // namespace karst::app::sandbox
