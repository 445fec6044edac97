// The page of the right panel for the views: their light, renderer and camera settings, and statistics on
// time and memory.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include <bit>

namespace karst::app::sandbox {
namespace {

void modelling_section(Settings& settings) {
    ImGui::Checkbox("Edges", &settings.edges);
    ImGui::SameLine();
    ImGui::Checkbox("Grid", &settings.grid);
    ImGui::Checkbox("Dim other objects", &settings.dims_others);
}

void light_section(Workbench& bench) {
    const Scene& scene = bench.document->scene();
    ViewOverrides& look = bench.look;
    float hour = look.hour.value_or(hour_of(scene));
    const int minutes = static_cast<int>(hour * 60);
    if (ImGui::SliderFloat("Time", &hour, 0, 24, fmt::format("{}:{:02}", minutes / 60, minutes % 60).c_str(),
                           clamped | ImGuiSliderFlags_NoInput))
        look.hour = hour;
    if (const std::optional<float> distance =
            fog_slider(look.fog_distance.value_or(scene.lighting.fog.distance)))
        look.fog_distance = distance;
    ImGui::SliderFloat("Exposure", &look.exposure, -6, 6, "%+.1f stops", clamped);
    ImGui::Checkbox("Eye adapts", &bench.settings.adapts_eye);
    ImGui::SameLine();
    if (ImGui::Button("Reset")) look.reset_light();
}

void picture_section(Workbench& bench) {
    Settings& settings = bench.settings;
    if (combo("Renderer", bench.look.mesher,
              std::array{"ray traced", "blocks", "smooth", "smooth, by the GPU"}))
        bench.look.path_traced = false;
    ImGui::Checkbox("Path traced", &bench.look.path_traced);
    const std::string automatic =
        settings.quality < 0 ? fmt::format("auto: {}", quality_names[static_cast<int>(bench.status.quality)])
                             : "auto";
    if (int entry = settings.quality + 1;
        combo("Quality", entry,
              std::array{automatic.c_str(), quality_names[0], quality_names[1], quality_names[2]}))
        settings.quality = entry - 1;
    int doublings = static_cast<int>(std::bit_width(static_cast<unsigned>(bench.status.view_distance))) - 1;
    if (ImGui::SliderInt("Distance", &doublings, 8, 18,
                         fmt::format("{} voxels", bench.status.view_distance).c_str(),
                         clamped | ImGuiSliderFlags_NoInput))
        settings.view_distance = 1 << doublings;
    combo("Debug", bench.look.view, view_names);
    ImGui::Checkbox("Foliage", &settings.foliage);
    ImGui::SameLine();
    ImGui::Checkbox("Bloom", &settings.bloom);
    ImGui::Checkbox("Vsync", &settings.vsync);
    ImGui::Checkbox("Hold the frame rate", &settings.adapts_size);
    if (!settings.adapts_size) ImGui::SliderFloat("Scale", &settings.scale, 0.125f, 1, "%.2f", clamped);
}

void camera_section(Workbench& bench) {
    ImGui::SliderFloat("Angle", &bench.navigator.fov_deg, 5, 120, "%.0f\u00B0", clamped);
    ImGui::SliderFloat("Speed", &bench.navigator.speed, 1, 5000, "%.0f voxels/s",
                       clamped | ImGuiSliderFlags_Logarithmic);
    ImGui::SliderFloat("Mouse", &bench.settings.mouse_speed, 0.1f, 5, "%.1f",
                       clamped | ImGuiSliderFlags_Logarithmic);
    ImGui::SliderFloat("Sound", &bench.settings.volume, 0, 1, "%.2f", clamped);
    const glm::dvec3 eye = bench.navigator.camera().eye;
    paragraph(fmt::format("At {:.0f}, {:.0f}, {:.0f}", eye.x, eye.y, eye.z), true);
    if (ImGui::Button("Copy as a command")) bench.wants_command = true;
}

void stat_row(const std::string& name, const std::string& value) {
    ImGui::TextDisabled("%s", name.c_str());
    ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                    ImGui::CalcTextSize(value.c_str()).x);
    ImGui::TextUnformatted(value.c_str());
}

void stats_section(const Workbench& bench) {
    const RenderStats& render = bench.status.render;
    const WorldStats& world = bench.document->stats();
    const auto megabytes = [](std::size_t bytes) { return fmt::format("{} MB", (bytes + (1 << 19)) >> 20); };
    paragraph(bench.status.device, true);
    stat_row("Frame", fmt::format("{:.1f} ms", bench.status.frame_seconds * 1e3));
    stat_row("Chunks loaded", std::to_string(world.loaded));
    for (std::size_t stage = 0; stage < std::min<std::size_t>(world.queued.size(), 2); ++stage)
        stat_row(stage == voxel_stage ? "Queued for voxels" : "Queued for trees",
                 std::to_string(world.queued[stage]));
    if (bench.look.mesher != Mesher::none) {
        stat_row("Sections to mesh", std::to_string(world.sections_queued));
        stat_row("Triangles in view", std::to_string(render.triangles));
    }
    stat_row("Queued for upload", std::to_string(render.awaited_chunks));
    stat_row("Chunks and cache", megabytes(world.loaded_bytes + world.cached_bytes));
    stat_row("Edits and undo", megabytes(world.edit_bytes + world.undo_bytes));
    stat_row("Voxels on the GPU", megabytes(render.tree_bytes));
    ImGui::Separator();
    for (const PassTime& pass : render.passes)
        stat_row(pass.name, fmt::format("{:.2f} ms", pass.milliseconds));
}

}  // namespace

void draw_view_page(Workbench& bench) {
    const bool is_lit = bench.look.mode == ViewMode::lit;
    if (bench.look.mode == ViewMode::modelling) modelling_section(bench.settings);
    // An asset's light is its own, which the Render page sets.
    if (is_lit && !bench.document->asset() &&
        ImGui::CollapsingHeader("Light", ImGuiTreeNodeFlags_DefaultOpen))
        light_section(bench);
    if (is_lit && ImGui::CollapsingHeader("Picture")) picture_section(bench);
    if (ImGui::CollapsingHeader("Camera")) camera_section(bench);
    if (ImGui::CollapsingHeader("Times and memory")) stats_section(bench);
}

}  // namespace karst::app::sandbox
