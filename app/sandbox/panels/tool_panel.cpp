// The left panel: the tool buttons, the options of the chosen tool, and the palette.
#include <fmt/core.h>

#include <glm/common.hpp>

#include "sandbox/files/file_actions.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

constexpr std::array axis_names{"X", "Y", "Z"};

struct ToolButton {
    Icon icon;
    ToolChoice choice;  ///< Its key is only for the tooltip.
};

bool is_chosen(const ToolChoice& choice, const ToolOptions& options) {
    if (choice.tool != options.tool) return false;
    return (!choice.mode || (choice.mode == options.mode && options.has_mode())) &&
           (!choice.shape || choice.shape == options.shape);
}

/// The width of each of so many buttons in a row.
float shared_width(std::size_t count) {
    const auto parts = static_cast<float>(count);
    return std::floor((ImGui::GetContentRegionAvail().x - (parts - 1) * ImGui::GetStyle().ItemSpacing.x) /
                      parts);
}

void tool_row(Workbench& bench, std::initializer_list<ToolButton> buttons, std::size_t across) {
    const float width = shared_width(across);
    for (const auto& [icon, choice] : buttons) {
        ToolOptions tried = bench.tools;
        choice.apply_to(tried);
        if (icon != buttons.begin()->icon) ImGui::SameLine();
        if (icon_button(icon, fmt::format("{} ({})\n{}", choice.name, choice.key, help_for(tried)),
                        is_chosen(choice, bench.tools), width))
            bench.choose(choice);
    }
}

void tool_buttons(Workbench& bench) {
    using S = ToolShape;
    constexpr Tool draw = Tool::draw;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.2f), em(0.2f)});
    tool_row(bench,
             {{Icon::attach, {"Attach", "T", draw, Mode::attach}},
              {Icon::erase, {"Erase", "Y", draw, Mode::erase}},
              {Icon::paint, {"Paint", "U", draw, Mode::paint}}},
             3);
    tool_row(bench,
             {{Icon::voxel, {"Voxel", "B", draw, {}, S::voxel}},
              {Icon::line, {"Line", "L", draw, {}, S::line}},
              {Icon::box, {"Box", "K", draw, {}, S::box}},
              {Icon::face, {"Face", "J", draw, {}, S::face}},
              {Icon::fill, {"Fill", "G", draw, {}, S::fill}}},
             5);
    tool_row(bench,
             {{Icon::brush, {"Brush", "1 to 4", draw, {}, S::brush}},
              {Icon::hill, {"Hill", "7, 8", draw, {}, S::hill}},
              {Icon::smooth, {"Smooth", "5", draw, {}, S::smooth}},
              {Icon::flatten, {"Flatten", "6", draw, {}, S::flatten}}},
             5);
    ImGui::Dummy({0, em(0.1f)});
    tool_row(bench,
             {{Icon::select, {"Select", "C", Tool::select}},
              {Icon::move, {"Objects", "M", Tool::object}},
              {Icon::paste, {"Paste", "V", Tool::paste}},
              {Icon::pick, {"Pick", "I", Tool::pick}}},
             4);
    ImGui::PopStyleVar();
}

