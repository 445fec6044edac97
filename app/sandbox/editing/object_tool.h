// The tool that chooses, places, moves, turns and mirrors whole objects.
#pragma once

#include "sandbox/editing/gizmo.h"
#include "sandbox/editing/objects.h"
#include "sandbox/editing/tool_options.h"

namespace karst::app::sandbox {

/// A model that a click places.
struct HeldModel {
    std::shared_ptr<const ModelSet> model;
    /// If the world still has the model that this names, it becomes another instance of that.
    Instance instance;

    /// With its origin under its middle, so that it stands where it is placed and turns on the spot.
    [[nodiscard]] static HeldModel standing(ModelSet model, std::string name);
    /// Nothing if no object is chosen.
    [[nodiscard]] static std::optional<HeldModel> copy_of(const Objects& objects);
};

/// From `press` to `release` is one step of undo. Failures throw.
class ObjectTool {
public:
    explicit ObjectTool(const ToolOptions& options) : options_(options) {}

    void hold(HeldModel model) { held_ = std::move(model); }
    void press(Objects& objects, const Pointer& pointer);
    void drag(Objects& objects, const Pointer& pointer, bool ends = false);
    /// Also drops the model that is held.
    void cancel();
    [[nodiscard]] bool active() const { return drag_.has_value(); }
    [[nodiscard]] bool holds() const { return held_.has_value(); }

    /// Turns the model that is held, or else the chosen objects, by one step about the vertical.
    void turn(Objects& objects);
    /// `map_for` is given the box around the chosen objects, in the space of their parent, and returns a map
    /// of that.
    static void transform(Objects& objects, const std::function<Placement(const Box&)>& map_for);

    void preview(const Objects& objects, const Viewport& view, const std::optional<Pointer>& pointer,
                 Overlay& overlay) const;

private:
    struct Drag {
        GizmoSpace space;
        std::optional<GizmoDrag>
            handle;  ///< Without one, the objects slide in the level plane through `point`.
        glm::dvec3 point{0};
        Placement done{};
    };

    [[nodiscard]] std::optional<Pose> held_pose(const Objects& objects, const Pointer& pointer) const;

    const ToolOptions& options_;
    std::optional<HeldModel> held_;
    std::optional<Drag> drag_;
};

}  // namespace karst::app::sandbox
