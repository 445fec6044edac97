// The tool that attaches, erases and paints voxels, in any of its shapes.
#pragma once

#include "sandbox/editing/gizmo.h"
#include "sandbox/editing/tool_options.h"

namespace karst::app::sandbox {

/// From `press` to `release` is one step of undo. Failures throw.
class DrawTool {
public:
    explicit DrawTool(const ToolOptions& options) : options_(options) {}

    void press(const Target& target, const Pointer& pointer);
    void drag(const Target& target, const Pointer& pointer);
    /// Once a frame: commits what the pointer has done, and lets a brush that is held go on working.
    void tick(const Target& target, const Pointer& pointer, double seconds);
    void release(const Target& target, const Pointer& pointer);
    /// Drops what is not yet committed.
    void cancel();
    [[nodiscard]] bool active() const { return stroke_ || raising_; }

    void preview(const Target& target, const std::optional<Pointer>& pointer, Overlay& overlay);

private:
    struct Stroke {
        /// The world as it was when the stroke began. Aiming at what the stroke has added would grow it
        /// towards the eye.
        Snapshot voxels;
        Mode mode;
        Aim first, last;
        glm::dvec2 start;                ///< On the screen.
        std::vector<glm::dvec3> dabs{};  ///< Not yet committed.
        double held = 0;
        std::uint32_t count = 0;
        bool lifted =
            false;  ///< Whether the pointer is on something else or the sky, where the stroke leaves a gap.
        Volume face{};
        int layers = 1;  ///< By which the face moves out, or in.
    };
    /// The last box, which has an arrow for its height until anything else changes.
    struct DrawnBox {
        GizmoSpace space;
        Mode mode;
        MaterialId first_material;
        std::uint64_t revision;
    };
    /// The phantom of a face, and what it was made for.
    struct FacePreview {
        std::tuple<std::uint64_t, ObjectRef, Face, int, Mode, MaterialId, std::array<bool, 3>, glm::dvec3,
                   bool, bool>
            key;
        Volume face;
        Phantom phantom;
    };

    [[nodiscard]] Mode mode_for(const Pointer& pointer) const;
    [[nodiscard]] std::optional<Aim> usable_aim(const Target& target, const Snapshot& voxels,
                                                const Pointer& pointer, Mode mode) const;
    /// The middle of the brush or the pen.
    [[nodiscard]] glm::dvec3 spot(const Aim& aim, Mode mode) const;
    [[nodiscard]] Box box_at(glm::dvec3 spot) const;
    [[nodiscard]] Box dragged_box(const Aim& first, const Aim& last, Mode mode) const;
    [[nodiscard]] std::vector<glm::dvec3> spots_between(const Aim& from, const Aim& to, Mode mode) const;
    [[nodiscard]] Volume face_at(const Target& target, const Aim& aim) const;
    /// The voxels that a face's stroke changes, with their mirror images.
    [[nodiscard]] ModelSet face_voxels(const Target& target, const Volume& face, Face side, int layers,
                                       Mode mode) const;
    [[nodiscard]] std::optional<GizmoSpace> arrow_space(const Target& target) const;

    void apply(const Target& target, VoxelEdit& edit, const field::Shape& shape, Mode mode, MaterialId first,
               Brush brush = {}) const;
    void dab(const Target& target, VoxelEdit& edit, glm::dvec3 spot, Stroke& stroke) const;
    void fill(const Target& target, const Aim& aim, Mode mode) const;
    void fill_box(const Target& target, const Box& box, Mode mode, MaterialId first);

    void preview_brush(glm::dvec3 spot, Mode mode, Overlay& overlay) const;
    void preview_face(const Target& target, const Aim& aim, Mode mode, Overlay& overlay);
    void preview_shape(const Target& target, const Aim& aim, Mode mode, Overlay& overlay);
    void preview_mirrors(const Target& target, Overlay& overlay) const;

    const ToolOptions& options_;
    std::optional<Stroke> stroke_;
    std::optional<DrawnBox> box_;
    std::optional<GizmoDrag> raising_;
    std::optional<FacePreview> face_preview_;
};

/// The identity, and a map for each image that the mirrors make.
[[nodiscard]] std::vector<Placement> mirror_images(const ToolOptions& options);
[[nodiscard]] Box mapped(const Box& box, const Placement& map);

}  // namespace karst::app::sandbox
