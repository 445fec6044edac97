#pragma once

#include "render/film.h"
#include "render/shading/random.h"
#include "render/shadow_rays.h"
#include "render/stage.h"

namespace karst {

/// What a pair of random numbers is for. Each use at each vertex has a sequence of its own.
enum class Use : std::uint8_t {
    pixel,
    lens,
    lobe,
    direction,
    sun,
    sky,
    emitter,
    emitter_point,
    travel,
    count
};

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

    [[nodiscard]] glm::vec2 draw(Use use) const {
        const std::uint32_t dimension = vertices * static_cast<int>(Use::count) + static_cast<int>(use);
        const std::uint32_t sequence = shading::mix_bits(seed + dimension * 0x9E3779B9u);
        return bounces < 2 ? shading::sobol_pair(sample, sequence) : shading::random_pair(sample, sequence);
    }
};

/// Two queues, since rays to the sun are nearly parallel and travel faster on their own.
struct ShadowQueues {
    ShadowRays sun, other;
};

/// Takes a path through the vertex that `ray` found: credits the light there, queues shadow rays, and
/// turns `ray` into the next one. Returns false if the path has ended.
[[nodiscard]] bool advance(const Stage& stage, Path& path, Ray& ray, const Hit& hit, PixelSums* sums,
                           ShadowQueues& shadows);

}  // namespace karst
