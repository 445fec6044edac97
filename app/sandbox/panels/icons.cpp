// An icon is a list of figures on a grid of 16 by 16, with y downwards. Each is a letter and its numbers: a
// line (l), a polygon (p) or a filled convex one (f) through points, or a circle (c) or a disc (d) by its
// middle and radius.
#include "sandbox/panels/icons.h"

#include <sstream>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

/// In the order of `Icon`.
constexpr std::array icon_figures{
    // Attach.
    "f 1.5 7 9 7 9 14.5 1.5 14.5;l 12 1 12 7;l 9 4 15 4",
    // Erase.
    "p 1.5 10 9 2.5 14.5 8 8.5 14 5.5 14;f 5 6.5 9 2.5 14.5 8 10.5 12;l 8.5 14 15 14",
    // Paint.
    "f 13.5 1 15 2.5 9 10 6.5 7.5;f 5.5 8.8 7.8 11 6.5 14 1 15 3 10.5",
    // Voxel.
    "f 8 4 12 6 8 8 4 6;p 8 4 12 6 12 10.5 8 12.5 4 10.5 4 6;l 8 8 8 12.5",
    // Line.
    "f 1 11 5 11 5 15 1 15;f 6 6 10 6 10 10 6 10;f 11 1 15 1 15 5 11 5",
    // Box.
    "p 8 1.5 14 4.5 14 11.5 8 14.5 2 11.5 2 4.5;l 2 4.5 8 7.5 14 4.5;l 8 7.5 8 14.5",
    // Face.
    "f 8 8.5 15 11.5 8 14.5 1 11.5;l 8 7 8 1.5;l 5 4.5 8 1.5 11 4.5",
    // Fill.
    "p 7 2.5 12.5 8 7 13.5 1.5 8;f 1.5 8 12.5 8 7 13.5;d 13.8 12.5 1.6;l 7 2.5 5 0.5",
    // Brush.
    "c 8 8 6.3;d 6 6 1.6",
    // Hill.
    "l 0.5 13.5 3.5 12.5 6 7.5 8 6.5 10 7.5 12.5 12.5 15.5 13.5;l 5.5 3.5 8 1 10.5 3.5",
    // Smooth.
    "l 1 6 3.5 2.5 6 6 8.5 2.5 11 6 13.5 2.5 15 4.5;l 1 12.5 3.5 10.7 6 10.7 10 13 12.5 13 15 11.2",
    // Flatten.
    "f 1 11.5 15 11.5 15 14 1 14;l 8 1.5 8 9;l 5 6 8 9 11 6",
    // Select.
    "l 2 5.5 2 2 5.5 2;l 10.5 2 14 2 14 5.5;l 14 10.5 14 14 10.5 14;l 5.5 14 2 14 2 10.5;f 6 6 10 6 10 10 6 "
    "10",
    // Move.
    "l 8 3 8 13;l 3 8 13 8;f 8 0.3 10.7 3.7 5.3 3.7;f 8 15.7 5.3 12.3 10.7 12.3;f 0.3 8 3.7 5.3 3.7 10.7;f "
    "15.7 8 12.3 10.7 12.3 5.3",
    // Paste.
    "p 3 3 13 3 13 14.5 3 14.5;f 5.5 1 10.5 1 10.5 5 5.5 5;l 5.5 8 10.5 8;l 5.5 11 10.5 11",
    // Pick.
    "l 9 5 2.5 11.5 1.5 14.5 4.5 13.5 11 7;f 8 4 12.5 0.8 15.2 3.5 12 8",
    // Objects.
    "f 1.5 1.5 11 1.5 11 4.5 1.5 4.5;l 3.5 4.5 3.5 13 7 13;l 3.5 8 7 8;f 7 6.5 14.5 6.5 14.5 9.5 7 9.5;f 7 "
    "11.5 14.5 11.5 14.5 14.5 7 14.5",
    // Color.
    "c 8 5 3.8;c 4.6 10.8 3.8;d 11.4 10.8 4.2",
    // Camera.
    "p 1 4.5 4.5 4.5 6 2.5 10 2.5 11.5 4.5 15 4.5 15 13.5 1 13.5;c 8 8.8 2.7",
    // Sprite.
    "f 6 1 10 1 10 5 6 5;f 2 6 14 6 14 8.5 2 8.5;f 5 8.5 11 8.5 11 11 5 11;f 5 11 7.3 11 7.3 15 5 15;f 8.7 "
    "11 11 11 11 15 8.7 15",
    // Sliders.
    "l 1.5 3.5 14.5 3.5;l 1.5 8 14.5 8;l 1.5 12.5 14.5 12.5;d 5 3.5 2;d 11 8 2;d 6.5 12.5 2",
    // Players.
    "d 5.5 5 2.7;f 1 14 2.5 9.5 8.5 9.5 10 14;c 11.8 5 2;l 11 9.7 13.7 9.7 15 13.5",
    // Sun.
    "d 8 8 3.2;l 8 0.7 8 3;l 8 13 8 15.3;l 0.7 8 3 8;l 13 8 15.3 8;l 2.8 2.8 4.4 4.4;l 11.6 11.6 13.2 13.2;l "
    "2.8 13.2 4.4 11.6;l 11.6 4.4 13.2 2.8",
    // Eye.
    "p 1 8 4.5 4.5 8 3.5 11.5 4.5 15 8 11.5 11.5 8 12.5 4.5 11.5;d 8 8 2.4",
    // Hidden.
    "l 1 7 4.5 10 8 11 11.5 10 15 7;l 4.5 10 3 13;l 8 11 8 14;l 11.5 10 13 13",
    // Locked.
    "f 3 7 13 7 13 14.5 3 14.5;l 5 7 5 4 6.5 2 9.5 2 11 4 11 7",
    // Unlocked.
    "p 3.5 7.5 12.5 7.5 12.5 14 3.5 14;l 5 7 5 4 6.5 2 9.5 2 11 4",
    // Group.
    "p 1.5 3 6.5 3 8 5 14.5 5 14.5 13 1.5 13",
    // Instance.
    "p 1.5 5 9.5 5 9.5 14 1.5 14;p 6.5 2 14.5 2 14.5 11 6.5 11",
    // Terrain.
    "f 0.5 13.5 6 3 11.5 13.5;f 8 13.5 11.5 7 15.5 13.5",
    // Closed.
    "f 5.5 3.5 11.5 8 5.5 12.5",
    // Open.
    "f 3.5 5.5 12.5 5.5 8 11.5",
    // Add.
    "l 8 2.5 8 13.5;l 2.5 8 13.5 8",
    // Duplicate.
    "l 5.5 4 5.5 2 14 2 14 10.5 12 10.5;f 1.5 5.5 10.5 5.5 10.5 14.5 1.5 14.5",
    // Remove.
    "l 2 4 14 4;l 6 4 6 1.8 10 1.8 10 4;l 3.7 4 4.6 14 11.4 14 12.3 4;l 8 6.5 8 11.5",
    // Ramp.
    "f 1 13 15 3 15 13",
    // Filter.
    "f 1.5 2.5 14.5 2.5 9.5 8.5 6.5 8.5;f 6.5 8.5 9.5 8.5 9.5 14.5 6.5 12.5",
    // Load.
    "l 2 10 2 14 14 14 14 10;l 8 11 8 2;l 4.5 5.5 8 2 11.5 5.5",
    // Save.
    "l 2 10 2 14 14 14 14 10;l 8 1.5 8 10.5;l 4.5 7 8 10.5 11.5 7",
    // Play.
    "f 4 2.5 13.5 8 4 13.5",
    // Pause.
    "f 3.5 2.5 6.5 2.5 6.5 13.5 3.5 13.5;f 9.5 2.5 12.5 2.5 12.5 13.5 9.5 13.5",
    // Key.
    "f 8 2 14 8 8 14 2 8",
    // Onion.
    "c 4.8 8 4;c 11.2 8 4;d 8 8 3.8",
};
static_assert(icon_figures.size() == static_cast<std::size_t>(Icon::onion) + 1);

