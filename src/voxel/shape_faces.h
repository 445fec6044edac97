// The geometry of a `ShapeFace`, as rays and meshes share it.
#pragma once

#include <span>

#include "karst/core/coords.h"
#include "karst/voxel/material.h"

namespace karst {

/// A face without the rounding errors that turning a model leaves. So one that is meant to lie on a side of
/// its voxel, or along an axis, does so exactly.
struct FaceGeometry {
    glm::vec3 corner, across, up;
    glm::vec3 normal;  ///< Of unit length, or zero if it has no area.

    explicit FaceGeometry(const ShapeFace& face);

    /// `shares` are those of `across` and of `up`.
    [[nodiscard]] glm::vec3 at(glm::vec2 shares) const { return corner + shares.x * across + shares.y * up; }
    /// The side of a cube that points most nearly its way.
    [[nodiscard]] Face side() const;
    [[nodiscard]] bool is_tilted() const { return normal != glm::vec3(normal_of(side())); }
    /// The box around all of it, which may reach out of the voxel.
    [[nodiscard]] ShapeBox bounds() const;
    [[nodiscard]] bool reaches_out() const;
};

/// The part of a face that lies in its voxel: a convex polygon, anticlockwise from the front.
class FaceOutline {
public:
    explicit FaceOutline(const FaceGeometry& face);

    /// As `FaceGeometry::at` takes them. There are none if no area is left.
    [[nodiscard]] std::span<const glm::vec2> corners() const { return std::span(corners_).first(size_); }

private:
    /// Keeps the part in which `dot(line, (shares, 1))` is not negative.
    void cut(glm::vec3 line);

    // Each of the voxel's six sides adds one corner at most, and the rest is room for rounding.
    std::array<glm::vec2, 16> corners_{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    std::size_t size_ = 4;
};

/// The point of a face's picture at these shares of its edges. The picture repeats beyond 0 and 1.
[[nodiscard]] inline glm::vec2 uv_at(const ShapeFace& face, glm::vec2 shares) {
    return face.uv + shares.x * face.uv_across + shares.y * face.uv_up;
}

}  // namespace karst
