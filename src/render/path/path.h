// A path between two of its vertices, and the rules that all its vertices share.
#pragma once

#include <algorithm>

#include "render/film/film.h"
#include "render/lights/emitter_tree.h"
#include "render/path/sampler.h"
#include "render/shading/sampling.h"

namespace karst {

struct Path {
    /// From this vertex on, even a path that loses no light may end.
    static constexpr std::uint32_t long_from = 64, long_in_cloud_from = 4096;

    Receiver receiver;  ///< Where lights were last sampled...
    /// ...and the density of the direction taken from there. It is zero if no shadow ray could have found
    /// what this path finds.
    float density = 0;
    glm::vec3 throughput{1};
    float refraction_gain = 1;  ///< The part of the throughput that leaving the glass will take back.
    float distance = 0;         ///< From the camera.
    float importance = 0;       ///< As `SamplePlan::importance`.
    std::uint32_t seed = 0, sample = 0;
    std::uint32_t vertices = 0;
    std::uint16_t sums = 0;    ///< As `FilmTarget::sums`.
    std::uint8_t bounces = 0;  ///< Off matt surfaces; it stops counting at 2.
    bool receiver_in_air = true;
    bool transmitted_only = true;  ///< It still sees what is behind the voxels.
    bool from_ground = false;      ///< It lights the ground.
    bool from_eye = true;          ///< It has met only clear glass and mirrors, so it sees `texture_glow`.

    /// Whether it takes Sobol points. After two bounces their even spread no longer shows, and independent
    /// ones do.
    [[nodiscard]] bool draws_evenly() const { return bounces < 2; }
    /// Draws the pair that `BatchSampler` would, for a use that only some paths have.
    [[nodiscard]] glm::vec2 draw(Use use) const {
        const std::uint32_t sequence = sequence_for(seed, vertices, use);
        return draws_evenly() ? shading::sobol_pair(sample, sequence)
                              : shading::random_pair(sample, sequence);
    }

    /// The weight, by multiple importance sampling, of a light that the path hits. Shadow rays count the
    /// rest.
    [[nodiscard]] float weight_of_hit(float light_density) const {
        return density == 0 || light_density == 0 ? 1 : shading::mis_weight(density, light_density);
    }

    /// Where its light goes. `direct` is the layer for light that has met exactly one matt surface, and
    /// `sampled` tells whether shadow rays look for that light.
    [[nodiscard]] FilmTarget film_target(FilmLayer direct, bool sampled) const {
        if (from_ground) return {sums, FilmLayer::ground};
        if (bounces == 0) return {sums, FilmLayer::emission};
        return {sums, bounces == 1 && sampled ? direct : FilmLayer::rest};
    }

    /// Russian roulette: ends weak paths at random, and strengthens the survivors to make up for them. It
    /// spares a path until its second bounce, unless the path has `long_at` vertices already.
    bool survives(float u, std::uint32_t long_at = long_from) {
        const float strength = shading::largest(throughput) / refraction_gain;
        // More of the early vertices are kept: outdoors they are cheap to follow, and bring much of the
        // light.
        const float boost = vertices <= 3 ? 6.0f : 2.0f;
        float chance = std::min(strength * (bounces < 2 ? 1e30f : boost), 1.0f);
        // The cap nears 1, so that weights grow more slowly than long paths become rare.
        if (vertices >= long_at)
            chance = std::min(strength * boost, 1 - 2 / static_cast<float>(std::min(vertices, 1u << 16)));
        throughput *= 1 / std::max(chance, 1e-30f);
        return u < chance;
    }
};

}  // namespace karst