struct IconFigure {
    char kind = 'l';
    std::vector<float> numbers{};
};

const std::vector<IconFigure>& figures_of(Icon icon) {
    static std::array<std::vector<IconFigure>, icon_figures.size()> parsed;
    std::vector<IconFigure>& figures = parsed[static_cast<std::size_t>(icon)];
    if (!figures.empty()) return figures;
    std::istringstream all(icon_figures[static_cast<std::size_t>(icon)]);
    for (std::string text; std::getline(all, text, ';');) {
        std::istringstream words(text.substr(1));
        figures.push_back({text[0], {std::istream_iterator<float>(words), std::istream_iterator<float>()}});
    }
    return figures;
}

}  // namespace

void draw_icon(Icon icon, ImVec2 middle, float size, ImU32 color) {
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const float step = size / 16;
    const ImVec2 corner(std::round(middle.x - size / 2), std::round(middle.y - size / 2));
    for (const auto& [kind, numbers] : figures_of(icon)) {
        for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
            const ImVec2 point(corner.x + numbers[i] * step, corner.y + numbers[i + 1] * step);
            if (kind == 'c' || kind == 'd') {
                canvas.PathArcTo(point, numbers[2] * step, 0, 6, 20);
            } else {
                canvas.PathLineTo(point);
            }
        }
        if (kind == 'f' || kind == 'd') {
            canvas.PathFillConvex(color);
        } else {
            canvas.PathStroke(color, kind == 'l' ? ImDrawFlags_None : ImDrawFlags_Closed, 1.4f * step);
        }
    }
}

bool icon_button(Icon icon, const std::string& tip, bool is_on, float width) {
    const float height = ImGui::GetFrameHeight() + (width > 0 ? em(0.3f) : 0);
    ImGui::PushID(tip.c_str());
    ImGui::PushStyleColor(ImGuiCol_Button,
                          ImGui::GetStyleColorVec4(is_on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          ImGui::GetStyleColorVec4(is_on ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    const bool pressed = ImGui::Button("##icon", {width > 0 ? width : height, height});
    ImGui::PopStyleColor(2);
    ImGui::PopID();
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    draw_icon(icon, {(low.x + high.x) / 2, (low.y + high.y) / 2}, em(width > 0 ? 1.15f : 1),
              ImGui::GetColorU32(ImGuiCol_Text));
    tooltip(tip);
    return pressed;
}

}  // namespace karst::app::sandbox
