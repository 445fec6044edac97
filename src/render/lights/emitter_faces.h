// The faces of glowing voxels, in the terrain and in models, as rectangles and triangles in the world.
#pragma once

#include <tuple>
#include <vector>

#include "karst/trace/snapshot.h"
#include "render/optics.h"
#include "trace/smooth/smooth_walk.h"

namespace karst {

/// One face of a glowing voxel, or of a part of its shape, or a triangle of the smooth surface. A triangle is
/// half of the parallelogram, has `Face::none`, and has the corner and number of a `SmoothTriangle` as its
/// voxel and part.
struct EmitterFace {
    glm::dvec3 corner;
    glm::vec3 u, v;  ///< Its sides, in the order that makes their cross product point outwards.
    VoxelPos voxel;
    std::uint32_t model;  ///< As `Hit::model`.
    Face face;            ///< As `textured_face`.
    std::uint8_t part;    ///< As `Hit::part`.
    MaterialId material;

    [[nodiscard]] bool is_triangle() const { return face == Face::none; }
    [[nodiscard]] glm::dvec3 center() const { return corner + glm::dvec3(0.5f * (u + v)); }
    /// The outward normal, as long as the face's area.
    [[nodiscard]] glm::vec3 area_normal() const { return glm::cross(u, v) * (is_triangle() ? 0.5f : 1); }
    /// The shares of `u` and `v` in an evenly spread point, for two numbers from 0 to 1.
    [[nodiscard]] glm::vec2 spread(glm::vec2 pair) const {
        return is_triangle() && pair.x + pair.y > 1 ? 1.0f - pair : pair;
    }

    [[nodiscard]] auto key() const { return std::tuple(model, voxel, face, part); }
    [[nodiscard]] static auto key_of(const Hit& hit, bool on_triangle) {
        if (!on_triangle) return std::tuple(hit.model, hit.voxel, textured_face(hit), hit.part);
        const auto [place, number] = SmoothTriangle::of(hit);
        return std::tuple(hit.model, place, Face::none, static_cast<std::uint8_t>(number));
    }
    /// For a ray that was aimed at it. The parts of a shape can hide each other; the faces of a cube cannot.
    [[nodiscard]] bool is_met_by(const Hit& hit) const {
        if (hit.model != model || hit.material != material) return false;
        if (is_triangle()) return hit.part >= shell::first_triangle && key_of(hit, true) == key();
        return part == 0 ? hit.voxel == voxel && hit.part == 0 : key_of(hit, false) == key();
    }
};

/// The faces of emitting voxels that a ray may hit: of a cube, those against another material that lets light
/// by. If there are more than `most`, it gives those that are nearest to `eye`. They are in the order of
/// their keys.
[[nodiscard]] std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics,
                                                          glm::dvec3 eye, std::size_t most);

}  // namespace karst
