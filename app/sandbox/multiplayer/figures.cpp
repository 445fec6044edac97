// All figures share one model, whose volumes are their parts. Each has a table of materials in its own
// colour. Parts face along +Z, and have their origin at the joint that they turn about.
#include "sandbox/multiplayer/figures.h"

#include <glm/gtc/color_space.hpp>
#include <glm/gtc/quaternion.hpp>

#include "karst/voxel/edit_view.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

enum class FigurePart : std::uint8_t { head, trunk, arm, leg, camera };
/// The ids of a figure's materials.
enum FigurePaint : std::uint8_t { paint_own = 1, paint_dark, paint_skin, paint_black, paint_lens };

// In the voxels of the parts.
constexpr int figure_height = 30, hip_height = 12, neck_height = 23, camera_length = 14;
// In metres.
constexpr double standing_height = 1.8, least_camera_length = 0.7;
/// A camera's length as a share of its distance, so that it can be seen from as far away as editors work.
constexpr double camera_length_by_distance = 0.06;

std::shared_ptr<const MaterialTable> figure_materials(glm::vec3 srgb) {
    const glm::vec3 color = glm::convertSRGBToLinear(srgb);
    const auto table = std::make_shared<MaterialTable>();
    for (const Material& material : {Material{.name = "own", .color = 0.6f * color},
                                     {.name = "dark", .color = 0.12f * color + 0.02f},
                                     {.name = "skin", .color = {0.72f, 0.5f, 0.34f}},
                                     {.name = "black", .color = glm::vec3(0.02f)},
                                     {.name = "lens", .color = {0.6f, 0.8f, 0.9f}, .roughness = 0.2f}})
        must(table->add(material));
    return table;
}

Volume figure_part(std::initializer_list<std::pair<Box, FigurePaint>> boxes) {
    Volume volume;
    EditView voxels = volume.edit(Box::world());
    for (const auto& [box, paint] : boxes) voxels.fill(box, paint);
    volume.commit(voxels);
    return volume;
}

/// In the order of `FigurePart`.
std::vector<Volume> figure_parts() {
    return {figure_part({{{{-3, 0, -3}, {3, 6, 3}}, paint_skin},
                         {{{-3, 1, -3}, {3, 6, -1}}, paint_dark},
                         {{{-3, 5, -3}, {3, 7, 3}}, paint_own},
                         {{{-3, 5, 3}, {3, 6, 5}}, paint_own},
                         {{{-2, 3, 2}, {-1, 4, 3}}, paint_black},
                         {{{1, 3, 2}, {2, 4, 3}}, paint_black}}),
            figure_part({{{{-4, 0, -2}, {4, neck_height - hip_height, 2}}, paint_own},
                         {{{-4, 0, -2}, {4, 1, 2}}, paint_black}}),
            figure_part({{{{-1, -8, -1}, {1, 1, 2}}, paint_own}, {{{-1, -10, -1}, {1, -8, 2}}, paint_skin}}),
            figure_part({{{{-2, -hip_height, -2}, {2, 0, 2}}, paint_dark},
                         {{{-2, -hip_height, -2}, {2, 2 - hip_height, 3}}, paint_black}}),
            figure_part({{{{-3, -3, -camera_length}, {3, 3, -4}}, paint_own},
                         {{{-2, -2, -4}, {2, 2, -1}}, paint_dark},
                         {{{-3, -3, -1}, {3, 3, 0}}, paint_own},
                         {{{-2, -2, -1}, {2, 2, 0}}, paint_black},
                         {{{-1, -1, -1}, {1, 1, 0}}, paint_lens},
                         {{{-1, 3, -8}, {1, 7, -4}}, paint_dark},
                         {{{-1, 3, -13}, {1, 7, -9}}, paint_dark}})};
}

}  // namespace

glm::vec3 color_of_player(AuthorId player) {
    // Steps of the golden ratio keep the hues of neighbouring numbers far apart.
    const auto hue = static_cast<float>(std::fmod(0.06 + 0.618034 * player.number, 1.0));
    glm::vec3 color(0);
    ImGui::ColorConvertHSVtoRGB(hue, 0.68f, 1, color.r, color.g, color.b);
    return color;
}

Figures::Figures() : parts_{.models = figure_parts(), .nodes = {{.models = {{0, 0}}}}} {
    parts_.materials = *figure_materials(glm::vec3(1));
}

