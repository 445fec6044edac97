// The bar under the picture: buttons, and a cell for each frame with the active object's keys.
#include <fmt/core.h>

#include <algorithm>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

bool is_keyed_at(const auto& keys, int frame) {
    return std::ranges::any_of(keys, [&](const auto& key) { return key.frame == frame; });
}

bool starts_a_drawing(const Instance& node, int frame) {
    const auto key = std::ranges::find(node.models, frame, &Keyframe<std::uint32_t>::frame);
    return key != node.models.end() && (key == node.models.begin() || key[-1].value != key->value);
}

/// A cell is filled where the object gets a new drawing, and has a diamond where it has a key for its pose.
void draw_cell(Workbench& bench, const Instance* node, int frame, int first, ImVec2 size) {
    const Objects& objects = bench.editor->objects;
    ImGui::PushID(frame);
    if (ImGui::InvisibleButton("cell", size))
        bench.deferred.emplace_back([&bench, &objects, frame] { bench.timeline.go_to(objects, frame); });
    ImGui::PopID();
    const bool has_drawing = node != nullptr && starts_a_drawing(*node, frame);
    const bool has_pose = node != nullptr && is_keyed_at(node->poses, frame);
    if (has_drawing || has_pose) {
        tooltip(fmt::format("Frame {}, with {}. Drag it to move that, or Ctrl+drag to copy it.",
                            frame - first + 1, has_drawing ? "a drawing of its own" : "a key"));
    }
    if ((has_drawing || has_pose) && ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload("keys", &frame, sizeof frame);
        ImGui::TextUnformatted(ImGui::GetIO().KeyCtrl ? "Copy" : "Move");
        ImGui::EndDragDropSource();
    }
    if (ImGui::BeginDragDropTarget()) {
        if (const ImGuiPayload* const keys = ImGui::AcceptDragDropPayload("keys")) {
            bench.deferred.emplace_back([&bench, &objects, frame, from = *static_cast<const int*>(keys->Data),
                                         copies = ImGui::GetIO().KeyCtrl] {
                bench.timeline.move_keys(objects, from, frame, copies);
            });
        }
        ImGui::EndDragDropTarget();
    }
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high(low.x + size.x - 2, low.y + size.y);
    const bool is_shown = frame == Timeline::frame(objects);
    const ImGuiCol plain = has_drawing ? ImGuiCol_FrameBgHovered : ImGuiCol_PopupBg;
    canvas.AddRectFilled(low, high, ImGui::GetColorU32(is_shown ? ImGuiCol_ButtonActive : plain), 2);
    if (!has_drawing) canvas.AddRect(low, high, ImGui::GetColorU32(ImGuiCol_FrameBgHovered), 2);
    const std::string number = std::to_string(frame - first + 1);
    canvas.AddText({std::floor((low.x + high.x - ImGui::CalcTextSize(number.c_str()).x) / 2),
                    low.y + ImGui::GetStyle().FramePadding.y},
                   ImGui::GetColorU32(has_drawing || is_shown ? ImGuiCol_Text : ImGuiCol_TextDisabled),
                   number.c_str());
    if (has_pose)
        draw_icon(Icon::key, {high.x - em(0.28f), low.y + em(0.3f)}, em(0.7f),
                  ImGui::GetColorU32(warning_color));
}

/// As many as fit, around the one that is on show.
void draw_cells(Workbench& bench, float room) {
    const Objects& objects = bench.editor->objects;
    const FrameRange frames = Timeline::frames(objects);
    const ObjectRef ref = objects.active().node != InstanceId() ? objects.active() : objects.target().ref();
    const Instance* const node = ref.node != InstanceId() ? find_object(*bench.document, ref) : nullptr;
    const std::int64_t count = std::int64_t{frames.last} - frames.first + 1;
    const ImVec2 size(
        std::floor(std::max(em(1.7f), ImGui::CalcTextSize(std::to_string(count).c_str()).x + em(0.5f))),
        ImGui::GetFrameHeight());
    const std::int64_t shown = std::clamp<std::int64_t>(static_cast<std::int64_t>(room / size.x), 1, count);
    const std::int64_t skipped = std::clamp<std::int64_t>(
        std::int64_t{Timeline::frame(objects)} - frames.first - shown / 2, 0, count - shown);
    for (std::int64_t i = 0; i < shown; ++i) {
        ImGui::SameLine(0, i == 0 ? em(0.6f) : 0);
        draw_cell(bench, node, static_cast<int>(frames.first + skipped + i), frames.first, size);
    }
}

}  // namespace

void draw_timeline(Workbench& bench) {
    if (bench.editor->objects.model() == nullptr) return;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float left = em(tool_panel_width + 2 * panel_margin);
    ImGui::SetNextWindowPos({left, screen.y - em(panel_margin)}, ImGuiCond_Always, {0, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.35f), em(0.35f)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin("timeline", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav);
    ImGui::PopStyleVar(2);
    register_panel_area(bench);
    for (const auto& [icon, keys] : {std::pair(bench.timeline.plays ? Icon::pause : Icon::play, "Ctrl+P"),
                                     {Icon::add, "Ctrl+T"},
                                     {Icon::duplicate, "Ctrl+Shift+T"},
                                     {Icon::remove, "Ctrl+Delete"},
                                     {Icon::key, "Ctrl+K"},
                                     {Icon::onion, "F4"}}) {
        if (icon != Icon::pause && icon != Icon::play) ImGui::SameLine(0, em(0.2f));
        command_button(bench, icon, keys);
    }
    draw_cells(bench, screen.x - ImGui::GetItemRectMax().x - em(side_panel_width + 2 * panel_margin + 5.2f));
    if (const FrameRange frames = Timeline::frames(bench.editor->objects); frames.first < frames.last) {
        ImGui::SameLine();
        ImGui::SetNextItemWidth(em(3.8f));
        ImGui::DragFloat("##rate", &bench.timeline.frames_a_second, 0.1f, 1, 50, "%.0f fps", clamped);
    }
    ImGui::End();
}

}  // namespace karst::app::sandbox
