// Moves the sun by the time of day, and writes the `karst render` command that repeats the window's picture.
#include "sandbox/view/view_overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <numbers>

#include "terminal.h"

namespace karst::app::sandbox {
namespace {

constexpr float radians_an_hour = std::numbers::pi_v<float> / 12;

/// The sun circles the Z axis, from +X up and over to -X, through where the scene has it.
glm::vec3 sun_at(const Scene& scene, float hour) {
    const float tilt = std::clamp(glm::normalize(scene.lighting.sun.direction).z, -0.95f, 0.95f);
    const float angle = (hour - 6) * radians_an_hour;
    return {glm::vec2(std::cos(angle), std::sin(angle)) * std::sqrt(1 - tilt * tilt), tilt};
}

std::string listed(glm::dvec3 v) {
    return fmt::format("{:.3f},{:.3f},{:.3f}", v.x, v.y, v.z);
}

}  // namespace

float hour_of(const Scene& scene) {
    const glm::vec3 sun = scene.lighting.sun.direction;
    return std::fmod(std::atan2(sun.y, sun.x) / radians_an_hour + 30, 24.0f);
}

Lighting ViewOverrides::lighting(const Scene& scene) const {
    Lighting lighting = scene.lighting;
    if (hour) lighting.sun.direction = sun_at(scene, *hour);
    // A moon keeps its light.
    if (hour && !std::holds_alternative<NightSky>(lighting.sky))
        lighting.sun.irradiance = Sun::daylight(lighting.sun.direction).irradiance;
    lighting.fog.distance = fog_distance.value_or(lighting.fog.distance);
    return lighting;
}

std::string render_command_for(const Document& document, const ViewOverrides& look, const Camera& camera,
                               const RenderSettings& render, int view_distance, int frame) {
    const Document::Source& source = document.source();
    std::error_code ignored;
    const std::string input = (source.is_minecraft || std::filesystem::is_regular_file(source.input, ignored))
                                  ? std::filesystem::absolute(source.input).string()
                                  : source.input;
    std::string line = fmt::format(
        "karst render {} -o picture.png --size {}x{} --eye {} --target {} --fov {:g} --view-distance {} "
        "--{} --aperture 0",
        shell_word(input), render.size.width, render.size.height, listed(camera.eye), listed(camera.target),
        camera.fov_deg, view_distance,
        camera.projection == Projection::orthographic ? "ortho" : "perspective");
    line += source.reading_words;
    if (source.seed != 0) line += fmt::format(" --seed {}", source.seed);
    if (frame != 0) line += fmt::format(" --frame {}", frame);
    if (look.hour || source.is_voxel_file)
        line += " --sun " + listed(look.lighting(document.scene()).sun.direction);
    if (look.fog_distance) line += fmt::format(" --fog {:.0f}", *look.fog_distance);
    if (look.exposure != 0) line += fmt::format(" --exposure {:.2f}", look.exposure);
    if (!render.foliage) line += " --no-foliage";
    if (look.path_traced || look.mode != ViewMode::lit) return line;
    line += fmt::format(" --renderer {} --quality {}", renderer_options[static_cast<int>(look.mesher)],
                        quality_names[static_cast<int>(render.quality)]);
    if (render.brighten_stops > 0) line += " --auto-exposure";
    if (render.bloom == 0) line += " --bloom 0";
    if (look.view != DebugView::none)
        line += fmt::format(" --debug-view {}", view_names[static_cast<int>(look.view)]);
    return line;
}

}  // namespace karst::app::sandbox