void Figures::step(Figure& figure, glm::dvec3 to, double seconds) {
    const glm::dvec3 way = (to - figure.presence.position) / (figure.scale.x * figure_height);
    const double heights = std::hypot(way.x, way.z);
    figure.stride_rad += std::min(4 * heights, 1.0);
    const double swing_deg = std::min(16 * heights / std::max(seconds, 1e-3), 45.0);
    figure.swing_deg += (swing_deg - figure.swing_deg) * std::min(8 * seconds, 1.0);
}

void Figures::update(std::span<const net::Player> players, AuthorId self, glm::dvec3 eye, double voxel_size,
                     double seconds) {
    std::map<AuthorId, Figure> before = std::exchange(figures_, {});
    for (const net::Player& player : players) {
        if (player.id == self || !player.presence) continue;
        const net::Presence& presence = *player.presence;
        const double height = presence.height;
        const double distance = glm::distance(eye, presence.position + glm::dvec3(0, 0.9 * height, 0));
        // One that stands where the eye is, as when two start at the scene's camera, would fill the picture.
        if (distance < (height > 0 ? 0.3 * height : 2 * least_camera_length / voxel_size)) continue;
        Figure& figure = figures_[player.id];
        if (const auto known = before.find(player.id); known != before.end()) {
            figure = std::move(known->second);
            step(figure, presence.position, seconds);
        } else {
            figure.materials = figure_materials(color_of_player(player.id));
        }
        figure.name = player.name;
        figure.presence = presence;
        // To crouch makes it shorter, but no thinner.
        const double breadth = std::clamp(standing_height / voxel_size, height, 1.5 * height);
        const double length =
            std::max(least_camera_length / voxel_size, camera_length_by_distance * distance);
        const glm::dvec3 scale = height > 0 ? glm::dvec3(breadth, height, breadth) / double{figure_height}
                                            : glm::dvec3(length / camera_length);
        figure.scale = glm::clamp(scale, 0.002, 100.0);
    }
}

void Figures::show_in(Models& models) const {
    if (figures_.empty()) return;
    const ModelId model = must(models.add(parts_));
    for (const auto& entry : figures_) {
        const Figure& figure = entry.second;
        const glm::dvec3 look(figure.presence.look);
        const glm::dquat heading = glm::angleAxis(std::atan2(look.x, look.z), glm::dvec3(0, 1, 0));
        const auto place = [&](FigurePart part, glm::dvec3 joint, double pitch_deg) {
            const glm::dquat q = heading * glm::angleAxis(glm::radians(pitch_deg), glm::dvec3(1, 0, 0));
            // A figure at the edge of the world may have a part beyond it, which is left out.
            std::ignore = models.place({.model = model,
                                        .pose = {figure.presence.position + heading * (joint * figure.scale),
                                                 {q.x, q.y, q.z, q.w},
                                                 figure.scale},
                                        .materials = figure.materials,
                                        .models = {{0, static_cast<std::uint32_t>(part)}}});
        };
        const double pitch_deg = -glm::degrees(std::asin(std::clamp(look.y, -1.0, 1.0)));
        if (figure.presence.height <= 0) {
            place(FigurePart::camera, glm::dvec3(0), pitch_deg);
            continue;
        }
        place(FigurePart::head, {0, neck_height, 0}, std::clamp(pitch_deg, -40.0, 40.0));
        place(FigurePart::trunk, {0, hip_height, 0}, 0);
        for (const int side : {-1, 1}) {
            const double swing_deg = side * figure.swing_deg * std::sin(figure.stride_rad);
            place(FigurePart::leg, {2 * side, hip_height, 0}, swing_deg);
            place(FigurePart::arm, {5 * side, neck_height - 1, 0}, -swing_deg);
        }
    }
}

void Figures::draw_names(const Viewport& view) const {
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    for (const auto& [id, figure] : figures_) {
        const double top = figure.presence.height > 0 ? figure_height + 2 : camera_length;
        const glm::dvec3 above = figure.presence.position + glm::dvec3(0, top * figure.scale.y, 0);
        const auto point = view.project(above, above);
        if (!point) continue;
        const ImVec2 size = ImGui::CalcTextSize(figure.name.c_str());
        const ImVec2 low(std::round((*point)[0].x - size.x / 2),
                         std::round((*point)[0].y - size.y - em(0.2f)));
        const glm::vec3 color = color_of_player(id);
        canvas.AddRectFilled({low.x - em(0.35f), low.y - em(0.1f)},
                             {low.x + size.x + em(0.35f), low.y + size.y + em(0.15f)},
                             IM_COL32(20, 22, 25, 200), em(0.25f));
        canvas.AddText(low, ImColor(color.r, color.g, color.b), figure.name.c_str());
    }
}

}  // namespace karst::app::sandbox
