// The status line, the notices, and the hint for new users.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include <algorithm>

namespace karst::app::sandbox {
namespace {

/// Empty unless drawing now would change an earlier frame too.
std::string held_drawing_line(const Workbench& bench) {
    const Target target = bench.editor->objects.target();
    if (bench.timeline.plays || bench.tools.tool == Tool::object || target.ref().node == InstanceId())
        return "";
    const auto& keys = find_object(*bench.document, target.ref())->models;
    const int first = Timeline::frames(bench.editor->objects).first;
    const auto key = std::ranges::find(keys, target.place().volume, &Keyframe<std::uint32_t>::value);
    const int since = key == keys.end() || key == keys.begin() ? first : std::max(key->frame, first);
    if (key == keys.end() || since >= target.place().frame) return "";
    return fmt::format("This object has the same drawing here as in frame {}", since - first + 1);
}

std::string status_line(const Workbench& bench) {
    const Workbench::Status& status = bench.status;
    if (bench.look.mode == ViewMode::render)
        return status.refined < 1 ? fmt::format("Refining: {:.0f}%", 100 * status.refined) : "";
    if (bench.look.mode == ViewMode::modelling)
        return bench.document->loading() && !bench.document->asset() ? "Loading..."
                                                                     : held_drawing_line(bench);
    if (status.lacks_shaders() || status.frame_seconds < 1e-4) return "Preparing shaders...";
    std::string line = fmt::format("{}x{}, {:.0f} frames/s", status.render.traced_size.width,
                                   status.render.traced_size.height, 1 / status.frame_seconds);
    if (bench.look.path_traced) line = fmt::format("Path traced: {} samples. {}", status.render.frames, line);
    if (const WorldStats& world = bench.document->stats(); bench.document->loading())
        line = world.awaited == 0 && world.meshing
                   ? "Meshing. " + line
                   : fmt::format("Loading {} chunks. {}", world.awaited, line);
    if (bench.document->stats().detail_reduced) line += "\nMemory is short, so distant detail is left out";
    if (status.render.dropped_chunks > 0) line += "\nThe GPU is full, so some chunks are coarser";
    return status.software ? line + "\nDrawn on the CPU, by a software driver" : line;
}

void message(const std::string& text, bool is_error) {
    if (is_error) ImGui::PushStyleColor(ImGuiCol_Text, error_color);
    // It fits between the side panels, which would cover it.
    paragraph(
        text, false,
        std::clamp(ImGui::GetMainViewport()->WorkSize.x - em(2 * side_panel_width + 2.5f), em(12), em(34)));
    if (is_error) ImGui::PopStyleColor();
}

void draw_notices(Workbench& bench) {
    // A long frame counts for little, or a notice could vanish before it was read.
    for (Notice& notice : bench.notices) notice.seconds_shown += std::min(ImGui::GetIO().DeltaTime, 0.2f);
    std::erase_if(bench.notices,
                  [](const Notice& notice) { return notice.seconds_shown > (notice.is_error ? 10 : 5); });
    if (!bench.notices.empty() || !bench.scene_error.empty()) {
        // In play mode they go under the status line, which a narrow window has no room beside.
        begin_panel("notices", {0.5f, bench.play ? 0.12f : 0}, 0, ImGuiWindowFlags_NoInputs);
        if (!bench.scene_error.empty())
            message(bench.scene_error + "\nThe last good world is still shown.", true);
        for (const Notice& notice : bench.notices) message(notice.text, notice.is_error);
        ImGui::End();
    }
}

void draw_hint(Workbench& bench) {
    if (bench.settings.seen_hint || bench.play || bench.document->locked()) return;
    begin_panel("hint", {0.5f, 0.84f}, 0);
    register_panel_area(bench);
    ImGui::TextUnformatted(bench.document->asset()
                               ? "The left button draws, and the right one turns the view.\nTab shows real "
                                 "light. F1 lists the keys."
                               : "W A S D moves, and the right button looks around.\nThe left button uses "
                                 "the tool. F2 plays. F1 lists the keys.");
    ImGui::SameLine(0, em(1));
    if (ImGui::Button("Got it", {0, em(2)})) bench.settings.seen_hint = true;
    ImGui::End();
}

}  // namespace

void draw_error(const std::string& text) {
    if (text.empty()) return;
    ImGui::PushStyleColor(ImGuiCol_Text, error_color);
    paragraph(text);
    ImGui::PopStyleColor();
}

void draw_status(Workbench& bench) {
    std::string line = status_line(bench);
    if (bench.still && bench.tab != Tab::render)
        line += fmt::format("{}Rendering the picture: {:.0f}%", line.empty() ? "" : "\n",
                            100 * bench.still->progress());
    if (bench.shows_panels && !line.empty()) {
        const float above_timeline = 1 - em(2.6f) / ImGui::GetIO().DisplaySize.y;
        begin_panel("status",
                    bench.play ? ImVec2(0, 0)
                               : ImVec2(0.5f, bench.editor->objects.model() != nullptr ? above_timeline : 1),
                    0, ImGuiWindowFlags_NoInputs);
        ImGui::TextDisabled("%s", line.c_str());
        ImGui::End();
    }
    if (bench.status.is_buried && !bench.play && !bench.asks()) {
        begin_panel("buried", {0.5f, 0.62f}, 0, ImGuiWindowFlags_NoInputs);
        ImGui::TextColored(warning_color, "The camera is inside solid voxels.");
        ImGui::TextUnformatted(bench.document->asset() ? "Home shows the whole model."
                                                       : "E moves it up, and S back.");
        ImGui::End();
    }
    draw_notices(bench);
    draw_hint(bench);
}

}  // namespace karst::app::sandbox
