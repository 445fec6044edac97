// Queues of rays towards lights, which are traced when there are enough of them for a batch.
#pragma once

#include <vector>

#include "render/film/film.h"
#include "render/path/path_scene.h"

namespace karst {

/// They cross glass tinted but unbent.
class ShadowRays {
public:
    /// `to_emitters` tells whether any of its rays may have one.
    explicit ShadowRays(bool to_emitters) : to_emitters_(to_emitters) {}

    /// A ray from where `from` starts, which brings `light` to the target if nothing is in its way. `emitter`
    /// is null for the sun and the sky. The fields are written in place: a copy would wait for the stores
    /// that made it.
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

    /// Traces until fewer than `batch` rays are left, and credits the light that arrives.
    void resolve(const PathScene& scene, PixelSums* sums, std::size_t batch);

private:
    struct Shadow {
        const EmitterFace* emitter;
        glm::vec3 light;
        FilmTarget target;
        std::uint8_t restarts = 0;  // Times it began in another medium than it thought.
    };

    /// Answers all, where any hit blocks the light.
    void trace_for_any_hit(const PathScene& scene, PixelSums* sums);
    /// Leaves those that go on through glass.
    void trace_to_next_surface(const PathScene& scene, PixelSums* sums);

    std::vector<Ray> rays_;
    std::vector<Shadow> shadows_;
    std::vector<Hit> hits_;
    std::vector<std::uint8_t> blocked_;
    bool to_emitters_;
};

/// Two queues, since rays to the sun are nearly parallel and travel faster on their own.
struct ShadowQueues {
    ShadowRays sun{false}, other{true};
};

}  // namespace karst
