// The light starts from a preset, a scene, a save's setup or a file's own settings. Each option then replaces
// the part that it names.
#include "rendering/light.h"

namespace karst::app {
namespace {

/// Whether the picture is left to Karst and to the file's author.
bool is_default_light(const RenderOptions& options, const RenderInput& source) {
    return source.input.file && !source.setup && !options.light.preset && !options.light.names_light();
}

bool has_own_backdrop(const RenderOptions& options) {
    return options.path.transparent || options.background || options.path.ground;
}

/// A picture that may be one of a set, such as an icon or a single frame, must be lit as the others are. More
/// light would also wash out a floor of the user's own colour.
bool adapts_to_palette(const RenderOptions& options) {
    return !has_own_backdrop(options) && !options.view.eye && !options.input.frame_given &&
           !options.light.floor_color && !options.light.names_light();
}

LightSetup starting_light(const RenderOptions& options, const RenderInput& source, Orbit view) {
    const float room = adapts_to_palette(options) ? source.headroom : 1;
    if (options.light.preset) {
        LightSetup setup = light_setup(*options.light.preset, view, room);
        setup.lighting.fog = source.scene.lighting.fog;
        setup.lighting.clouds = source.scene.lighting.clouds;
        return setup;
    }
    if (source.setup) return {source.scene.lighting, source.setup->exposure, source.setup->finish};
    if (is_default_light(options, source)) return io::light_of_file(source.authored, view, room);
    if (source.input.file) return {light_setup(LightPreset::day, view).lighting};
    if (source.input.minecraft && (options.input.region || source.tiled)) return io::minecraft_daylight(view);
    return {source.scene.lighting, source.scene.exposure, source.scene.finish};
}

void apply_options(const LightOptions& options, Lighting& lighting) {
    const float radius = options.sun_radius_deg.value_or(lighting.sun.radius_deg);
    const bool studio = options.preset && !std::holds_alternative<DaylightSky>(lighting.sky);
    if (options.sun_direction && (studio || std::holds_alternative<NightSky>(lighting.sky))) {
        lighting.sun.direction = *options.sun_direction;  // A studio's lamp, or the moon, keeps its colour.
    } else if (options.sun_direction) {
        lighting.sun = Sun::daylight(*options.sun_direction);
    }
    lighting.sun.radius_deg = radius;
    const bool only_panorama = !options.environment.empty() && !options.sun_direction;
    if (options.no_sun || only_panorama) lighting.sun.irradiance = glm::vec3(0);
    lighting.sun.irradiance = options.sun_irradiance.value_or(lighting.sun.irradiance);
    if (options.sky_radiance) lighting.sky = UniformSky{*options.sky_radiance};
    if (auto* const sky = std::get_if<UniformSky>(&lighting.sky)) sky->radiance *= options.sky_strength;
    if (auto* const sky = std::get_if<DaylightSky>(&lighting.sky)) sky->strength *= options.sky_strength;
    if (auto* const sky = std::get_if<NightSky>(&lighting.sky)) sky->strength *= options.sky_strength;
    lighting.clouds.cover = options.cloud_cover.value_or(lighting.clouds.cover);
    lighting.fog.distance = options.fog_distance.value_or(lighting.fog.distance);
    or_usage_error(lighting.check());
}

}  // namespace

LightSetup make_light(const RenderOptions& options, const RenderInput& source, Orbit view,
                      const std::shared_ptr<const Image>& panorama) {
    LightSetup setup = starting_light(options, source, view);
    const LightOptions& light = options.light;
    apply_options(light, setup.lighting);
    if (panorama) {
        setup.lighting.sky = EnvironmentSky{panorama, light.sky_strength, light.environment_rotation_deg};
        must(setup.lighting.check(), light.environment + ": ");
    }
    setup.exposure += options.exposure;
    const FinishOptions& given = options.finish;
    Finish& finish = setup.finish;
    // A vignette would darken a cut-out model, and not what is put behind it.
    if (options.path.transparent || options.background || source.tiled) finish.vignette = 0;
    finish = {given.bloom.value_or(finish.bloom), given.vignette.value_or(finish.vignette),
              given.contrast.value_or(finish.contrast), given.curve.value_or(finish.curve)};
    return setup;
}

std::optional<glm::vec3> floor_color(const RenderOptions& options, const RenderInput& source) {
    if (source.streamed) return std::nullopt;
    if (options.light.floor_color) return options.light.floor_color;
    const bool staged = options.light.preset || is_default_light(options, source);
    const bool shows_surfaces = options.pass || options.motion.normal_map;
    if (shows_surfaces || options.light.no_floor || has_own_backdrop(options)) return std::nullopt;
    if (!staged) return source.setup ? source.setup->floor : std::nullopt;
    return starting_light(options, source, {}).floor_color;
}

}  // namespace karst::app
