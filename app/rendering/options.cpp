// Declares the options of `karst render`, with their help, in the groups that --help shows.
#include "rendering/options.h"

#include <fmt/core.h>

#include "gpu_option.h"
#include "karst/formats/animation_file.h"
#include "karst/io/map.h"
#include "values.h"

namespace karst::app {
namespace {

using Text = const std::string&;

template <class T>
auto set_number(T& field, double low, double high) {
    return [&field, low, high](Text text) { field = static_cast<T>(parse_number(text, low, high)); };
}

template <class T>
auto set_number(std::optional<T>& field, double low, double high) {
    return [&field, low, high](Text text) { set_number(field.emplace(), low, high)(text); };
}

template <class T, class Value>
auto set_to(T& field, Value value) {
    return [&field, value](Text) { field = value; };
}

Orbit parse_orbit(Text text) {
    const auto angles = split(text, ',');
    if (angles.size() > 2) throw UsageError(fmt::format("expected YAW or YAW,PITCH, not '{}'", text));
    return {parse_number(angles[0], -3600, 3600),
            angles.size() == 2 ? parse_number(angles[1], -90, 90) : Orbit().pitch_deg};
}

glm::dvec3 parse_sun(Text text) {
    if (split(text, ',').size() == 1)
        throw UsageError(fmt::format("expected YAW,PITCH or x,y,z, not '{}'", text));
    return split(text, ',').size() == 3 ? parse_point(text) : parse_orbit(text).direction();
}

std::optional<SurfacePass> parse_pass(Text text) {
    const int choice = parse_choice(text, "color|depth|normal|albedo");
    return choice == 0 ? std::nullopt : std::optional(static_cast<SurfacePass>(choice - 1));
}

/// It may be too large for all but a picture in tiles, which `check_together` sees to.
ImageSize parse_picture_size(Text text) {
    const auto sides = split(text, 'x');
    if (sides.size() != 2) return parse_size(text);
    const auto side = [&](int i) { return static_cast<int>(parse_integer(sides[i], 1, io::max_map_side)); };
    return {side(0), side(1)};
}

OptionGroup picture_options(RenderOptions& o) {
    return {
        "Picture",
        {
            {"--size", "WxH", "Default: 1280x720, or what sprites or a map cover",
             [&](Text text) {
                 o.path.size = parse_picture_size(text);
                 o.size_given = true;
             }},
            {"--scale", "PIXELS",
             "To a voxel, such as 0.25 or 8, for sprites, --top and --isometric. Default: what fits",
             set_number(o.scale, 1.0 / (1 << max_level), 1000)},
            {"--samples", "N",
             "Paths for each pixel; noisy ones get more and plain ones fewer. Default: 64, or 8 for a map",
             [&](Text text) {
                 o.path.samples = static_cast<int>(parse_integer(text, 1, 1 << 20));
                 o.samples_given = true;
             }},
            {"--denoise", "", "Smooth the noise. The default for PNG", set_to(o.denoise, true)},
            {"--no-denoise", "", "Keep the picture unbiased. The default for .exr and .pfm",
             set_to(o.denoise, false)},
            {"--transparent", "", "Leave the background clear", set_to(o.path.transparent, true)},
            {"--background", "COLOR", "Show this colour, such as '#ffffff', in place of the sky",
             [&](Text text) { o.background = parse_color(text); }},
            {"--ground", "", "Stand the model on an unseen floor that catches its shadow",
             set_to(o.path.ground, true)},
            {"--no-foliage", "", "Leave out grass and flowers", set_to(o.path.foliage, false)},
            {"--pass", "NAME", "color (default), depth, normal or albedo",
             [&](Text text) { o.pass = parse_pass(text); }},
            {"--device", "NAME", "auto (default), cpu or gpu, which may be a software Vulkan driver",
             [&](Text text) { o.device = static_cast<Device>(parse_choice(text, "auto|cpu|gpu")); }},
            gpu_option(o.gpu),
            {"--renderer", "NAME",
             "path (default), sprites, or in real time on the GPU: traced, blocks or smooth",
             [&](Text text) {
                 o.method = static_cast<Method>(parse_choice(text, "path|traced|blocks|smooth|sprites"));
                 o.input.smooth = o.smooth || o.method == Method::smooth;
             }},
            {"--smooth", "", "Trace the terrain as a smooth surface, as for a scene with smooth = true",
             [&](Text) { o.smooth = o.input.smooth = true; }},
        }};
}

OptionGroup finish_options(RenderOptions& o) {
    return {"Finishing a PNG or GIF (the defaults come from the preset, the file or the scene)",
            {
                {"--exposure", "STOPS", "Each stop doubles the brightness", set_number(o.exposure, -30, 30)},
                {"--bloom", "SHARE", "The share of light that spreads as glare; usually 0.03",
                 set_number(o.finish.bloom, 0, 1)},
                {"--vignette", "SHARE", "The share of light that the corners lose",
                 set_number(o.finish.vignette, 0, 1)},
                {"--contrast", "POWER", "From 0.25 to 4; 1 changes nothing",
                 set_number(o.finish.contrast, 0.25, 4)},
                {"--tone", "NAME", "The tone curve: filmic, aces, reinhard or linear",
                 [&](Text text) {
                     o.finish.curve =
                         static_cast<ToneCurve>(parse_choice(text, "filmic|aces|reinhard|linear"));
                 }},
            }};
}

OptionGroup real_time_options(RealTimeOptions& o) {
    static constexpr const char* views =
        "none|levels|steps|normals|albedo|occlusion|history|sun|emitters|bounces|reflections";
    return {"With --renderer traced, blocks or smooth",
            {
                {"--frames", "N", "Frames to draw before the picture is taken. Default: 32",
                 [&](Text text) { o.frames = static_cast<int>(parse_integer(text, 1, 1 << 20)); }},
                {"--quality", "NAME", "low, medium or high (default)",
                 [&](Text text) { o.quality = parse_choice(text, "low|medium|high"); }},
                {"--render-scale", "SHARE", "Trace at this share of the size, from 0.125 to 1, and upscale",
                 set_number(o.scale, 0.125, 1)},
                {"--auto-exposure", "", "Let the eye adapt a PNG, by 2 stops down to 3 up",
                 set_to(o.auto_exposure, true)},
                {"--mesh-on-gpu", "", "Make smooth meshes in a compute shader", set_to(o.mesh_on_gpu, true)},
                {"--debug-view", "NAME",
                 "levels, steps, normals, albedo, occlusion, history, sun, emitters, bounces or reflections",
                 [&](Text text) { o.view = parse_choice(text, views); }},
                {"--timings", "", "Print the time of each pass of the last frame", set_to(o.timings, true)},
            }};
}

void parse_look(Text text, SpriteChoices& o) {
    constexpr std::string_view prefix = "bitmap:";
    if (text.starts_with(prefix) && text.size() > prefix.size()) {
        o.look = LookKind::bitmap;
        o.bitmap_folder = text.substr(prefix.size());
    } else {
        o.look = static_cast<LookKind>(parse_choice(text, "pixel|rect|cube|bitmap:FOLDER"));
    }
}

OptionGroup sprite_options(SpriteChoices& o) {
    return {"With --renderer sprites (isometric, unless there is a camera or an --orbit)",
            {
                {"--look", "NAME",
                 "pixel, rect, cube (default), or bitmap:FOLDER of NUMBER.png, NAME.png or default.png",
                 [&](Text text) { parse_look(text, o); }},
                {"--shading", "NAME", "faces (default), or none for the palette's exact colours",
                 [&](Text text) { o.shading = parse_choice(text, "none|faces") == 1; }},
                {"--outline", "", "Draw a dark line around things", set_to(o.outline, true)},
                {"--outline-color", "COLOR", "The same in this colour",
                 [&](Text text) { o.outline_color = parse_color(text); }},
                {"--sorter", "NAME", "buffer (default), sort or none",
                 [&](Text text) { o.sorter = parse_choice(text, "none|sort|buffer"); }},
            }};
}

OptionGroup motion_options(MotionOptions& o) {
    return {"Many frames (-o walk.png gives walk-0000.png and so on; -o walk.gif gives one file)",
            {
                {"--turntable", "N", "Go once around in N views",
                 [&](Text text) { o.turntable = static_cast<int>(parse_integer(text, 1, 3600)); }},
                {"--animate", "", "Every frame of the animation, from each view", set_to(o.animate, true)},
                {"--sheet", "", "Write one PNG, and a .json atlas as Aseprite does", set_to(o.sheet, true)},
                {"--padding", "PIXELS", "Clear space between and around the frames of a sheet",
                 [&](Text text) {
                     o.padding = static_cast<int>(parse_integer(text, 0, AnimationOptions::max_padding));
                 }},
                {"--normal-map", "", "With a sheet, also write its normals as NAME-normal.png",
                 set_to(o.normal_map, true)},
                {"--fps", "N", "Of a GIF or an atlas, up to 50. Default: 10", set_number(o.fps, 0.01, 50)},
            }};
}

OptionGroup camera_options(ViewOptions& o) {
    return {
        "Camera (Y is up, lengths are in voxels, angles in degrees)",
        {
            {"--orbit", "YAW[,PITCH]",
             "Frame the model from here. 0,0 is +Z. Default: 35,25, or a side that shows more",
             [&](Text text) { o.orbit = parse_orbit(text); }},
            {"--camera", "N", "One of the cameras of a .vox file or a save, from 0",
             [&](Text text) { o.file_camera = static_cast<std::size_t>(parse_integer(text, 0, 1 << 20)); }},
            {"--zoom", "FACTOR", "Above 1 magnifies", set_number(o.zoom, 0.05, 1000)},
            {"--eye", "x,y,z", "Place the camera here, in place of framing the model",
             [&](Text text) { o.eye = parse_point(text); }},
            {"--target", "x,y,z", "Look at this point. Default: the model's middle",
             [&](Text text) { o.target = parse_point(text); }},
            {"--fov", "ANGLE", "The vertical field of view. Default: 30, or the scene's",
             set_number(o.fov_deg, 0.001, 179)},
            {"--ortho", "", "Parallel rays", set_to(o.orthographic, true)},
            {"--perspective", "", "The default, but for sprites and some scenes",
             set_to(o.perspective, true)},
            {"--isometric", "", "Orthographic, from 45,35.26; --orbit YAW picks another corner",
             set_to(o.isometric, true)},
            {"--top", "", "Orthographic, from above, with north (-Z) up; --orbit YAW turns it",
             set_to(o.top, true)},
            {"--aperture", "WIDTH", "The width of the lens, for depth of field",
             set_number(o.aperture, 0, 1e9)},
            {"--focus", "DISTANCE", "What is sharp, with --aperture. Default: the target",
             set_number(o.focus_distance, 0.001, 1e9)},
            {"--view-distance", "N", "How far an endless scene is loaded. Default: 65536",
             [&](Text text) { o.view_distance = static_cast<int>(parse_integer(text, 1, 1 << 22)); }},
            {"--print-camera", "", "Print the options that repeat this view, as for other frames",
             set_to(o.print, true)},
        }};
}

OptionGroup light_options(LightOptions& o) {
    return {
        "Light (a LIGHT is a number, linear r,g,b or '#rrggbb')",
        {
            {"--preset", "NAME",
             "studio, day, dusk or night. A file gets studio, unless you give a sun or sky",
             [&](Text text) {
                 o.preset = static_cast<LightPreset>(parse_choice(text, "studio|day|dusk|night"));
             }},
            {"--floor", "COLOR", "Stand the model on a visible floor",
             [&](Text text) { o.floor_color = parse_color(text); }},
            {"--no-floor", "", "Leave out a preset's floor", set_to(o.no_floor, true)},
            {"--sun", "YAW,PITCH|x,y,z", "Where the sun is. Default: high, to the left of the camera",
             [&](Text text) { o.sun_direction = parse_sun(text); }},
            {"--sun-irradiance", "LIGHT", "Its irradiance. Daylight has about 3.5, and is redder when low",
             [&](Text text) { o.sun_irradiance = parse_light(text); }},
            {"--sun-radius", "ANGLE", "Larger gives softer shadows. Daylight has 1.5",
             set_number(o.sun_radius_deg, 0.05, 45)},
            {"--no-sun", "", "Switch the sun off", set_to(o.no_sun, true)},
            {"--sky", "LIGHT", "A sky of one radiance, in place of daylight",
             [&](Text text) { o.sky_radiance = parse_light(text); }},
            {"--sky-strength", "FACTOR", "Scales any sky", set_number(o.sky_strength, 0, 1e6)},
            {"--fog", "DISTANCE", "63% of a thing fades over this distance; 0 is no fog",
             set_number(o.fog_distance, 0, 1e9)},
            {"--clouds", "SHARE", "How much of the sky they cover, from 0 to 1",
             set_number(o.cloud_cover, 0, 1)},
            {"--environment", "FILE", "An .hdr panorama as the sky, with no sun unless one is asked for",
             [&](Text text) { o.environment = text; }},
            {"--environment-yaw", "ANGLE", "Turns the panorama; above 0, to the left",
             set_number(o.environment_rotation_deg, -3600, 3600)},
        }};
}

OptionGroup material_options(io::Restyling& o) {
    return {
        "Materials (the first two repeat; FROM and WHICH are '#rrggbb', a name, a palette number or all)",
        {
            {"--recolor", "FROM=TO", "Replace a colour",
             [&](Text text) { o.changes.push_back(parse_recolor(text)); }},
            {"--material", "WHICH:KEY=V,...",
             "Set, in order, color, metal, rough, emit, glass, ior, tint-depth, cloud, ripples or backlight",
             [&](Text text) { o.changes.push_back(parse_material_change(text)); }},
            {"--palette", "FILE", "Take colours from a PNG strip, a .gpl or a .hex file",
             [&](Text text) {
                 if (text.empty()) throw UsageError("expected the name of a file");
                 o.palette = text;
             }},
            {"--palette-by", "NAME", "index or nearest. Default: index, if the palette is long enough",
             [&](Text text) { o.by_index = parse_choice(text, "nearest|index") == 1; }},
        }};
}

}  // namespace

std::vector<OptionGroup> render_options(RenderOptions& options) {
    return {input_options(options.input),
            picture_options(options),
            finish_options(options),
            real_time_options(options.real_time),
            sprite_options(options.sprites),
            motion_options(options.motion),
            camera_options(options.view),
            light_options(options.light),
            material_options(options.restyling),
            reading_options(options.input)};
}

std::optional<Orbit> ViewOptions::given_orbit() const {
    if (top) return Orbit{orbit ? orbit->yaw_deg : 0, 90};
    if (isometric) return Orbit{orbit.value_or(Orbit::isometric()).yaw_deg, Orbit::isometric().pitch_deg};
    return orbit;
}

bool RenderOptions::writes_gif() const {
    return extension_of(input.output) == ".gif";
}

bool RenderOptions::traces_smooth(const Scene& scene) const {
    return (input.smooth || scene.smooth) && mesher() == Mesher::none && method != Method::blocks &&
           method != Method::sprites;
}

Mesher RenderOptions::mesher() const {
    if (pass || method == Method::traced || !in_real_time()) return Mesher::none;
    if (method == Method::blocks) return Mesher::blocks;
    return real_time.mesh_on_gpu ? Mesher::smooth_on_gpu : Mesher::smooth;
}

}  // namespace karst::app
