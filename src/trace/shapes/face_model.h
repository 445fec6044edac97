// What a ray meets in a voxel whose material has `faces`. "gpu/shaders/rays/shape_faces.glsl" does the same.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "karst/trace/ray.h"
#include "voxel/shape_faces.h"

namespace karst {

/// A `ShapeFace`, prepared for rays.
struct TracedFace {
    // Each is a linear function of (point, 1), for a point in the voxel's space.
    glm::vec4 height;      ///< Over its plane. It is 0 everywhere if the face is never seen.
    glm::vec4 across, up;  ///< The shares of its two edges.
    glm::vec2 uv, uv_across, uv_up;
    const Image* picture;  ///< Null if it has none.
    FaceGeometry geometry;
    /// The `Hit::face` and `Hit::part` that name it together. The side is the one that points most nearly its
    /// way, unless earlier faces have taken all the parts of that.
    Face side;
    std::uint8_t part;

    [[nodiscard]] bool is_seen() const { return height != glm::vec4(0); }
    /// Of its picture, which it must have, at a point on it.
    [[nodiscard]] glm::ivec2 pixel_at(glm::vec3 point) const;
    /// A point on it that is near the given one, and about `inset` within its edges and its voxel.
    [[nodiscard]] glm::dvec3 nearest(glm::dvec3 point, double inset) const;
};

/// The faces of one material. It never changes, and keeps its pictures.
class FaceModel {
public:
    /// So many faces in a row share a box, and a ray that misses the box skips them.
    static constexpr std::size_t group_size = 8;

    FaceModel(const Material& material, const Textures& textures);

    /// Whether these would make the same model. That is much cheaper to tell than to make it.
    [[nodiscard]] bool is_made_from(const Material& material, const Textures& textures) const;

    /// In the order of `Material::faces`.
    [[nodiscard]] std::span<const TracedFace> faces() const { return faces_; }
    /// They lie in the voxel, and on the grid of `shape_grid_steps`. One whose faces are never seen is inside
    /// out.
    [[nodiscard]] std::span<const ShapeBox> groups() const { return groups_; }
    /// By the names that its faces use. A picture is null if there is none of that name.
    [[nodiscard]] const Textures& pictures() const { return pictures_; }
    /// Pixels with less alpha than this are holes.
    [[nodiscard]] float least_alpha() const;
    /// Null if the hit names none.
    [[nodiscard]] const TracedFace* face_of(const Hit& hit) const;

    struct Contact {
        float distance;
        const TracedFace* face;  ///< Null for a miss.
    };
    /// The first face whose front a ray meets before it leaves the voxel. Of faces that coincide, that is the
    /// last. The ray starts at a point of the voxel, and has a unit direction. Unless it `comes_in` there
    /// from another voxel, it passes a face that it starts on.
    [[nodiscard]] Contact enter(glm::vec3 point, glm::vec3 direction, bool comes_in) const;

private:
    void add(const ShapeFace& face);
    [[nodiscard]] bool covers(const TracedFace& face, glm::vec3 point) const;

    std::vector<TracedFace> faces_;
    std::vector<ShapeBox> groups_;
    std::array<std::vector<std::uint16_t>, 6> by_side_;  // The index of the face that has each part, from 1.
    std::vector<ShapeFace> source_;
    Textures pictures_;
    Opacity opacity_;
};

}  // namespace karst
