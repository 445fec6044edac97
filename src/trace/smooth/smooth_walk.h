// Rays on the smooth surface. The walks for cubes stop at each cell of the shell, where a ray is tested
// against the triangles, and walks on if it misses. So those walks pay nothing for smoothness.
#pragma once

#include <array>
#include <functional>

#include "trace/shapes/block_shapes.h"
#include "trace/smooth/shell_triangles.h"
#include "trace/tree/accel.h"

namespace karst {

/// Turns a ray's answer among the cells of a smooth terrain into its true one. That of a ray in a medium is
/// not needed. The arguments are as for `meet_shapes`.
[[nodiscard]] Hit meet_smooth_surface(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit,
                                      const Snapshot* terrain);

/// The trees of the terrain or of a model, by its `Hit::model`.
[[nodiscard]] const Accel& accel_of(const Snapshot& voxels, std::uint32_t model);

/// Whether a hit is on the smooth surface, and not on the face of a cell or a shape.
[[nodiscard]] inline bool is_on_triangle(const Snapshot& voxels, const Hit& hit) {
    return hit.part >= shell::first_triangle && hit.part < shell::end_of_triangles &&
           accel_of(voxels, hit.model).is_smooth && shape_face_of(voxels, hit) == nullptr;
}

/// A `shell::ShellPoint` in the world. Its normals face the ray.
struct SmoothPoint {
    glm::dvec3 point;
    glm::vec3 facet, normal;
    glm::vec3 lift;
    float cell_width;  ///< Along the facet's normal.
    glm::ivec3 materials;
    glm::vec3 weights;
    /// The point and the normal in the space of their model or terrain, which is that of textures.
    glm::dvec3 own_point;
    glm::vec3 own_normal;

    /// From the point to where a ray may start on this side. Its opposite leads to the other side.
    [[nodiscard]] glm::dvec3 gap() const { return facet * (cell_width / 1024); }
};

/// For a hit that `is_on_triangle`, which is at about `near`.
[[nodiscard]] SmoothPoint smooth_point(const Snapshot& voxels, const Hit& hit, glm::dvec3 near);

/// The materials under and over the smooth surface in a voxel. They are equal unless it is in the shell.
[[nodiscard]] shell::ShellMaterials materials_in(const Accel& accel, VoxelPos voxel);

/// Visits each voxel of the shell that has a `wanted` material on either side, in a chunk of the finest
/// level.
void for_each_shell_voxel(const Accel& accel, const ChunkTree& chunk,
                          const std::function<bool(MaterialId)>& wanted,
                          const std::function<void(VoxelPos, shell::ShellMaterials)>& visit);

/// A triangle of the finest level.
struct SmoothTriangle {
    VoxelPos corner;                    ///< Of the voxels, that its cube lies around.
    int number;                         ///< In that cube.
    std::array<glm::vec3, 3> vertices;  ///< From that corner, anticlockwise from outside.

    /// The corner and the number for a hit that `is_on_triangle`.
    [[nodiscard]] static std::pair<VoxelPos, int> of(const Hit& hit) {
        const int part = hit.part - shell::first_triangle;
        return {hit.voxel + shell::octant_corner(part / shell::cube_vertex_bits),
                part % shell::cube_vertex_bits};
    }
};

/// Visits the triangles that may pass through a voxel that `for_each_shell_voxel` gave.
void for_each_triangle_in(const Accel& accel, VoxelPos voxel,
                          const std::function<void(const SmoothTriangle&)>& visit);

}  // namespace karst
