// Draws the tools' lines and handles over the picture.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

constexpr std::array<ImU32, 3> axis_inks{IM_COL32(240, 84, 84, 255), IM_COL32(120, 208, 80, 255),
                                         IM_COL32(84, 148, 255, 255)};

ImVec2 to_imgui(glm::vec2 point) {
    return {point.x, point.y};
}

/// A dark edge under each line shows it against snow and sky.
void draw_lines(ImDrawList& canvas, const Overlay& overlay, const Viewport& view) {
    constexpr std::array<ImU32, 6> inks{IM_COL32(255, 255, 255, 230), IM_COL32(255, 120, 100, 240),
                                        IM_COL32(255, 214, 90, 240),  IM_COL32(255, 255, 255, 70),
                                        IM_COL32(120, 220, 255, 130), IM_COL32(20, 24, 30, 60)};
    for (const bool edge : {true, false}) {
        for (const Overlay::Line& line : overlay.lines) {
            const auto ends = view.project(line.from, line.to);
            if (!ends || (edge && line.pen >= Overlay::Pen::object)) continue;
            canvas.AddLine(to_imgui((*ends)[0]), to_imgui((*ends)[1]),
                           edge ? IM_COL32(0, 0, 0, 70) : inks[static_cast<int>(line.pen)],
                           em(edge ? 0.22f : 0.085f));
        }
    }
}

/// `grow` widens it, for its dark edge.
void draw_handle(ImDrawList& canvas, const Handle& handle, ImU32 ink, float grow) {
    for (const glm::vec2 point : handle.points) canvas.PathLineTo(to_imgui(point));
    canvas.PathStroke(ink, ImDrawFlags_None,
                      em(handle.kind == Handle::Kind::turn ? 0.24f : 0.18f) + 2 * grow);
    const glm::vec2 knob = handle.points.back();
    const float radius = em(0.36f) + grow;
    const auto triangle = [&](glm::vec2 base, glm::vec2 way, float length) {
        const glm::vec2 across(-way.y, way.x);
        canvas.AddTriangleFilled(to_imgui(base - across * radius), to_imgui(base + way * length),
                                 to_imgui(base + across * radius), ink);
    };
    if (handle.kind == Handle::Kind::move) {
        const glm::vec2 way = glm::normalize(knob - handle.points[0] + 1e-4f);
        triangle(knob - way * radius, way, 2.4f * radius);
    } else if (handle.kind == Handle::Kind::scale) {
        canvas.AddRectFilled(to_imgui(knob - 0.85f * radius), to_imgui(knob + 0.85f * radius), ink);
    } else if (handle.kind == Handle::Kind::mirror) {
        for (const float side : {-1.0f, 1.0f})
            triangle(knob + glm::vec2(side * (1.5f - grow), 0), {side, 0}, 1.2f * radius);
    }
}

}  // namespace

void draw_compass(const Viewport& view) {
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    const Camera::Axes axes = view.camera.axes();
    const glm::vec2 middle(em(tool_panel_width + 3.2f), view.size.y - em(5.2f));
    for (int axis = 0; axis < 3; ++axis) {
        const glm::vec2 way(axes.right[axis], -axes.up[axis]);
        if (glm::length(way) < 0.1f) continue;
        canvas.AddLine(to_imgui(middle), to_imgui(middle + way * em(1.5f)), axis_inks[axis], em(0.13f));
        canvas.AddText(to_imgui(glm::round(middle + way * em(1.5f) + glm::normalize(way) * em(0.6f) -
                                           glm::vec2(em(0.3f), em(0.5f)))),
                       axis_inks[axis], std::array{"X", "Y", "Z"}[axis]);
    }
}

void draw_overlay(const Overlay& overlay, const Viewport& view) {
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    draw_lines(canvas, overlay, view);
    for (const Handle& handle : overlay.handles) draw_handle(canvas, handle, IM_COL32(0, 0, 0, 150), 1.2f);
    for (const Handle& handle : overlay.handles)
        draw_handle(canvas, handle, handle.is_hot ? IM_COL32_WHITE : axis_inks[handle.axis], 0);
}

}  // namespace karst::app::sandbox
