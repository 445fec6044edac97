// Conversions between points on the screen and rays or lines in the world.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <optional>

#include "karst/scene/camera.h"
#include "karst/trace/ray.h"

namespace karst::app::sandbox {

struct Viewport {
    Camera camera;
    glm::dvec2 size{1};
    double zoom = 1;  ///< By which handles are enlarged, as the panels are.

    /// The ray through a pixel. Its direction has unit length.
    [[nodiscard]] Ray ray_through(glm::dvec2 point) const;
    /// Projects a line to the screen, clipped to the part in front of the eye. Nothing if it is all behind.
    [[nodiscard]] std::optional<std::array<glm::vec2, 2>> project(glm::dvec3 from, glm::dvec3 to) const;
    [[nodiscard]] std::optional<glm::vec2> project(glm::dvec3 point) const;
    /// The width of a pixel in the world, at a point.
    [[nodiscard]] double pixel_width(glm::dvec3 point) const;
    /// By how many times `step` a drag moves a point along that direction. If it points at the eye, up is
    /// forwards.
    [[nodiscard]] double steps_dragged(glm::dvec3 point, glm::dvec3 step, glm::dvec2 from,
                                       glm::dvec2 to) const;
};

/// The mouse over the picture, with the keys that are held.
struct Pointer {
    Viewport view;
    glm::dvec2 point{0};
    bool shift = false, alt = false;

    [[nodiscard]] Ray ray() const { return view.ray_through(point); }
};

/// Where a ray meets the plane at `level` along an axis, if that is ahead and not too far to aim at.
[[nodiscard]] std::optional<glm::dvec3> meet_plane(const Ray& ray, int axis, double level);

}  // namespace karst::app::sandbox
