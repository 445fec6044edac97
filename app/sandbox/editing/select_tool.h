// The tools that select voxels, reshape and copy them, and paste them.
#pragma once

#include "sandbox/editing/gizmo.h"
#include "sandbox/editing/tool_options.h"

namespace karst::app::sandbox {

/// Voxels that were copied. They keep their palette, so they can go into any other.
struct Clipboard {
    Clip clip;
    std::shared_ptr<const ModelSet> model;  ///< Of the clip's voxels.
};

/// The selection is in the space of the target that it was made in. Failures throw.
class SelectTool {
public:
    explicit SelectTool(const ToolOptions& options) : options_(options) {}

    void press(const Target& target, const Pointer& pointer);
    void drag(const Target& target, const Pointer& pointer);
    void release(const Target& target, const Pointer& pointer);
    void cancel();
    [[nodiscard]] bool active() const { return corners_ || handle_; }

    /// Around the selection, or nothing if there is none.
    [[nodiscard]] const std::optional<Box>& box() const { return box_; }
    /// Whether all of that box is selected, its air too.
    [[nodiscard]] bool is_whole_box() const { return box_ && !mask_; }
    void select(const std::optional<Box>& box);
    /// With `adds` or `removes`, it changes the present selection.
    void select(const Target& target, Volume voxels, bool adds = false, bool removes = false);

    /// After an undo or a redo: goes back to where it was at that step, if it has been moved since.
    void follow_history(const Document& document);

    // These need a selection.

    /// The selected voxels, where they are.
    [[nodiscard]] Volume voxels(const Target& target) const;
    /// It is cut to what is in it, so that it stands on the ground when it is pasted.
    [[nodiscard]] Clipboard copy(const Target& target) const;
    /// Air erases.
    void fill(const Target& target, MaterialId id) const;
    /// `map_for` is given the tight box, and returns a map of the target's space that keeps to the grid.
    void transform(const Target& target, const std::function<Placement(const Box&)>& map_for);

    void paste(const Target& target, const Clipboard& clipboard, const Pointer& pointer) const;

    /// The selection shows with any tool.
    void preview_selection(const Target& target, Overlay& overlay);
    void preview(const Target& target, const Viewport& view, const std::optional<Pointer>& pointer,
                 Overlay& overlay);
    void preview_paste(const Target& target, const Clipboard& clipboard, const Pointer& pointer,
                       Overlay& overlay) const;

private:
    [[nodiscard]] Box needed_box() const;
    [[nodiscard]] Box dragged_box(const Target& target, const Aim& first, const Aim& last) const;
    [[nodiscard]] std::optional<Box> paste_box(const Target& target, const Clipboard& clipboard,
                                               const Pointer& pointer) const;
    /// The selected voxels as a model. Null if there are none, or the box is too large to show them.
    [[nodiscard]] const std::shared_ptr<const ModelSet>& shown(const Target& target);
    [[nodiscard]] std::optional<GizmoSpace> gizmo_space(const Target& target);

    const ToolOptions& options_;
    std::optional<Box> box_;
    std::optional<Volume> mask_;
    std::map<std::size_t, std::pair<std::optional<Box>, std::optional<Volume>>>
        by_step_;  // By the steps to undo.
    /// What the selection has been put over, which comes back when it moves on. It holds for one revision and
    /// frame.
    std::optional<std::pair<std::pair<std::uint64_t, int>, Volume>> covered_;
    std::optional<std::pair<Aim, Aim>> corners_;  // Of the box that is being dragged.
    std::optional<GizmoDrag> handle_;
    std::optional<std::pair<std::uint64_t, int>> shown_for_;  // A revision and a frame.
    std::shared_ptr<const ModelSet> shown_;
    Box shown_bounds_;
};

}  // namespace karst::app::sandbox
