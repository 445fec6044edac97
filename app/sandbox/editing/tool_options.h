// The choice of tool, its options, and the keys that choose one.
#pragma once

#include <span>

#include "karst/brush/selection.h"
#include "sandbox/editing/aim.h"

namespace karst::app::sandbox {

enum class Tool : std::uint8_t { draw, select, object, paste, pick };
/// What drawing does to the voxels of its shape.
enum class Mode : std::uint8_t { attach, erase, paint };
enum class ToolShape : std::uint8_t { voxel, line, box, face, fill, brush, hill, smooth, flatten };
enum class BrushShape : std::uint8_t { sphere, cube, cylinder };
enum class SelectBy : std::uint8_t { box, color, connection };

inline constexpr int largest_brush = 128, largest_pen = 32;

struct ToolOptions {
    Tool tool = Tool::draw;
    Mode mode = Mode::attach;
    ToolShape shape = ToolShape::voxel;
    MaterialId material = 1;
    bool keeps_mode =
        false;  ///< Whether the mode was chosen by itself, so that the keys for shapes leave it.

    BrushShape brush = BrushShape::sphere;
    int brush_size = 8, pen_size = 1;  ///< Widths, in voxels.
    float strength = 1, softness = 0.5f;
    bool replaces = false;        ///< Whether paint covers only the material that it starts on.
    bool face_by_color = false;   ///< Whether a face ends where its material does.
    bool extrudes_colors = true;  ///< Whether a face grows in its own materials, and not the chosen one.

    DrawingPlane plane{};
    std::array<bool, 3> mirror{};
    glm::dvec3 mirror_at{0};  ///< In the target's space, in whole and half voxels.

    SelectBy select_by = SelectBy::box;
    bool selects_through = true;  ///< Whether a box reaches through all of an object.
    PasteOptions paste{};

    [[nodiscard]] bool sculpts() const { return tool == Tool::draw && shape >= ToolShape::brush; }
    /// Smoothing and flattening both add and remove.
    [[nodiscard]] bool has_mode() const { return tool == Tool::draw && shape < ToolShape::smooth; }
    [[nodiscard]] int size() const { return sculpts() ? brush_size : pen_size; }
};

/// A button or a key that chooses a tool. What it leaves empty stays as it is.
struct ToolChoice {
    const char* name;
    const char* key;  ///< SDL's name for it.
    Tool tool = Tool::draw;
    std::optional<Mode> mode{};
    std::optional<ToolShape> shape{};
    bool replaces = false;
    bool suggests_mode = false;  ///< Whether its mode gives way to one that was chosen by itself.

    void apply_to(ToolOptions& options) const;
};

/// The keys, in the order of the help.
[[nodiscard]] std::span<const ToolChoice> tool_keys();
/// A sentence on how to use the chosen tool.
[[nodiscard]] const char* help_for(const ToolOptions& options);

}  // namespace karst::app::sandbox
