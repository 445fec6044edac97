// What a ray meets inside a voxel that is not a plain cube. "simd/wave_shapes-inl.h" and
// "gpu/shaders/rays/block_shapes.glsl" do the same.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "karst/trace/ray.h"
#include "karst/voxel/material.h"
#include "trace/shapes/face_model.h"

namespace karst {

/// As `mesh_steps`. Boxes lie on this grid, whose planes are exact in doubles anywhere in the world.
inline constexpr float shape_grid_steps = 512;

/// `Hit::part` is 1 + the index of a box, a `TracedFace::part`, or this plus a side of a cross: towards +X-Z,
/// -X+Z, +X+Z or -X-Z.
inline constexpr int first_diagonal = 252;
/// The part of a hit on the level surface of a liquid inside its voxel. The walks for cubes also give it to a
/// ray that has come to a wet voxel, whose true answer `meet_shapes` has yet to find.
inline constexpr int liquid_part = first_diagonal - 1;
/// `Hit::part` is one byte, so all boxes from the 250th have this number. `BlockGeometry::later_patch` finds
/// theirs.
inline constexpr int later_boxes = liquid_part - 1;

/// The side whose texture a hit shows.
[[nodiscard]] inline Face textured_face(const Hit& hit) {
    return hit.part >= first_diagonal ? Face::pos_z : hit.face;
}

/// A rectangle of a voxel's surface, from the voxel's lowest corner.
struct FacePatch {
    glm::dvec3 corner, u, v, normal;
    double area;

    [[nodiscard]] static FacePatch of_box(const ShapeBox& box, Face face);
    [[nodiscard]] static FacePatch of_cross(int part);

    /// Its nearest point that is `inset` within its edges.
    [[nodiscard]] glm::dvec3 nearest(glm::dvec3 point, double inset) const;
};

/// A ray from where it enters a voxel, or starts in it.
struct VoxelRay {
    VoxelPos voxel;
    Face entry;
    glm::dvec3 point;  ///< From the voxel's lowest corner.
    glm::dvec3 direction;
};

struct ShapeHit {
    double distance;
    Face face;
    int part;
};

struct BlockGeometry {
    std::vector<ShapeBox> boxes;  ///< On the grid of a mesh. A cross has none, and a cut-out cube has one.
    std::array<std::shared_ptr<const Image>, 6> cut_by;  ///< Their clear pixels are holes.
    int texture_span;
    bool cut_out;
    bool hides_own_faces;  ///< Only ever for a cut-out cube.
    bool bulky;            ///< A coarse cell of it is a cube. Otherwise that is air.
    bool solid = false;    ///< In a smooth terrain it has the smooth surface in place of this shape.
    /// If there is one, rays from outside meet it in place of the boxes.
    std::shared_ptr<const FaceModel> faces{};

    /// Null for a plain cube. It shares the faces of an `earlier` shape if those are still right.
    [[nodiscard]] static std::shared_ptr<const BlockGeometry> of(const Material& material,
                                                                 const Textures& textures,
                                                                 const BlockGeometry* earlier = nullptr);

    [[nodiscard]] bool is_cross() const { return boxes.empty(); }
    /// Whether it has no inside that light could cross.
    [[nodiscard]] bool is_sheet() const { return is_cross() || cut_out || faces != nullptr; }
    [[nodiscard]] ShapeBox bounds() const;
    [[nodiscard]] FacePatch patch(Face face, int part) const;
    /// That side of a box on which a point of the voxel lies, for a hit that does not tell which box it is.
    [[nodiscard]] FacePatch later_patch(Face face, glm::dvec3 point) const;

    /// The first surface that faces a ray from outside.
    [[nodiscard]] std::optional<ShapeHit> enter(const VoxelRay& voxel_ray) const;
    /// Where a ray in the boxes comes out of them. Nothing if it stays in them to the end of the voxel.
    [[nodiscard]] std::optional<ShapeHit> leave(const VoxelRay& voxel_ray) const;
};

/// Null if there is no such picture.
[[nodiscard]] std::shared_ptr<const Image> find_picture(const Textures& textures, const std::string& name);

}  // namespace karst
