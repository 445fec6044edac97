// Handles keep their size on the screen, and are found there by their distance from the pointer.
#include "sandbox/editing/gizmo.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

namespace karst::app::sandbox {
namespace {

using Kind = Handle::Kind;

// In pixels.
constexpr double arrow_length = 72, grab_distance = 7, click_distance = 4;

glm::dvec3 middle_of(const Box& box) {
    return glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) / 2.0;
}

/// Where a side's length changes by an odd number, the box must shift by half a voxel. Rounding that towards
/// 0 makes the way back shift it the other way.
Placement about_middle(const Box& box, const glm::dmat3& axes) {
    const glm::dvec3 size(box.size());
    const glm::dvec3 turned = glm::dmat3(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2])) * size;
    const bool is_on_grid = axes == glm::dmat3(glm::round(axes[0]), glm::round(axes[1]), glm::round(axes[2]));
    const glm::dvec3 middle =
        is_on_grid ? glm::dvec3(box.min.vec()) + glm::trunc((size - turned) / 2.0) + turned / 2.0
                   : middle_of(box);
    return {axes, middle - axes * middle_of(box)};
}

double distance_to(const Handle& handle, glm::dvec2 point) {
    double nearest = glm::distance(glm::dvec2(handle.points.back()), point);
    for (std::size_t i = 1; i < handle.points.size(); ++i) {
        const glm::dvec2 from(handle.points[i - 1]);
        const glm::dvec2 way = glm::dvec2(handle.points[i]) - from;
        const double share =
            std::clamp(glm::dot(point - from, way) / std::max(glm::dot(way, way), 1e-9), 0.0, 1.0);
        nearest = std::min(nearest, glm::distance(from + share * way, point));
    }
    return nearest;
}

/// Lays handles out around a point of the world. Offsets are in lengths of an arrow.
class HandleLayout {
public:
    HandleLayout(const GizmoSpace& space, const Viewport& view, glm::dvec3 middle)
        : space_(space),
          view_(view),
          middle_(space.to_world(middle)),
          length_(arrow_length * view.zoom * view.pixel_width(middle_)) {}

    [[nodiscard]] glm::dvec3 way(int axis) const { return glm::normalize(space_.to_world.axes * unit(axis)); }
    /// The cosine of the angle between an axis and the line of sight.
    [[nodiscard]] double facing(int axis) const {
        const std::optional<glm::vec2> point = view_.project(middle_);
        return point ? -glm::dot(way(axis), glm::dvec3(view_.ray_through(*point).direction)) : 0;
    }

    void add(Kind kind, int axis, const std::vector<glm::dvec3>& offsets) {
        Handle handle{kind, axis};
        for (const glm::dvec3 offset : offsets) {
            const std::optional<glm::vec2> point = view_.project(middle_ + offset * length_);
            if (!point) return;
            handle.points.push_back(*point);
        }
        handles.push_back(std::move(handle));
    }

    void add_all_of(int axis) {
        if (std::abs(facing(axis)) < 0.95) {
            add(Kind::move, axis, {0.2 * way(axis), way(axis)});
            add(Kind::mirror, axis, {-0.55 * way(axis)});
            if (space_.scales) add(Kind::scale, axis, {1.35 * way(axis)});
        }
        if (std::abs(facing(axis)) < 0.2) return;
        std::vector<glm::dvec3> arc;
        for (int degrees = 18; degrees <= 72; degrees += 9) {
            const double angle = glm::radians(1.0 * degrees);
            arc.push_back(0.7 * (std::cos(angle) * way(axis + 1) + std::sin(angle) * way(axis + 2)));
        }
        add(Kind::turn, axis, arc);
    }

    std::vector<Handle> handles;

private:
    const GizmoSpace& space_;
    const Viewport& view_;
    glm::dvec3 middle_;
    double length_;
};

}  // namespace

Placement turn_about_middle(const Box& box, int axis, double degrees) {
    const glm::dvec3 angles = unit(axis) * degrees;
    return about_middle(box,
                        placement_of({.rotation = rotation_from_degrees(angles.x, angles.y, angles.z)}).axes);
}

