// The state of wavefront path tracing: a path, the queues of its shadow rays, and the wave that advances many
// paths together.
#pragma once

#include <span>
#include <vector>

#include "render/film/film.h"
#include "render/path/path_scene.h"
#include "render/path/sampler.h"

namespace karst {

/// Light that a pixel gets if nothing is in its way.
struct Shadow {
    glm::vec3 light;
    const EmitterFace* emitter;  ///< Null for the sun and sky.
    FilmTarget target;
    std::uint8_t restarts = 0;  ///< Times it began in another medium than it thought.
};

/// A queue of rays towards lights. They cross glass tinted but unbent.
class ShadowRays {
public:
    /// From where `from` starts. The fields are written in place: a copy would wait for the stores that made
    /// it.
    void add(const Ray& from, glm::vec3 direction, glm::vec3 light, const EmitterFace* emitter,
             FilmTarget target) {
        Ray& ray = rays_.emplace_back();
        ray.origin = from.origin;
        ray.direction = direction;
        ray.medium = from.medium;
        ray.model = from.model;
        Shadow& shadow = shadows_.emplace_back();
        shadow.light = light;
        shadow.emitter = emitter;
        shadow.target = target;
    }

    /// Credits the light that arrives, and empties the queue.
    void resolve(const PathScene& scene, PixelSums* sums);

private:
    std::vector<Ray> rays_;
    std::vector<Shadow> shadows_;
    std::vector<Hit> hits_;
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
    std::uint16_t sums = 0;    ///< As `FilmTarget::sums`.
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

/// Follows many paths a vertex at a time, so that their rays go to the SIMD tracer in batches.
class PathWave {
public:
    explicit PathWave(const PathScene& scene) : scene_(scene) {}

    /// Adds `count` samples, from number `first` on, to each pixel of the tile.
    void run(const PixelTile& tile, int first, int count, std::span<PixelSums> sums);

private:
    void start(const PixelTile& tile, int first, int count);
    /// Ends the paths that have met a chunk which is not loaded yet, and so has no material to shade.
    void end_awaited(const Snapshot& voxels);

    const PathScene& scene_;
    std::vector<Path> paths_;
    std::vector<Ray> rays_;
    std::vector<Hit> hits_;
    ShadowQueues shadows_;
};

}  // namespace karst
