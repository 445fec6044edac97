#pragma once

#include <vector>

#include "render/film/film.h"
#include "render/path/path_scene.h"

namespace karst {

/// Light that a pixel gets if nothing is in its way.
struct Shadow {
    glm::vec3 light;
    const EmitterFace* emitter;  ///< Null for the sun and sky.
    Account account;
    std::uint8_t restarts = 0;  ///< Times it began in another medium than it thought.
};

/// A queue of rays towards lights. They cross glass tinted but unbent.
class ShadowRays {
public:
    /// From where `from` starts. The fields are written in place: a copy would wait for the stores that made
    /// it.
    void add(const Ray& from, glm::vec3 direction, glm::vec3 light, const EmitterFace* emitter,
             Account account) {
        Ray& ray = rays_.emplace_back();
        ray.origin = from.origin;
        ray.direction = direction;
        ray.medium = from.medium;
        ray.model = from.model;
        Shadow& shadow = shadows_.emplace_back();
        shadow.light = light;
        shadow.emitter = emitter;
        shadow.account = account;
    }

    /// Credits the light that arrives, and empties the queue.
    void resolve(const PathScene& scene, PixelSums* sums);

private:
    std::vector<Ray> rays_;
    std::vector<Shadow> shadows_;
    std::vector<Hit> hits_;
};

}  // namespace karst
