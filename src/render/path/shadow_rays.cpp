// Traces queued shadow rays in batches. A ray that reaches its light adds that light to its pixel. One that
// meets glass or water is tinted and goes on in the next batch, and any other is dropped.
#include "render/path/paths.h"

#include "render/path/face_frame.h"
#include "render/shading/surface.h"

namespace karst {
namespace {

/// The share of light that passes the boundary between two materials.
float crossing(const Optics& from, const Optics& into, const Ray& ray, glm::vec3 normal) {
    if (normal == glm::vec3(0)) return into.transmission;
    return into.transmission *
           shading::unbent_crossing(-glm::dot(ray.direction, normal), into.ior / from.ior);
}

/// By what the ray's glass, water or cloud takes on the way to the hit.
void attenuate(glm::vec3& light, const Optics& medium, const Ray& ray, const Hit& hit) {
    if (ray.medium != air && hit) light *= glm::exp(-(medium.absorption + medium.cloudiness) * hit.distance);
}

}  // namespace

void ShadowRays::resolve(const PathScene& scene, PixelSums* sums) {
    while (!rays_.empty()) {
        hits_.resize(rays_.size());
        scene.voxels_for_light.trace(rays_, hits_);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < rays_.size(); ++i) {
            const Hit& hit = hits_[i];
            if (scene.voxels_for_light.is_awaited(hit)) continue;
            const Ray& ray = rays_[i];
            Shadow& shadow = shadows_[i];
            const Optics& medium = scene.optics[ray];
            attenuate(shadow.light, medium, ray, hit);
            if (shadow.emitter != nullptr ? shadow.emitter->is_met_by(hit) : !hit) {
                add_light(sums, shadow.target, shadow.light, scene.firefly_limit);
            } else if (hit && scene.optics[hit].translucent) {
                shadow.light *= crossing(medium, scene.optics[hit], ray, scene.voxels.normal(hit));
                if (hit.face == Face::none) ++shadow.restarts;
                if (shadow.light == glm::vec3(0) || shadow.restarts > 2) continue;
                shadows_[kept] = shadow;
                rays_[kept] = {hit_point(scene.voxels, ray, hit, Side::beyond), ray.direction};
                enter(rays_[kept++], hit);
            }
        }
        rays_.resize(kept);
        shadows_.resize(kept);
    }
}

}  // namespace karst
