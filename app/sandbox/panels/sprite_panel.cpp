// The panel that previews the drawing as a sprite. It paints runs of pixels as ImGui rectangles, and so needs
// no texture.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include "sandbox/files/file_actions.h"

namespace karst::app::sandbox {
namespace {

using Picture = SpritePreview::Picture;

void draw_picture(const Picture& picture) {
    const ImVec2 room(ImGui::GetContentRegionAvail().x, em(12));
    const ImVec2 low = ImGui::GetCursorScreenPos();
    ImGui::Dummy(room);
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(low, {low.x + room.x, low.y + room.y}, IM_COL32(112, 118, 128, 255));
    if (picture.runs.empty()) return;
    const glm::vec2 size(picture.size);
    const float fits = std::min(room.x / size.x, room.y / size.y);
    const float zoom = fits >= 1 ? std::min(std::floor(fits), 8.0f) : fits;
    const auto at = [&](int x, int y) {
        return ImVec2(std::floor(low.x + (room.x - size.x * zoom) / 2) + static_cast<float>(x) * zoom,
                      std::floor(low.y + (room.y - size.y * zoom) / 2) + static_cast<float>(y) * zoom);
    };
    for (const Picture::Run& run : picture.runs)
        canvas.AddRectFilled(at(run.begin, run.y), at(run.end, run.y + 1),
                             IM_COL32(run.color.r, run.color.g, run.color.b, run.color.a));
}

void edit_style(SpriteStyle& style, const Picture& picture) {
    if (ImGui::ArrowButton("left", ImGuiDir_Left)) style.yaw_deg = (style.yaw_deg + 45) % 360;
    ImGui::SameLine();
    if (ImGui::ArrowButton("right", ImGuiDir_Right)) style.yaw_deg = (style.yaw_deg + 315) % 360;
    ImGui::SameLine();
    int look = static_cast<int>(style.look);
    ImGui::SetNextItemWidth(em(5));
    ImGui::Combo("##look", &look, "Pixel\0Rect\0Cube\0");
    style.look = static_cast<LookKind>(look);
    ImGui::SameLine();
    ImGui::BeginDisabled(style.look == LookKind::pixel && picture.bitmaps.empty());
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderInt("##scale", &style.scale, 1, 16, "Scale %d", ImGuiSliderFlags_AlwaysClamp);
    ImGui::EndDisabled();
    ImGui::Checkbox("Shade", &style.shading);
    ImGui::SameLine();
    ImGui::Checkbox("Outline", &style.outline);
    ImGui::SameLine();
    ImGui::TextDisabled(
        "%s", picture.shrunk ? "shrunk" : fmt::format("{}x{}", picture.size.x, picture.size.y).c_str());
}

void edit_swatch(Workbench& bench, MaterialId id, const Picture& picture) {
    if (ImGui::Button("Bitmap...")) {
        ask_for_bitmap(bench, id);
        ImGui::CloseCurrentPopup();
    }
    if (const auto bitmap = picture.bitmaps.find(id); bitmap != picture.bitmaps.end()) {
        ImGui::SameLine();
        if (ImGui::Button("No bitmap")) bench.attempt([&] { set_bitmap(*bench.document, id, ""); });
        paragraph(std::filesystem::path(bitmap->second).filename().string(), true, em(13));
    }
    edit_material(bench, id);
    if (bench.closes_popup) ImGui::CloseCurrentPopup();
}

void draw_swatches(Workbench& bench, const Picture& picture) {
    constexpr std::size_t across = 10;
    constexpr std::size_t most_rows = 3;
    const Scene& scene = bench.document->scene();
    const float pitch = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize) / across;
    const std::size_t rows =
        std::clamp<std::size_t>((picture.materials.size() + across - 1) / across, 1, most_rows);
    const ImVec2 beside(ImGui::GetWindowPos().x - em(0.3f),
                        ImGui::GetWindowPos().y + ImGui::GetWindowHeight());
    ImGui::BeginChild("used", {0, static_cast<float>(rows) * pitch});
    for (std::size_t i = 0; i < picture.materials.size(); ++i) {
        const MaterialId id = picture.materials[i];
        const std::size_t row = i / across;
        const glm::vec3 color = swatch_of(scene.materials[id], scene.textures);
        ImGui::SetCursorPos({static_cast<float>(i % across) * pitch, static_cast<float>(row) * pitch});
        ImGui::PushID(id);
        if (ImGui::ColorButton("##swatch", {color.r, color.g, color.b, 1}, ImGuiColorEditFlags_NoTooltip,
                               {pitch - 2, pitch - 2})) {
            bench.document->begin_step();
            ImGui::OpenPopup("swatch");
        }
        if (ImGui::IsItemHovered())
            ImGui::SetTooltip("%s: click for its colour or bitmap", scene.materials[id].name.c_str());
        ImGui::SetNextWindowPos(beside, ImGuiCond_Always, {1, 1});
        if (ImGui::BeginPopup("swatch")) {
            edit_swatch(bench, id, picture);
            ImGui::EndPopup();
        }
        ImGui::PopID();
    }
    ImGui::EndChild();
}

}  // namespace

void draw_sprite_panel(Workbench& bench) {
    if (!bench.shows_sprite || bench.tools.options.sculpts() || bench.document->locked()) return;
    const Picture* picture = nullptr;
    bench.attempt([&] { picture = bench.sprite.update(*bench.document); });
    if (picture == nullptr) return;
    begin_panel("sprite", {1, 1}, em(16.5f));
    register_panel_area(bench);
    if (picture->error.empty()) {
        draw_picture(*picture);
    } else {
        paragraph(picture->error);
    }
    draw_swatches(bench, *picture);
    edit_style(bench.sprite.style, *picture);
    if (ImGui::Button("Export...")) bench.attempt([&] { ask_to_export_sprite(bench); });
    ImGui::SameLine();
    if (ImGui::Button("Export the replay...")) bench.attempt([&] { ask_to_export_replay(bench); });
    ImGui::End();
}

}  // namespace karst::app::sandbox
