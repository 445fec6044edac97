// The handles with which a drag moves, turns, mirrors or scales something.
#pragma once

#include "sandbox/view/overlay.h"
#include "sandbox/view/viewport.h"

namespace karst::app::sandbox {

/// What a gizmo works on.
struct GizmoSpace {
    Placement to_world{};
    Box bounds{};
    bool scales = false;
    double turn_step_deg = 90;
    /// If it is set, the only handle moves along this direction, from that side of the bounds.
    std::optional<glm::ivec3> lone_arrow{};
};

// Maps of a box's space. They keep its middle as nearly as the grid allows, and undo each other exactly.
[[nodiscard]] Placement turn_about_middle(const Box& box, int axis, double degrees);
[[nodiscard]] Placement mirror_about_middle(const Box& box, int axis);
/// Scales a box to a size, and keeps its lowest corner.
[[nodiscard]] Placement scale_to(const Box& box, glm::dvec3 size);

/// The one under the pointer, if there is one, is hot.
[[nodiscard]] std::vector<Handle> handles_of(const GizmoSpace& space, const Viewport& view,
                                             std::optional<glm::dvec2> pointer);

/// One drag of a handle.
class GizmoDrag {
public:
    /// Nothing unless the pointer is on a handle.
    [[nodiscard]] static std::optional<GizmoDrag> begin(const GizmoSpace& space, const Pointer& pointer);

    /// The map of its space that the drag has come to. When it `ends`, a mere click counts as one step.
    [[nodiscard]] Placement map_at(const Pointer& pointer, bool ends = false) const;
    [[nodiscard]] std::string readout_at(const Pointer& pointer) const;
    [[nodiscard]] const GizmoSpace& space() const { return space_; }

private:
    GizmoDrag(const GizmoSpace& space, const Handle& handle, glm::dvec2 start)
        : space_(space), kind_(handle.kind), axis_(handle.axis), start_(start) {}

    /// In voxels, or in steps of a turn.
    [[nodiscard]] double steps_at(const Pointer& pointer) const;

    GizmoSpace space_;
    Handle::Kind kind_;
    int axis_;
    glm::dvec2 start_;
};

}  // namespace karst::app::sandbox
