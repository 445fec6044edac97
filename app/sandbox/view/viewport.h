// Conversions between points on the screen and rays or lines in the world, and the wireframe outlines that
// tools draw.
#pragma once

#include <array>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <optional>
#include <vector>

#include "karst/scene/camera.h"
#include "karst/trace/ray.h"

namespace karst::app::sandbox {

struct Viewport {
    Camera camera;
    glm::dvec2 size{1};

    /// The ray through a pixel. Its direction has unit length.
    [[nodiscard]] Ray ray_through(glm::dvec2 point) const;
    /// Projects a line to the screen, clipped to the part in front of the eye. Nothing if it is all behind.
    [[nodiscard]] std::optional<std::array<glm::vec2, 2>> project(glm::dvec3 from, glm::dvec3 to) const;
};

/// Where a ray meets the plane at `level` along an axis, if that is ahead and not too far to aim at.
[[nodiscard]] std::optional<glm::dvec3> meet_plane(const Ray& ray, int axis, double level);

[[nodiscard]] inline glm::dvec3 middle_of(VoxelPos voxel) {
    return glm::dvec3(voxel.vec()) + 0.5;
}

/// The smallest box that holds both voxels.
[[nodiscard]] inline Box box_between(VoxelPos a, VoxelPos b) {
    return enclosing(Box::cube(a, 1), Box::cube(b, 1));
}

/// Lines in the world, drawn over the picture.
struct Outline {
    enum class Pen : std::uint8_t { tool, removal, selection, faint };
    struct Line {
        glm::dvec3 from, to;
        Pen pen;
    };

    /// A point p of the box is drawn at `axes * p + origin`.
    void add_box(const Box& box, Pen pen, const glm::dmat3& axes = glm::dmat3(1),
                 glm::dvec3 origin = glm::dvec3(0));
    void add_circle(glm::dvec3 middle, int axis, double radius, Pen pen);
    void add_grid(glm::dvec3 middle, int axis, int reach);

    std::vector<Line> lines;
};

}  // namespace karst::app::sandbox
