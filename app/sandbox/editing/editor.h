// All the tools, and the choice of objects that they work on.
#pragma once

#include "sandbox/editing/draw_tool.h"
#include "sandbox/editing/object_tool.h"
#include "sandbox/editing/select_tool.h"

namespace karst::app::sandbox {

/// What was last copied: voxels, or objects. It outlasts a document.
struct Copied {
    std::optional<Clipboard> voxels;
    std::optional<HeldModel> objects;
};

/// Hands the pointer to the chosen tool. Its arguments must outlive it. Failures throw.
class Editor {
public:
    Editor(Document& document, ToolOptions& options, Copied& copied)
        : objects(document),
          selection(options),
          object_tool(options),
          document_(document),
          options_(options),
          copied_(copied),
          drawing_(options) {}

    /// Catches up with what has changed since the last call: another player's work, an undo, or the choice of
    /// objects. Call it before each use.
    void follow();

    /// With `chooses`, the click only chooses the object under the pointer.
    void press(const Pointer& pointer, bool chooses);
    void drag(const Pointer& pointer);
    /// Once a frame while the button is down.
    void tick(const Pointer& pointer, double seconds);
    void release(const Pointer& pointer);
    /// Drops what is not yet committed.
    void cancel();
    /// Cancels, or else deselects voxels, or else objects.
    void escape();
    [[nodiscard]] bool active() const {
        return drawing_.active() || selection.active() || object_tool.active();
    }

    void choose(const ToolChoice& choice);
    void choose(Tool tool) { choose({"", "", tool}); }
    void hold(HeldModel model);
    /// Puts the mirrors through the middle of the object.
    void center_mirrors();
    /// One that is switched on starts at the middle of the object.
    void switch_mirror(int axis);
    /// The chosen object, ready to be edited. An asset that has no objects gets one.
    [[nodiscard]] Target target_to_edit();

    /// Whether commands such as copy and turn are meant for objects, and not for voxels.
    [[nodiscard]] bool handles_objects() const {
        return options_.tool == Tool::object || (!selection.box() && !objects.chosen().empty());
    }
    /// Applies a map to the selection, or else to the chosen objects.
    void transform(const std::function<Placement(const Box&)>& map_for);
    /// It keeps standing on the same spot.
    void scale_selection(double factor);

    [[nodiscard]] Overlay preview(const Viewport& view, const std::optional<Pointer>& pointer);

    Objects objects;
    SelectTool selection;
    ObjectTool object_tool;

private:
    /// What a click would work on. Where a group or nothing is chosen, it is the object under the pointer.
    [[nodiscard]] ObjectRef wanted_object(const Pointer& pointer) const;
    void pick(const Pointer& pointer);
    void outline_objects(Overlay& overlay) const;

    Document& document_;
    ToolOptions& options_;
    Copied& copied_;
    DrawTool drawing_;
    std::optional<std::pair<ObjectRef, std::optional<std::uint32_t>>>
        followed_;  // The target and its volume.
};

}  // namespace karst::app::sandbox
