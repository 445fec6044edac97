// Geometry at the face of a voxel. It is exact, so rays need no offset and cannot leak.
#pragma once

#include <algorithm>
#include <glm/geometric.hpp>

#include "karst/trace/ray.h"

namespace karst {

/// Swaps axes so that a face's normal is +Z. Inside a cloud, `Face::none`, it changes nothing.
class FaceFrame {
public:
    explicit FaceFrame(Face face)
        : normal_(face == Face::none ? glm::ivec3(0, 0, 1) : normal_of(face)),
          tangent_(normal_.z, normal_.x, normal_.y),
          bitangent_(normal_.y, normal_.z, normal_.x) {}

    [[nodiscard]] glm::vec3 to_local(glm::vec3 v) const {
        return {glm::dot(v, tangent_), glm::dot(v, bitangent_), glm::dot(v, normal_)};
    }
    [[nodiscard]] glm::vec3 to_world(glm::vec3 v) const {
        return v.x * tangent_ + v.y * bitangent_ + v.z * normal_;
    }

private:
    glm::vec3 normal_, tangent_, bitangent_;
};

/// Where a ray of unit direction hit: exactly in the face's plane, and strictly within its edges.
inline glm::dvec3 hit_point(const Ray& ray, const Hit& hit) {
    if (hit.face == Face::none) return ray.origin;
    constexpr double inset = 1.0 / (1 << 16);
    const glm::ivec3 normal = normal_of(hit.face);
    const auto along = [&](double origin, float direction, int voxel, int outwards) {
        const double within = std::clamp(origin + double{direction} * hit.distance - voxel, inset, 1 - inset);
        return voxel + within * (1 - outwards * outwards) + std::max(outwards, 0);
    };
    return {along(ray.origin.x, ray.direction.x, hit.voxel.x, normal.x),
            along(ray.origin.y, ray.direction.y, hit.voxel.y, normal.y),
            along(ray.origin.z, ray.direction.z, hit.voxel.z, normal.z)};
}

}  // namespace karst
