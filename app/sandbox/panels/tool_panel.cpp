// The left panel: the tool buttons, the palette, and the options of the chosen tool.
#include "sandbox/panels/panels.h"

#include <glm/gtc/quaternion.hpp>

#include "sandbox/files/file_actions.h"

namespace karst::app::sandbox {
namespace {

void tool_buttons(Workbench& bench, Tool first, Tool last) {
    constexpr int across = 4;
    const float width =
        (ImGui::GetContentRegionAvail().x - (across - 1) * ImGui::GetStyle().ItemSpacing.x) / across;
    for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i) {
        const auto tool = static_cast<Tool>(i);
        if ((i - static_cast<int>(first)) % across != 0) ImGui::SameLine();
        const bool chosen = tool == bench.tools.options.tool;
        ImGui::PushStyleColor(ImGuiCol_Button,
                              ImGui::GetStyleColorVec4(chosen ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        ImGui::PushStyleColor(
            ImGuiCol_ButtonHovered,
            ImGui::GetStyleColorVec4(chosen ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
        if (ImGui::Button(info_of(tool).name, {width, 0})) bench.choose(tool);
        ImGui::PopStyleColor(2);
        if (ImGui::IsItemHovered()) ImGui::SetTooltip("Key: %s", info_of(tool).key);
    }
}

void axis_checks(const char* title, std::array<bool, 3>& axes) {
    ImGui::PushID(title);
    for (int axis = 0; axis < 3; ++axis) {
        ImGui::Checkbox(std::array{"X", "Y", "Z"}[axis], &axes[axis]);
        ImGui::SameLine();
    }
    ImGui::TextUnformatted(title);
    ImGui::PopID();
}

void size_slider(int& size, int largest) {
    ImGui::SliderInt("Size", &size, 1, largest, "%d",
                     ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
}

bool drag_voxel(const char* label, int* xyz) {
    constexpr int limit = world_limit / 2 - 1;  // The most that ImGui's ranges allow.
    return ImGui::DragInt3(label, xyz, 0.2f, -limit, limit, "%d", ImGuiSliderFlags_AlwaysClamp);
}

void brush_options(ToolOptions& o) {
    if (o.sculpts()) {
        int shape = static_cast<int>(o.shape);
        ImGui::Combo("Shape", &shape, "Sphere\0Cube\0Cylinder\0");
        o.shape = static_cast<BrushShape>(shape);
        size_slider(o.brush_size, largest_brush);
        ImGui::SliderFloat("Strength", &o.strength, 0.05f, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp);
        if (o.tool >= Tool::smooth)
            ImGui::SliderFloat("Softness", &o.softness, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    } else {
        if (o.tool != Tool::fill) size_slider(o.pen_size, largest_pen);
        ImGui::Combo("Plane", &o.plane_axis, "Wall, facing X\0Floor\0Wall, facing Z\0");
        ImGui::InputInt("Level", &o.plane_level);
        ImGui::Checkbox("Draw only on the plane", &o.only_on_plane);
    }
    axis_checks("Mirror", o.mirror);
    if (o.mirror != std::array<bool, 3>{}) drag_voxel("About", &o.mirror_at.x);
}

void selection_options(Tools& tools) {
    size_slider(tools.options.brush_size, largest_brush);
    if (!tools.selection) return;
    Box& box = *tools.selection;
    glm::ivec3 low = box.min.vec();
    glm::ivec3 size(box.size());
    const bool moved = drag_voxel("From", &low.x);
    if (ImGui::DragInt3("Extent", &size.x, 0.2f, 1, 4096, "%d", ImGuiSliderFlags_AlwaysClamp) || moved)
        box = {VoxelPos::from(low), VoxelPos::from(low + size)};
}

void model_options(Workbench& bench) {
    if (ImGui::Button("Place a file...")) bench.attempt([&] { ask_for_model(bench); });
    const Instance* const instance = bench.models.chosen(*bench.document);
    if (instance == nullptr) return;
    Pose pose = instance->pose;
    const glm::dquat turn =
        glm::normalize(glm::dquat(pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z));
    paragraph(instance->name.empty() ? "A model" : instance->name);
    bool changed = edited(bench, ImGui::DragScalarN("Position", ImGuiDataType_Double, &pose.position.x, 3,
                                                    0.1f, nullptr, nullptr, "%.1f"));
    // Angles that are read back from a rotation jump about, so these turn it by how far they are dragged.
    for (const int axis : {1, 0, 2}) {
        float degrees = 0;
        if (!edited(bench,
                    ImGui::DragFloat(std::array{"Tilt", "Turn", "Roll"}[axis], &degrees, 1, 0, 0, "drag")))
            continue;
        const glm::dquat turned = glm::angleAxis(glm::radians(double{degrees}), glm::dmat3(1)[axis]) * turn;
        pose.rotation = {turned.x, turned.y, turned.z, turned.w};
        changed = true;
    }
    auto scale = static_cast<float>(std::abs(pose.scale.y));
    if (edited(bench, ImGui::SliderFloat("Scale", &scale, 0.02f, 50, "%.2f",
                                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))) {
        pose.scale *= scale / std::abs(pose.scale.y);
        changed = true;
    }
    if (ImGui::Button("Stand upright")) {
        bench.document->begin_step();
        pose.rotation = Pose().rotation;
        changed = true;
    }
    if (changed) bench.attempt([&] { bench.models.set_pose(*bench.document, pose); });
}

}  // namespace

void draw_tool_panel(Workbench& bench) {
    begin_panel("tools", {0, 0}, em(18.5f));
    register_panel_area(bench);
    if (bench.document->locked()) {
        paragraph(bench.document->lock_reason());
        ImGui::End();
        return;
    }
    ImGui::PushItemWidth(-em(4.6f));
    tool_buttons(bench, Tool::add, Tool::lower);
    ImGui::Separator();
    tool_buttons(bench, Tool::pencil, Tool::model);
    ImGui::Separator();
    draw_palette(bench);
    ImGui::Separator();
    ToolOptions& options = bench.tools.options;
    paragraph(info_of(options.tool).help, true);
    if (options.sculpts() || options.draws()) brush_options(options);
    if (options.tool == Tool::select) selection_options(bench.tools);
    if (options.tool == Tool::model) model_options(bench);
    if (options.tool == Tool::paste) {
        ImGui::Combo("Turn", &options.paste.quarter_turns,
                     "0\u00B0\0"
                     "90\u00B0\0"
                     "180\u00B0\0"
                     "270\u00B0\0");
        axis_checks("Mirror", options.paste.mirror);
        ImGui::Checkbox("Paste its air too", &options.paste.with_air);
    }
    ImGui::PopItemWidth();
    ImGui::End();
}

}  // namespace karst::app::sandbox
