#pragma once

#include "render/film/film.h"
#include "render/path/path_scene.h"
#include "render/path/sampler.h"
#include "render/path/shadow_rays.h"

namespace karst {

/// A path between two of its vertices.
struct Path {
    glm::vec3 throughput{1};
    float refraction_gain = 1;  ///< The part of the throughput that leaving the glass will take back.
    float distance = 0;         ///< From the camera.
    /// Where lights were last sampled, and the density of the direction taken from there. That is zero
    /// if no shadow ray could have found what this path finds.
    Receiver receiver{{}, Face::none};
    float density = 0;
    std::uint32_t seed = 0, sample = 0;
    std::uint32_t vertices = 0;
    std::uint16_t sums = 0;    ///< As `Account::sums`.
    std::uint8_t bounces = 0;  ///< Off matt surfaces; it stops counting at 2.
    bool receiver_in_air = true;
    bool transmitted_only = true;  ///< It still sees what is behind the voxels.
    bool from_ground = false;      ///< It lights the ground.

    /// Whether it takes Sobol points. After two bounces their even spread no longer shows, and independent
    /// ones do.
    [[nodiscard]] bool draws_evenly() const { return bounces < 2; }
    /// Draws a pair for one of the rarer uses, which `BatchSampler` does not prepare.
    [[nodiscard]] glm::vec2 draw(Use use) const {
        const std::uint32_t sequence = sequence_for(seed, vertices, use);
        return draws_evenly() ? shading::sobol_pair(sample, sequence)
                              : shading::random_pair(sample, sequence);
    }
};

/// Two queues, since rays to the sun are nearly parallel and travel faster on their own.
struct ShadowQueues {
    ShadowRays sun, other;
};

/// Takes each path through the vertex that its ray found: credits the light there, queues shadow rays, and
/// turns the ray into the next one. Those that go on are moved to the front, and their number is returned.
[[nodiscard]] std::size_t advance(const PathScene& scene, std::span<Path> paths, std::span<Ray> rays,
                                  std::span<const Hit> hits, PixelSums* sums, ShadowQueues& shadows);

}  // namespace karst
