// Chooses the points at which a frame measures the light, for a host and for particles.
#pragma once

#include "gpu/overlay/point_index.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

inline constexpr std::size_t most_asked_points = 1024, most_light_points = 4096;

struct LightPoints {
    std::vector<Spot> spots;        ///< Those that were asked for, in their order, and then the particles'.
    std::vector<int> of_particles;  ///< The spot that lights each.
};

/// Particles that are close together share a spot, unless a voxel lies between them. They are grouped more
/// and more coarsely until there are about `wanted` groups.
[[nodiscard]] LightPoints place_light_points(const Frame& frame, std::span<const glm::dvec3> asked,
                                             std::size_t wanted);

}  // namespace karst::gpu
