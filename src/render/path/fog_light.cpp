// Single scattering, by the model of "render/shading/fog.h". No path goes on from the fog, so its shadow rays
// count each light in full.
#include "render/path/fog_light.h"

#include <cassert>

namespace karst {
namespace {

glm::vec3 horizon_behind(const PathScene& scene, glm::vec3 view) {
    return scene.sky_towards(shading::fog_lookup(view)).radiance;
}

/// With no cloud or voxel in its way.
glm::vec3 sunlight_in_fog(const PathScene& scene, glm::vec3 view) {
    return scene.outdoors.sky.irradiance * shading::fog_phase(glm::dot(view, scene.outdoors.sky.sun));
}

glm::vec3 mean_sunlight_in_fog(const PathScene& scene, glm::vec3 view) {
    return sunlight_in_fog(scene, view) * shading::mean_cloud_shade(scene.clouds.cover);
}

}  // namespace

shading::FogSpan fog_span(const Fog& fog, const Path& path, const Ray& ray, float distance) {
    return {fog.distance,
            fog.falloff,
            static_cast<float>(ray.origin.y - fog.height),
            ray.direction.y,
            std::max(fog.start - path.distance, 0.0f),
            distance};
}

glm::vec3 veiled_sky(const PathScene& scene, const Path& path, const Ray& ray, glm::vec3 beyond) {
    if (scene.fog.distance == 0) return beyond;
    return shading::veiled_sky(beyond, horizon_behind(scene, ray.direction),
                               mean_sunlight_in_fog(scene, ray.direction),
                               fog_span(scene.fog, path, ray, shading::fog_to_sky), scene.fog.blueness);
}

void FogLight::cross(const Fog& fog, Path& path, const Ray& ray, float distance, float importance,
                     PixelSums& pixel) {
    const shading::FogSpan span = fog_span(fog, path, ray, distance);
    const float depth = shading::fog_depth(span);
    if (depth <= 0) return;
    assert(count_ < batch_capacity);
    const int lane = count_++;
    const glm::vec3 kept = shading::fog_kept(depth, fog.blueness);
    const glm::vec2 u = path.draw(Use::travel);
    crossings_[lane] = {ray.direction, path.throughput * (1.0f - kept), importance, u.y, path.sums};
    receivers_[lane] = {ray.origin +
                        glm::dvec3(ray.direction) * double{shading::fog_probe(span, depth, u.x)}};
    // The surface at the end of the ray draws for the same uses, and should get other numbers.
    sampler_.seed[lane] = ~path.seed;
    sampler_.sample[lane] = path.sample;
    sampler_.vertex[lane] = path.vertices;
    sampler_.evenly[lane] = 1;
    pixel.fog_share += shading::luminance(crossings_[lane].weight);
    path.throughput *= kept;
}

void FogLight::queue(int lane, glm::vec3 direction, glm::vec3 radiance, const EmitterFace* emitter,
                     ShadowRays& rays) const {
    const Crossing& crossing = crossings_[lane];
    const glm::vec3 light = crossing.weight * radiance;
    const float chance = std::min((light.r + light.g + light.b) * crossing.importance, 1.0f);
    if (crossing.roulette < chance)
        rays.add({receivers_[lane].position}, direction, light / chance, emitter,
                 {crossing.sums, FilmLayer::haze});
}

void FogLight::finish(const PathScene& scene, ShadowQueues& shadows) {
    if (count_ == 0) return;
    sampler_.draw(Use::sky, count_, pairs_);
    sampler_.draw(Use::sun, count_, points_);
    for (int lane = 0; lane < count_; ++lane) {
        const glm::vec3 view = crossings_[lane].view;
        queue(lane, shading::fog_sky_direction(pairs_[lane]),
              shading::fog_skylight(horizon_behind(scene, view), mean_sunlight_in_fog(scene, view)), nullptr,
              shadows.other);
        const glm::vec3 to_sun = scene.sun.direction(points_[lane]);
        if (!scene.sun.shines() || (scene.ground_height && to_sun.y < 0)) continue;
        queue(lane, to_sun, sunlight_in_fog(scene, view) * scene.cloud_shade(receivers_[lane].position),
              nullptr, shadows.sun);
    }
    if (!scene.emitters.empty()) {
        sampler_.draw(Use::emitter, count_, pairs_);
        sampler_.draw(Use::emitter_point, count_, points_);
        scene.emitters.sample(std::span(receivers_).first(count_), pairs_, points_, lights_, faces_);
        for (int lane = 0; lane < count_; ++lane) {
            if (lights_.density[lane] <= 0) continue;
            const float phase = shading::fog_phase(glm::dot(crossings_[lane].view, lights_.direction[lane]));
            queue(lane, lights_.direction[lane], lights_.radiance[lane] * (phase / lights_.density[lane]),
                  faces_[lane], shadows.other);
        }
    }
    count_ = 0;
}

}  // namespace karst
