// What the tools show over the picture: lines, handles, and voxels that are no part of the document.
#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "karst/voxel/model.h"

namespace karst::app::sandbox {

/// Voxels that are seen through. The model is shared, so that a view can keep its trees from frame to frame.
struct Phantom {
    std::shared_ptr<const ModelSet> model;
    Placement placement{};
    float opacity = 0.6f;
    /// As `Ghost::tint`. One with none is about to become real, and the lit view shows it too.
    glm::vec4 tint{0};

    friend bool operator==(const Phantom&, const Phantom&) = default;
};

inline constexpr glm::vec4 selection_tint{1, 0.68f, 0.1f, 1}, removal_tint{1, 0.12f, 0.08f, 1};

/// A part of a gizmo, on the screen.
struct Handle {
    enum class Kind : std::uint8_t { move, turn, mirror, scale };
    Kind kind = Kind::move;
    int axis = 0;
    std::vector<glm::vec2> points{};  ///< A line, which ends in its knob if it has one.
    bool is_hot = false;              ///< Under the pointer, or being dragged.
};

struct Overlay {
    enum class Pen : std::uint8_t { tool, removal, selection, object, mirror, faint };
    struct Line {
        glm::dvec3 from, to;
        Pen pen;
    };

    // These take points of `space`.
    void add_line(glm::dvec3 from, glm::dvec3 to, Pen pen) { lines.push_back({space(from), space(to), pen}); }
    void add_box(const Box& box, Pen pen) { add_box(box.min.vec(), box.max.vec(), pen); }
    void add_box(glm::dvec3 low, glm::dvec3 high, Pen pen);
    void add_circle(glm::dvec3 middle, int axis, double radius, Pen pen);
    void add_grid(glm::dvec3 middle, int axis, int reach);

    Placement space;
    std::vector<Line> lines;  ///< In the world.
    std::vector<Phantom> phantoms;
    std::vector<Handle> handles;
    std::string readout;  ///< Where the pointer is, or how far a drag has come.
};

/// The unit vector of an axis. Numbers past 2 start again.
[[nodiscard]] inline glm::dvec3 unit(int axis) {
    return glm::dmat3(1)[axis % 3];
}

}  // namespace karst::app::sandbox