/// A row of buttons for X, Y and Z. Returns the axis that was clicked.
std::optional<int> axis_buttons(const char* title, const char* tip, std::array<bool, 3> on = {}) {
    std::optional<int> clicked;
    ImGui::PushID(title);
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(title);
    for (int axis = 0; axis < 3; ++axis) {
        ImGui::SameLine(em(4.4f + 2.08f * static_cast<float>(axis)));
        ImGui::PushStyleColor(ImGuiCol_Button,
                              ImGui::GetStyleColorVec4(on[axis] ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        ImGui::PushStyleColor(
            ImGuiCol_ButtonHovered,
            ImGui::GetStyleColorVec4(on[axis] ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
        if (ImGui::Button(axis_names[axis], {em(1.9f), 0})) clicked = axis;
        ImGui::PopStyleColor(2);
        tooltip(tip);
    }
    ImGui::PopID();
    return clicked;
}

/// A number between two arrows, which change it by `step`. It can be dragged or typed too.
void stepper(const char* id, const char* format, double& value, double step) {
    constexpr double limit = world_limit / 2.0;
    ImGui::PushID(id);
    if (ImGui::ArrowButton("less", ImGuiDir_Left)) value -= step;
    ImGui::SameLine(0, em(0.15f));
    ImGui::SetNextItemWidth(-ImGui::GetFrameHeight() - em(0.15f));
    ImGui::DragScalar("##value", ImGuiDataType_Double, &value, 0.1f, nullptr, nullptr, format);
    if (!ImGui::IsItemActive()) value = std::clamp(std::round(value / step) * step, -limit, limit) + 0.0;
    ImGui::SameLine(0, em(0.15f));
    if (ImGui::ArrowButton("more", ImGuiDir_Right)) value += step;
    ImGui::PopID();
}

void size_slider(int& size, int largest, const char* format = "Size %d") {
    ImGui::SliderInt("##size", &size, 1, largest, format, ImGuiSliderFlags_Logarithmic | clamped);
}

void mirror_options(Workbench& bench) {
    ToolOptions& o = bench.tools;
    if (const std::optional<int> axis = axis_buttons(
            "Mirror", "Draws on both sides of the object's middle (Ctrl+Shift+1, 2, 3)", o.mirror))
        bench.editor->switch_mirror(*axis);
    for (int axis = 0; axis < 3; ++axis) {
        if (o.mirror[axis])
            stepper(axis_names[axis], fmt::format("at {} %.1f", axis_names[axis]).c_str(), o.mirror_at[axis],
                    0.5);
    }
}

void plane_options(DrawingPlane& plane) {
    std::array<bool, 3> on{};
    on[plane.axis] = true;
    plane.axis =
        axis_buttons("Grid", "The axis that the grid faces. Drawing falls on it where there are no voxels.",
                     on)
            .value_or(plane.axis);
    double level = plane.level;
    stepper("level", "level %.0f", level, 1);
    plane.level = static_cast<int>(std::clamp(level, -1e9, 1e9));
    ImGui::Checkbox("Only on the grid", &plane.only);
}

void drawing_options(Workbench& bench) {
    ToolOptions& o = bench.tools;
    mirror_options(bench);
    if (o.sculpts()) {
        combo("##brush", o.brush, std::array{"Sphere", "Cube", "Cylinder"});
        size_slider(o.brush_size, largest_brush);
        ImGui::SliderFloat("##strength", &o.strength, 0.05f, 1, "Strength %.2f", clamped);
        if (o.shape != ToolShape::brush)
            ImGui::SliderFloat("##softness", &o.softness, 0, 1, "Softness %.2f", clamped);
    } else if (o.shape == ToolShape::face) {
        ImGui::Checkbox("One colour's face", &o.face_by_color);
        if (o.mode == Mode::attach) ImGui::Checkbox("Keep its colours", &o.extrudes_colors);
    } else {
        if (o.shape != ToolShape::fill) size_slider(o.pen_size, largest_pen);
        plane_options(o.plane);
    }
    if (o.has_mode() && o.mode == Mode::paint && o.shape != ToolShape::fill) {
        ImGui::Checkbox("Over one colour", &o.replaces);
        tooltip("Paints only the colour that the stroke starts on");
    }
}

void transform_buttons(Workbench& bench) {
    if (const std::optional<int> axis = axis_buttons("Turn", "By a quarter. R turns about Y."))
        bench.deferred.emplace_back([&bench, a = *axis] {
            bench.editor->transform([a](const Box& box) { return turn_about_middle(box, a, 90); });
        });
    if (const std::optional<int> axis = axis_buttons("Flip", "Mirrors it where it stands (Ctrl+1, 2, 3)"))
        bench.deferred.emplace_back([&bench, a = *axis] {
            bench.editor->transform([a](const Box& box) { return mirror_about_middle(box, a); });
        });
}

void selection_options(Workbench& bench) {
    ToolOptions& o = bench.tools;
    SelectTool& selection = bench.editor->selection;
    for (const auto& [name, by] : {std::pair("Box", SelectBy::box),
                                   {"Colour", SelectBy::color},
                                   {"Connection", SelectBy::connection}}) {
        if (by == SelectBy::color) ImGui::SameLine();
        if (ImGui::RadioButton(name, o.select_by == by)) o.select_by = by;
    }
    if (o.select_by == SelectBy::box && bench.editor->objects.target().is_terrain()) {
        size_slider(o.brush_size, largest_brush, "Up and down %d");
    } else if (o.select_by == SelectBy::box) {
        ImGui::Checkbox("Right through", &o.selects_through);
    }
    const std::optional<Box> box = selection.box();
    if (!box) return;
    transform_buttons(bench);
    const float half = shared_width(2);
    for (const auto& [name, factor] : {std::pair("Halve", 0.5), {"Double", 2.0}}) {
        if (factor > 1) ImGui::SameLine();
        if (ImGui::Button(name, {half, 0}))
            bench.deferred.emplace_back([&bench, f = factor] { bench.editor->scale_selection(f); });
    }
    if (!selection.is_whole_box()) return;
    constexpr int limit = world_limit / 2 - 1;  // The most that ImGui's ranges allow.
    glm::ivec3 low = box->min.vec();
    glm::ivec3 size(box->size());
    const bool moved = ImGui::DragInt3("##from", &low.x, 0.2f, -limit, limit, "%d", clamped);
    tooltip("The lowest corner of the selection's box");
    if (ImGui::DragInt3("##extent", &size.x, 0.2f, 1, 4096, "%d", clamped) || moved)
        selection.select(Box{VoxelPos::from(low), VoxelPos::from(low + size)});
    tooltip("Its size");
}

void object_options(Workbench& bench) {
    Objects& objects = bench.editor->objects;
    if (ImGui::Button("Place a file...", {-FLT_MIN, 0})) bench.attempt([&] { ask_for_model(bench); });
    if (objects.chosen().empty()) {
        paragraph(help_for(bench.tools), true);
        return;
    }
    transform_buttons(bench);
    const FrameRange frames = Timeline::frames(objects);
    if (objects.active().node == InstanceId() || frames.first == frames.last) return;
    if (find_object(*bench.document, objects.active())->poses.empty()) {
        paragraph("It moves in all frames. To animate it, first key its pose with Ctrl+K.", true);
    } else if (bool all = objects.keying == Keying::all_frames; ImGui::Checkbox("In all frames", &all)) {
        objects.keying = all ? Keying::all_frames : Keying::this_frame;
    }
}

void paste_options(PasteOptions& paste) {
    combo("##turn", paste.quarter_turns,
          std::array{"Not turned", "Turned 90\u00B0", "Turned 180\u00B0", "Turned 270\u00B0"});
    if (const std::optional<int> axis = axis_buttons("Flip", "Mirrors what is pasted", paste.mirror))
        paste.mirror[*axis] = !paste.mirror[*axis];
    ImGui::Checkbox("With its air", &paste.with_air);
}

}  // namespace

void draw_tool_panel(Workbench& bench) {
    begin_panel("tools", {0, 0}, em(tool_panel_width));
    register_panel_area(bench);
    if (bench.document->locked()) {
        paragraph(bench.document->lock_reason());
        ImGui::End();
        return;
    }
    ImGui::PushItemWidth(-FLT_MIN);
    tool_buttons(bench);
    ImGui::Separator();
    // The palette keeps its place while the options under it come and go.
    draw_palette(bench, std::max(room_below() - em(11), em(7)));
    ImGui::Separator();
    const Tool tool = bench.tools.tool;
    if (tool == Tool::draw) drawing_options(bench);
    if (tool == Tool::select) selection_options(bench);
    if (tool == Tool::paste) paste_options(bench.tools.paste);
    if (tool == Tool::object) object_options(bench);
    if (tool == Tool::paste || tool == Tool::pick) paragraph(help_for(bench.tools), true);
    ImGui::PopItemWidth();
    ImGui::End();
}

}  // namespace karst::app::sandbox