Placement mirror_about_middle(const Box& box, int axis) {
    return about_middle(box, placement_of({.scale = 1.0 - 2.0 * unit(axis)}).axes);
}

Placement scale_to(const Box& box, glm::dvec3 size) {
    const glm::dvec3 corner(box.min.vec());
    const glm::dmat3 axes =
        placement_of({.scale = glm::max(glm::round(size), 1.0) / glm::dvec3(box.size())}).axes;
    return {axes, corner - axes * corner};
}

std::vector<Handle> handles_of(const GizmoSpace& space, const Viewport& view,
                               std::optional<glm::dvec2> pointer) {
    const glm::dvec3 side(space.lone_arrow.value_or(glm::ivec3(0)));
    HandleLayout layout(space, view, middle_of(space.bounds) + side * glm::dvec3(space.bounds.size()) / 2.0);
    for (int axis = 0; axis < 3; ++axis) {
        if (!space.lone_arrow) layout.add_all_of(axis);
        if (side[axis] != 0 && std::abs(layout.facing(axis)) < 0.95)
            layout.add(Kind::move, axis,
                       {0.15 * side[axis] * layout.way(axis), 0.6 * side[axis] * layout.way(axis)});
    }
    std::vector<Handle>& handles = layout.handles;
    if (pointer && !handles.empty()) {
        Handle& nearest =
            *std::ranges::min_element(handles, {}, [&](const Handle& h) { return distance_to(h, *pointer); });
        nearest.is_hot = distance_to(nearest, *pointer) <= grab_distance * view.zoom;
    }
    return std::move(handles);
}

std::optional<GizmoDrag> GizmoDrag::begin(const GizmoSpace& space, const Pointer& pointer) {
    const std::vector<Handle> handles = handles_of(space, pointer.view, pointer.point);
    const auto hot = std::ranges::find_if(handles, &Handle::is_hot);
    return hot != handles.end() ? std::optional(GizmoDrag(space, *hot, pointer.point)) : std::nullopt;
}

double GizmoDrag::steps_at(const Pointer& pointer) const {
    const Viewport& view = pointer.view;
    const glm::dvec3 middle = space_.to_world(middle_of(space_.bounds));
    if (kind_ != Kind::turn)
        return std::round(
            view.steps_dragged(middle, space_.to_world.axes * unit(axis_), start_, pointer.point));
    const glm::dvec2 pivot(view.project(middle).value_or(start_));
    const glm::dvec2 from = start_ - pivot;
    const glm::dvec2 to = pointer.point - pivot;
    // The screen's y runs down. A turn looks anticlockwise from where its axis points, unless its space is
    // mirrored.
    const double anticlockwise = glm::degrees(std::atan2(from.y * to.x - from.x * to.y, glm::dot(from, to)));
    const double facing = HandleLayout(space_, view, middle_of(space_.bounds)).facing(axis_);
    return std::round(anticlockwise * std::copysign(1.0, facing * glm::determinant(space_.to_world.axes)) /
                      space_.turn_step_deg);
}

Placement GizmoDrag::map_at(const Pointer& pointer, bool ends) const {
    const bool is_click = ends && glm::distance(start_, pointer.point) < click_distance * pointer.view.zoom;
    const double steps = steps_at(pointer);
    switch (kind_) {
        case Kind::move: return {.origin = unit(axis_) * steps};
        case Kind::turn:
            return turn_about_middle(space_.bounds, axis_, space_.turn_step_deg * (is_click ? 1 : steps));
        case Kind::mirror: return ends ? mirror_about_middle(space_.bounds, axis_) : Placement();
        case Kind::scale: break;
    }
    return scale_to(space_.bounds, glm::dvec3(space_.bounds.size()) + unit(axis_) * steps);
}

std::string GizmoDrag::readout_at(const Pointer& pointer) const {
    const char axis = "XYZ"[axis_];
    const double steps = steps_at(pointer) + 0.0;
    if (kind_ == Kind::mirror) return fmt::format("Mirror {}", axis);
    if (kind_ == Kind::turn) return fmt::format("{:+.0f}\u00B0 about {}", steps * space_.turn_step_deg, axis);
    return fmt::format("{:+.0f} along {}", steps, axis);
}

}  // namespace karst::app::sandbox
