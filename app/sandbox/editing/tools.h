// The tools that sculpt, draw, select and paste voxels, and their options.
#pragma once

#include "sandbox/editing/document.h"
#include "sandbox/view/viewport.h"

namespace karst::app::sandbox {

enum class Tool : std::uint8_t {
    add,
    carve,
    paint,
    replace,
    smooth,
    flatten,
    raise,
    lower,
    pencil,
    line,
    box,
    fill,
    eraser,
    select,
    paste,
    pick,
    model,
};

struct ToolInfo {
    const char* name;
    const char* key;  ///< SDL's name for it.
    const char* help;
};
[[nodiscard]] const ToolInfo& info_of(Tool tool);

enum class BrushShape : std::uint8_t { sphere, cube, cylinder };

inline constexpr int largest_brush = 128, largest_pen = 32;

struct ToolOptions {
    Tool tool = Tool::add;
    MaterialId material = 1;
    BrushShape shape = BrushShape::sphere;
    int brush_size = 8, pen_size = 1;  ///< Widths, in voxels.
    float strength = 1, softness = 0.5f;

    /// Drawing falls on this plane where it misses the voxels, or always.
    int plane_axis = 1, plane_level = 0;
    bool only_on_plane = false;
    std::array<bool, 3> mirror{};
    glm::ivec3 mirror_at{0};

    PasteOptions paste{};

    [[nodiscard]] bool sculpts() const { return tool <= Tool::lower; }
    [[nodiscard]] bool draws() const { return tool >= Tool::pencil && tool <= Tool::eraser; }
};

/// What the pointer is on.
struct Aim {
    glm::dvec3 point;
    VoxelPos voxel, front;  ///< The one that was hit, and the one before it. On the plane they are the same.
    glm::ivec3 normal;
    MaterialId material;  ///< Air on the plane.
};

/// The tools that act on voxels. From `press` to `release` is one step of undo. Failures throw.
class Tools {
public:
    void press(Document& document, const Ray& ray);
    void drag(Document& document, const Ray& ray);
    /// Once a frame: commits what the pointer has done, and lets a brush that is held go on working.
    void tick(Document& document, const Ray& ray, double seconds);
    void release(Document& document, const Ray& ray);
    /// Drops what is not yet committed.
    void cancel() { stroke_.reset(); }
    [[nodiscard]] bool active() const { return stroke_.has_value(); }

    /// Nothing where a placed model is in the way, since these tools cannot change one.
    [[nodiscard]] std::optional<Aim> aim(const Snapshot& voxels, const MaterialTable& materials,
                                         const Ray& ray) const;
    [[nodiscard]] std::optional<Aim> aim_past_models(const Snapshot& voxels, const MaterialTable& materials,
                                                     const Ray& ray) const;
    void pick(const Document& document, const Ray& ray);
    void preview(const Document& document, const std::optional<Ray>& ray, Outline& outline) const;

    // These need a selection.
    void copy(Document& document);
    void fill_selection(Document& document, MaterialId id) const;

    ToolOptions options;
    std::optional<Box> selection;
    std::optional<Clip> clip;

private:
    struct Stroke {
        /// The world as it was when the stroke began. Aiming at what the stroke has added would grow it
        /// towards the eye.
        Snapshot voxels;
        Aim first, last;
        std::vector<glm::dvec3> dabs{};  ///< Not yet committed.
        double held = 0;
        std::uint32_t count = 0;
        bool lifted =
            false;  ///< Whether the pointer is on a model or the sky, where the stroke leaves a gap.
    };

    void preview_guides(const Snapshot& voxels, Outline& outline) const;
    [[nodiscard]] int size() const { return options.sculpts() ? options.brush_size : options.pen_size; }
    /// The middle of the brush or the pen.
    [[nodiscard]] glm::dvec3 spot(const Aim& aim) const;
    [[nodiscard]] Box box_at(glm::dvec3 spot) const;
    [[nodiscard]] Box dragged_box(const Aim& first, const Aim& last) const;
    [[nodiscard]] Box paste_box(const Aim& aim) const;
    /// The point or the box, and its mirror images.
    [[nodiscard]] std::vector<glm::dvec3> images_of(glm::dvec3 point) const;
    [[nodiscard]] std::vector<Box> images_of(const Box& box) const;
    [[nodiscard]] std::vector<glm::dvec3> spots_between(const Aim& from, const Aim& to) const;
    void dab(Edit& edit, glm::dvec3 spot, Stroke& stroke) const;
    void flood(Edit& edit, const Aim& aim) const;
    void preview_brush(glm::dvec3 spot, Outline& outline) const;

    std::optional<Stroke> stroke_;
};

}  // namespace karst::app::sandbox
