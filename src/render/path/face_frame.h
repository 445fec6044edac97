// Geometry at the face of a voxel. On the terrain it is exact, so rays need no offset and cannot leak.
#pragma once

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "karst/trace/snapshot.h"
#include "render/optics.h"
#include "trace/smooth/shell_words.h"

namespace karst {

/// Turns space so that a face's unit normal is +Z. It has no branch, and is exact for normals along an axis.
/// After Duff et al., "Building an orthonormal basis, revisited" (2017).
class FaceFrame {
public:
    explicit FaceFrame(glm::vec3 normal) : normal_(normal) {
        const float pole = std::copysign(1.0f, normal.z);
        const glm::vec3 halfway(normal.x, normal.y, normal.z + pole);
        // The reflection that swaps the normal with the opposite pole carries X and Y into the face's plane.
        const float scale = 1 / std::abs(halfway.z);
        tangent_ = glm::vec3(1, 0, 0) - halfway * (halfway.x * scale);
        bitangent_ = glm::vec3(0, 1, 0) - halfway * (halfway.y * scale);
    }

    [[nodiscard]] glm::vec3 to_local(glm::vec3 v) const {
        return {glm::dot(v, tangent_), glm::dot(v, bitangent_), glm::dot(v, normal_)};
    }
    /// As `to_local`, for a direction towards the viewer, which rounding must not put under the surface.
    [[nodiscard]] glm::vec3 view_of(glm::vec3 v) const {
        const glm::vec3 local = to_local(v);
        return {local.x, local.y, std::max(local.z, 1e-6f)};
    }
    [[nodiscard]] glm::vec3 to_world(glm::vec3 v) const {
        return v.x * tangent_ + v.y * bitangent_ + v.z * normal_;
    }

private:
    glm::vec3 normal_, tangent_{0}, bitangent_{0};
};

/// How far within the edges of a face a ray starts.
inline constexpr double face_inset = 1.0 / (1 << 16);

enum class Side : std::uint8_t { before, beyond };

/// As `move_to_hit`. A model's face is not exact, nor is a cross, a `ShapeFace` or the smooth surface, so
/// there the point is a little to one side.
[[nodiscard]] glm::dvec3 hit_point_on_patch(const Snapshot& voxels, const Ray& ray, const Hit& hit,
                                            Side side);

/// Moves a ray of unit direction to where it hit `surface`: in the face's plane, and strictly within its
/// edges.
inline void move_to_hit(const Snapshot& voxels, Ray& ray, const Hit& hit, const Optics& surface, Side side) {
    if (hit.face == Face::none) return;
    if (hit.model != 0 || hit.part >= shell::first_triangle ||
        (hit.part != 0 && (ray.medium != air || surface.shape->faces))) {
        ray.origin = hit_point_on_patch(voxels, ray, hit, side);
        return;
    }
    static constexpr ShapeBox cube;
    const ShapeBox& box = hit.part == 0 ? cube : surface.shape->boxes[hit.part - 1];
    const glm::dvec3 corner(hit.voxel.vec());
    const glm::dvec3 within = ray.origin - corner + glm::dvec3(ray.direction) * double{hit.distance};
    const glm::dvec3 low(box.min);
    const glm::dvec3 high(box.max);
    // Each is 1 on the face's own axis or 0, and they select without a branch.
    const glm::dvec3 normal(normal_of(hit.face));
    const glm::dvec3 across = normal * normal;
    const glm::dvec3 on_high = (across + normal) * 0.5;
    ray.origin = corner + (glm::clamp(within, low + face_inset, high - face_inset) * (1.0 - across) +
                           high * on_high + low * (across - on_high));
}

/// Puts a ray in what it hit.
inline void enter(Ray& ray, const Hit& hit) {
    ray.medium = hit.material;
    ray.model = hit.material == air ? 0 : hit.model;
}

}  // namespace karst
