// The status line, the notices, the hint for new users, and the tools' outlines over the world.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

namespace karst::app::sandbox {
namespace {

std::string status_line(const Workbench& bench) {
    const Workbench::Status& status = bench.status;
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
    paragraph(text, false, std::clamp(ImGui::GetMainViewport()->WorkSize.x - em(39), em(15), em(34)));
    if (is_error) ImGui::PopStyleColor();
}

}  // namespace

void draw_error(const std::string& text) {
    if (text.empty()) return;
    ImGui::PushStyleColor(ImGuiCol_Text, error_color);
    paragraph(text);
    ImGui::PopStyleColor();
}

void draw_status(Workbench& bench) {
    if (bench.shows_panels) {
        begin_panel("status", bench.play ? ImVec2(0, 0) : ImVec2(0.5f, 1), 0, ImGuiWindowFlags_NoInputs);
        ImGui::TextDisabled("%s", status_line(bench).c_str());
        ImGui::End();
    }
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
    if (bench.settings.seen_hint || bench.play || bench.document->locked()) return;
    begin_panel("hint", {0.5f, 0.88f}, 0);
    register_panel_area(bench);
    ImGui::TextUnformatted(
        "W A S D moves, and the right button looks around.\nThe left button uses the tool. F2 plays. F1 "
        "lists the keys.");
    ImGui::SameLine(0, em(1));
    if (ImGui::Button("Got it", {0, em(2)})) bench.settings.seen_hint = true;
    ImGui::End();
}

void draw_outline(const Outline& outline, const Viewport& view) {
    constexpr std::array<ImU32, 4> inks{IM_COL32(255, 255, 255, 230), IM_COL32(255, 120, 100, 240),
                                        IM_COL32(255, 214, 90, 240), IM_COL32(20, 24, 30, 60)};
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    // A dark edge under each line shows it against snow and sky.
    for (const bool edge : {true, false}) {
        for (const Outline::Line& line : outline.lines) {
            const auto ends = view.project(line.from, line.to);
            if (!ends || (edge && line.pen == Outline::Pen::faint)) continue;
            canvas.AddLine({(*ends)[0].x, (*ends)[0].y}, {(*ends)[1].x, (*ends)[1].y},
                           edge ? IM_COL32(0, 0, 0, 70) : inks[static_cast<int>(line.pen)],
                           em(edge ? 0.22f : 0.085f));
        }
    }
}

}  // namespace karst::app::sandbox
