// Finds what the pointer is on, in the space of the voxels that are being edited.
#pragma once

#include "sandbox/editing/target.h"
#include "sandbox/view/viewport.h"

namespace karst::app::sandbox {

/// Drawing falls on this plane of the world where it misses the voxels, or always.
struct DrawingPlane {
    int axis = 1, level = 0;
    bool only = false;
};

struct Aim {
    enum class On : std::uint8_t { target, plane, other };

    On on = On::plane;
    glm::dvec3 point{0};
    VoxelPos voxel{},
        front{};  ///< The one that was hit, and the one before it. On the plane they are the same.
    glm::ivec3 normal{0};
    MaterialId material = air;  ///< Air unless it is on the target.

    [[nodiscard]] int axis() const { return std::abs(normal.y) + 2 * std::abs(normal.z); }
    [[nodiscard]] Face face() const { return static_cast<Face>(2 * axis() + (normal[axis()] > 0 ? 1 : 0)); }
};

/// The first surface along a ray, not counting that of any water or glass that the eye is in.
[[nodiscard]] Hit first_surface(const Snapshot& voxels, const MaterialTable& materials, const Ray& ray);
/// What a hit belongs to.
[[nodiscard]] ObjectRef object_of(const Snapshot& voxels, const Hit& hit);
[[nodiscard]] std::optional<Aim> aim_at(const Target& target, const Snapshot& voxels, const Ray& ray,
                                        const DrawingPlane& plane);
/// Where a ray meets the plane that an earlier aim lies in.
[[nodiscard]] std::optional<Aim> aim_in_plane_of(const Aim& first, const Target& target, const Ray& ray);

[[nodiscard]] inline glm::dvec3 middle_of(VoxelPos voxel) {
    return glm::dvec3(voxel.vec()) + 0.5;
}
[[nodiscard]] VoxelPos voxel_around(glm::dvec3 point);

/// The smallest box that holds both voxels.
[[nodiscard]] inline Box box_between(VoxelPos a, VoxelPos b) {
    return enclosing(Box::cube(a, 1), Box::cube(b, 1));
}

}  // namespace karst::app::sandbox
