// Frames, bounds and the convex pieces that everything collides as.
#pragma once

#include <cstdint>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <limits>
#include <optional>

#include "karst/core/box.h"

namespace karst::physics {

using Vec = glm::dvec3;

inline constexpr Vec up{0, 1, 0};
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double least(Vec v) {
    return std::min({v.x, v.y, v.z});
}

inline double most(Vec v) {
    return std::max({v.x, v.y, v.z});
}

/// Whether no component is larger than `limit` in size. False for NaN.
inline bool within(Vec v, double limit) {
    return std::abs(v.x) <= limit && std::abs(v.y) <= limit && std::abs(v.z) <= limit;
}

/// Its part along the ground.
inline Vec level(Vec v) {
    return {v.x, 0, v.z};
}

/// A rigid transform: a rotation, and then a translation.
struct Frame {
    glm::dmat3 axes{1};
    Vec origin{0};

    Vec operator()(Vec local) const { return axes * local + origin; }
    [[nodiscard]] Vec local(Vec point) const { return (point - origin) * axes; }
    /// This frame as `other` sees it. Origins are subtracted first, so it is as exact far out as near.
    [[nodiscard]] Frame seen_from(const Frame& other) const {
        return {glm::transpose(other.axes) * axes, other.local(origin)};
    }
    [[nodiscard]] Frame moved(Vec translation) const { return {axes, origin + translation}; }
};

/// An axis-aligned box, which is empty by default.
struct Bounds {
    Vec min{infinity}, max{-infinity};

    static Bounds of(const Box& box) { return {box.min.vec(), box.max.vec()}; }
    [[nodiscard]] bool empty() const { return min.x > max.x; }
    [[nodiscard]] Vec center() const { return 0.5 * (min + max); }
    [[nodiscard]] Bounds grown(double margin) const { return {min - margin, max + margin}; }
    [[nodiscard]] Bounds swept(Vec translation) const {
        return {glm::min(min, min + translation), glm::max(max, max + translation)};
    }
    [[nodiscard]] Bounds with(const Bounds& b) const { return {glm::min(min, b.min), glm::max(max, b.max)}; }
    [[nodiscard]] Bounds placed(const Frame& frame) const {
        const Vec half = 0.5 * (max - min);
        const Vec reach = glm::abs(frame.axes[0]) * half.x + glm::abs(frame.axes[1]) * half.y +
                          glm::abs(frame.axes[2]) * half.z;
        const Vec middle = frame(center());
        return {middle - reach, middle + reach};
    }
    [[nodiscard]] bool meets(const Bounds& b) const { return least(glm::min(max - b.min, b.max - min)) >= 0; }
    [[nodiscard]] bool holds(const Bounds& b) const { return least(glm::min(b.min - min, max - b.max)) >= 0; }
    /// The voxels that it overlaps. They may lie a little beyond the world.
    [[nodiscard]] Box voxels() const {
        constexpr double limit = world_limit + chunk_side;
        return {VoxelPos::from(glm::floor(glm::clamp(min, -limit, limit))),
                VoxelPos::from(glm::floor(glm::clamp(max, -limit, limit)) + 1.0)};
    }
};

/// A bit for each `Face`.
using Faces = std::uint8_t;
inline constexpr Faces all_faces = 63;

constexpr Faces face_bit(int axis, bool positive) {
    return static_cast<Faces>(1 << (2 * axis + (positive ? 1 : 0)));
}

/// A convex part of a collider: a box along the collider's axes. With a radius it is a sphere or an upright
/// capsule, and `half` gives its centre line.
struct Piece {
    Vec center{0}, half{0};
    double radius = 0;
    Faces open = all_faces;  ///< The others lie against more of the solid.

    [[nodiscard]] Bounds bounds() const { return {center - half - radius, center + half + radius}; }

    /// The normal to push along, or nothing if it points out through a closed face. Such a face is only a
    /// seam between pieces, and pushing on it would make bodies snag.
    [[nodiscard]] std::optional<Vec> exposes(Vec normal) const {
        constexpr double tolerance = 0.02;
        if (open == all_faces) return normal;
        for (int a = 0; a < 3; ++a) {
            if ((open & face_bit(a, normal[a] > 0)) != 0) continue;
            if (std::abs(normal[a]) > tolerance) return std::nullopt;
            normal[a] = 0;
        }
        return glm::normalize(normal);
    }
};

/// A contact point between two colliders, A and B.
struct Contact {
    Vec point{0};         ///< On B.
    Vec normal{0};        ///< Out of B.
    double distance = 0;  ///< From the point to A, along the normal. Negative where they overlap.
    Vec inside{0};        ///< A point of B just under the contact, which tells its material.
    bool buried = false;  ///< They overlap, but the way out is through a closed face.

    [[nodiscard]] Contact placed(const Frame& frame) const {
        return {frame(point), frame.axes * normal, distance, frame(inside), buried};
    }
};

/// The time of impact of a sweep, and the contact there.
struct Impact {
    double share = infinity;  ///< The fraction of the translation. Above 1 there is no impact.
    Contact contact{};

    explicit operator bool() const { return share <= 1; }
    void keep_first(const Impact& other) {
        if (other.share < share) *this = other;
    }
};

/// A move of A in a straight line, during which it may sink `depth` into what it meets.
struct Sweep {
    Vec translation{0};
    double depth = 0;

    /// The impact for a first touch at the fraction `share` of the move. There is none unless the move leads
    /// further into the surface.
    [[nodiscard]] Impact impact(double share, const Contact& contact) const {
        const double closing = -glm::dot(contact.normal, translation);
        return closing > 1e-9 ? Impact{share + depth / closing, contact} : Impact();
    }
};

}  // namespace karst::physics
