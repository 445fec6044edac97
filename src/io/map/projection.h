// The geometry of a parallel view. The picture's plane is measured in voxels from the world's origin, to the
// right and down.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>

#include "karst/core/box.h"
#include "karst/scene/camera.h"

namespace karst::io {

/// The greatest dot product of a direction and a point of the box.
[[nodiscard]] inline double reach_of(const Box& box, glm::dvec3 direction) {
    const glm::dvec3 most =
        glm::max(glm::dvec3(box.min.vec()) * direction, glm::dvec3(box.max.vec()) * direction);
    return most.x + most.y + most.z;
}

/// A part of the picture's plane.
struct PlaneRect {
    glm::dvec2 low{0}, high{0};

    [[nodiscard]] glm::dvec2 size() const { return high - low; }
    [[nodiscard]] bool meets(const PlaneRect& other) const {
        return low.x < other.high.x && other.low.x < high.x && low.y < other.high.y && other.low.y < high.y;
    }
};

/// The pixels from `low`, included, to `high`, excluded.
struct PixelRect {
    glm::ivec2 low{0}, high{0};

    [[nodiscard]] glm::ivec2 size() const { return high - low; }
    [[nodiscard]] PixelRect grown(int pixels) const { return {low - pixels, high + pixels}; }
    [[nodiscard]] PixelRect within(const PixelRect& other) const {
        return {glm::max(low, other.low), glm::min(high, other.high)};
    }
    [[nodiscard]] bool empty() const { return low.x >= high.x || low.y >= high.y; }
};

/// Unit vectors of the picture.
struct MapAxes {
    glm::dvec3 right, down, forward;

    [[nodiscard]] static MapAxes from(Orbit orbit) {
        // An orbit is never quite vertical, but a map's pixels should line up with the voxels.
        const bool north_up = orbit.pitch_deg == 90 && std::fmod(orbit.yaw_deg, 360) == 0;
        const Camera::Axes axes = Camera{.eye = north_up ? glm::dvec3(0, 1, 0) : orbit.direction()}.axes();
        return {axes.right, -axes.up, axes.forward};
    }
    [[nodiscard]] glm::dvec2 project(glm::dvec3 point) const {
        return {glm::dot(point, right), glm::dot(point, down)};
    }
    [[nodiscard]] PlaneRect project(const Box& box) const {
        return {{-reach_of(box, -right), -reach_of(box, -down)}, {reach_of(box, right), reach_of(box, down)}};
    }
};

/// Where the picture lies on its plane.
struct MapFrame {
    MapAxes axes;
    glm::dvec2 corner;  ///< The top left one.
    double scale;       ///< Pixels to a voxel.
    glm::ivec2 size;
    int level;  ///< Of the chunks to draw.

    [[nodiscard]] PixelRect whole() const { return {{0, 0}, size}; }
    [[nodiscard]] PlaneRect on_plane(const PixelRect& pixels) const {
        return {corner + glm::dvec2(pixels.low) / scale, corner + glm::dvec2(pixels.high) / scale};
    }
    /// A camera that shows these pixels, and whose rays start before all of `voxels`.
    [[nodiscard]] Camera camera_for(const PixelRect& pixels, const Box& voxels) const {
        const PlaneRect rect = on_plane(pixels);
        const glm::dvec2 middle = (rect.low + rect.high) / 2.0;
        const double nearest = -reach_of(voxels, -axes.forward) - 2;
        // Grass grows around the target. The least distance keeps the angle in range.
        const double distance = std::max((reach_of(voxels, axes.forward) - nearest) / 2, rect.size().y / 2);
        const glm::dvec3 eye = middle.x * axes.right + middle.y * axes.down + nearest * axes.forward;
        return {eye, eye + distance * axes.forward, 2 * glm::degrees(std::atan(rect.size().y / 2 / distance)),
                Projection::orthographic};
    }
};

}  // namespace karst::io
