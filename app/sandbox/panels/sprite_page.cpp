// The page of the right panel that previews the drawing as a sprite. It paints runs of pixels as ImGui
// rectangles, and so needs no texture.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include "sandbox/files/file_actions.h"

namespace karst::app::sandbox {
namespace {

using Picture = SpritePreview::Picture;

void draw_picture(const Picture& picture, float height) {
    const ImVec2 room(ImGui::GetContentRegionAvail().x, height);
    const ImVec2 low = ImGui::GetCursorScreenPos();
    ImGui::Dummy(room);
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(low, {low.x + room.x, low.y + room.y}, IM_COL32(92, 97, 106, 255),
                         ImGui::GetStyle().FrameRounding);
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
    ImGui::SetNextItemWidth(-FLT_MIN);
    ImGui::Combo("##look", &look, "Pixel\0Rect\0Cube\0");
    style.look = static_cast<LookKind>(look);
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (combo("##angle", style.angle, std::array{"Isometric", "Level", "From above"}))
        style.yaw_deg = style.yaw_deg / 90 * 90 + (style.angle == SpriteAngle::isometric ? 45 : 0);
    ImGui::BeginDisabled(style.look == LookKind::pixel && !picture.has_bitmaps);
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderInt("##scale", &style.scale, 1, 16, "Scale %d", ImGuiSliderFlags_AlwaysClamp);
    ImGui::EndDisabled();
    ImGui::Checkbox("Shade", &style.shading);
    ImGui::SameLine();
    ImGui::Checkbox("Outline", &style.outline);
}

/// Bitmaps belong to the asset's palette, or else to the world's.
void edit_bitmap(Workbench& bench) {
    const Document& document = *bench.document;
    const MaterialTable& materials = bench.editor->objects.target().materials();
    if ((!document.asset() && &materials != &document.scene().materials) ||
        bench.tools.material >= materials.size())
        return;
    if (ImGui::Button("Bitmap...")) ask_for_bitmap(bench);
    tooltip("Stamps each voxel of the chosen colour with a picture");
    const std::string& name = materials[bench.tools.material].name;
    if (!bitmap_named(document, name)) return;
    ImGui::SameLine();
    if (ImGui::Button("No bitmap"))
        bench.defer_step([&bench, name] { set_bitmap(*bench.document, name, nullptr); });
}

const Picture* picture_for(Workbench& bench) {
    const Picture* picture = nullptr;
    bench.attempt([&] { picture = bench.sprite.update(*bench.document); });
    return picture;
}

}  // namespace

void draw_sprite(Workbench& bench, float height) {
    const Picture* const picture = picture_for(bench);
    if (picture == nullptr || (picture->runs.empty() && picture->error.empty() && bench.tab != Tab::sprite))
        return;
    if (bench.tab != Tab::sprite) ImGui::Separator();
    if (picture->error.empty()) {
        draw_picture(*picture, height);
    } else {
        paragraph(picture->error);
    }
}

void draw_sprite_page(Workbench& bench) {
    const Picture* const picture = picture_for(bench);
    if (picture == nullptr) {
        paragraph("The sprite shows what is up to 512 voxels across.", true);
        return;
    }
    paragraph(picture->shrunk ? "Shrunk to fit here"
                              : fmt::format("{} \u00D7 {} pixels", picture->size.x, picture->size.y),
              true);
    draw_sprite(bench, em(12.5f));
    edit_style(bench.sprite.style, *picture);
    edit_bitmap(bench);
    if (ImGui::Button("Export..."))
        ask_to_export(bench, bench.document->scene().models.frame_count() > 1 ? SpriteContent::animation
                                                                              : SpriteContent::still);
    ImGui::SameLine();
    if (ImGui::Button("Replay...")) ask_to_export(bench, SpriteContent::replay);
}

}  // namespace karst::app::sandbox
