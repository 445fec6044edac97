// Traces queued shadow rays in batches. A ray that reaches its light adds that light to its pixel. One that
// meets glass or water is tinted and goes on in the next batch, and any other is dropped.
#include "render/path/shadow_rays.h"

#include <cassert>
#include <cmath>

#include "render/path/face_frame.h"
#include "render/shading/surface.h"

namespace karst {
namespace {

/// The share of light that passes the boundary between two materials.
float crossing(const Optics& from, const Optics& into, const Ray& ray, glm::vec3 normal) {
    if (into.joins(from)) return 1;
    if (normal == glm::vec3(0)) return into.transmission;
    return into.transmission *
           shading::unbent_crossing(std::abs(glm::dot(ray.direction, normal)), into.ior / from.ior);
}

}  // namespace

void ShadowRays::resolve(const PathScene& scene, PixelSums* sums, std::size_t batch) {
    assert(batch > 0);
    while (rays_.size() >= batch) {
        if (to_emitters_ || scene.optics.has_glass()) {
            trace_to_next_surface(scene, sums);
        } else {
            trace_for_any_hit(scene, sums);
        }
    }
}

void ShadowRays::trace_for_any_hit(const PathScene& scene, PixelSums* sums) {
    blocked_.resize(rays_.size());
    scene.voxels_for_light.occluded(rays_, blocked_);
    for (std::size_t i = 0; i < rays_.size(); ++i) {
        const auto open = static_cast<float>(1 - blocked_[i]);
        add_light(sums, shadows_[i].target, shadows_[i].light * open);
    }
    rays_.clear();
    shadows_.clear();
}

namespace {

/// By the translucent surface that a ray has hit.
glm::vec3 share_let_through(const PathScene& scene, const Ray& ray, const Hit& hit) {
    const Optics& surface = scene.optics[hit];
    if (surface.face_of(hit) != nullptr) return surface.transmission * glm::exp(-surface.absorption);
    return glm::vec3(crossing(scene.optics[ray], surface, ray, scene.voxels.shading_normal(ray, hit)));
}

/// No light is given off where two liquids join.
bool is_unseen_border(const PathScene& scene, const Optics& medium, const Hit& hit) {
    return hit && medium.joins(scene.optics[hit]);
}

}  // namespace

void ShadowRays::trace_to_next_surface(const PathScene& scene, PixelSums* sums) {
    hits_.resize(rays_.size());
    scene.voxels_for_light.trace(rays_, hits_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < rays_.size(); ++i) {
        const Hit& hit = hits_[i];
        if (scene.voxels_for_light.is_awaited(hit)) continue;
        Ray& ray = rays_[i];
        Shadow& shadow = shadows_[i];
        const Optics& medium = scene.optics[ray];
        if (ray.medium != air && hit)
            shadow.light *= glm::exp(-(medium.absorption + medium.cloudiness) * hit.distance);
        if (shadow.emitter != nullptr ? shadow.emitter->is_met_by(hit) : !hit) {
            if (!is_unseen_border(scene, medium, hit)) add_light(sums, shadow.target, shadow.light);
        } else if (const Optics& surface = scene.optics[hit]; hit && surface.translucent) {
            shadow.light *= share_let_through(scene, ray, hit);
            if (hit.face == Face::none) ++shadow.restarts;
            if (shadow.light == glm::vec3(0) || shadow.restarts > 2) continue;
            move_to_hit(scene.voxels, ray, hit, surface, Side::beyond);
            if (surface.face_of(hit) == nullptr) enter(ray, hit);  // A face is a sheet, with no inside.
            shadows_[kept] = shadow;
            rays_[kept++] = ray;
        }
    }
    rays_.resize(kept);
    shadows_.resize(kept);
}

}  // namespace karst
