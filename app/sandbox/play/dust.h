// The dust and grit that blasts and collapses throw up. It is only seen, and is no part of the world.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "karst/gpu/particles.h"
#include "karst/world/world.h"

namespace karst::app::sandbox {

class Dust {
public:
    /// From within a ball, whose radius is in voxels. The speed is in metres a second.
    void burst(const Scene& scene, glm::dvec3 center, double radius, MaterialId material, double speed);
    void tick(const World& world, double seconds);

    [[nodiscard]] std::span<const Particle> particles() const { return particles_; }

private:
    std::vector<Particle> particles_;
    std::vector<double> seconds_left_;  // For each of those.
    std::minstd_rand random_;
};

}  // namespace karst::app::sandbox
