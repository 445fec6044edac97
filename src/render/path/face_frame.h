// Geometry at the face of a voxel. On the terrain it is exact, so rays need no offset and cannot leak.
#pragma once

#include <algorithm>
#include <glm/geometric.hpp>

#include "karst/trace/snapshot.h"

namespace karst {

/// Turns space so that a face's normal is +Z. Inside a cloud, where the normal is zero, it changes nothing.
class FaceFrame {
public:
    explicit FaceFrame(glm::vec3 normal)
        : normal_(normal == glm::vec3(0) ? glm::vec3(0, 0, 1) : normal),
          tangent_(normal_.z, normal_.x, normal_.y),
          bitangent_(normal_.y, normal_.z, normal_.x) {
        if (glm::dot(normal_, tangent_) == 0) return;  // As for all that lie along an axis.
        tangent_ = glm::normalize(
            glm::cross(normal_, std::abs(normal_.y) < 0.9f ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0)));
        bitangent_ = glm::cross(normal_, tangent_);
    }

    [[nodiscard]] glm::vec3 to_local(glm::vec3 v) const {
        return {glm::dot(v, tangent_), glm::dot(v, bitangent_), glm::dot(v, normal_)};
    }
    [[nodiscard]] glm::vec3 to_world(glm::vec3 v) const {
        return v.x * tangent_ + v.y * bitangent_ + v.z * normal_;
    }

private:
    glm::vec3 normal_, tangent_, bitangent_;
};

/// How far within the edges of a face a ray starts.
inline constexpr double face_inset = 1.0 / (1 << 16);

enum class Side : std::uint8_t { before, beyond };

/// As `hit_point`. A model's face is not exact, nor is a cross, so there the point is a little to one side.
[[nodiscard]] glm::dvec3 hit_point_on_patch(const Snapshot& voxels, const Ray& ray, const Hit& hit,
                                            Side side);

/// Moves a ray of unit direction to where it hit: in the face's plane, and strictly within its edges.
inline void move_to_hit(const Snapshot& voxels, Ray& ray, const Hit& hit, Side side) {
    if (hit.face == Face::none) return;
    if (hit.model != 0 || hit.part != 0) {
        ray.origin = hit_point_on_patch(voxels, ray, hit, side);
        return;
    }
    const glm::ivec3 normal = normal_of(hit.face);
    const auto along = [&](double origin, float direction, int voxel, int outwards) {
        const double within =
            std::clamp(origin + double{direction} * hit.distance - voxel, face_inset, 1 - face_inset);
        return voxel + within * (1 - outwards * outwards) + std::max(outwards, 0);
    };
    ray.origin = {along(ray.origin.x, ray.direction.x, hit.voxel.x, normal.x),
                  along(ray.origin.y, ray.direction.y, hit.voxel.y, normal.y),
                  along(ray.origin.z, ray.direction.z, hit.voxel.z, normal.z)};
}

inline glm::dvec3 hit_point(const Snapshot& voxels, Ray ray, const Hit& hit, Side side) {
    move_to_hit(voxels, ray, hit, side);
    return ray.origin;
}

/// Puts a ray in what it hit.
inline void enter(Ray& ray, const Hit& hit) {
    ray.medium = hit.material;
    ray.model = hit.material == air ? 0 : hit.model;
}

}  // namespace karst
