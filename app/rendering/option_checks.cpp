// Refuses the combinations of `karst render` options that contradict each other.
#include "rendering/options.h"

#include <fmt/core.h>

#include "rendering/map_picture.h"

namespace karst::app {
namespace {

void refuse(bool clash, const char* message) {
    if (clash) throw UsageError(message);
}

void check_view(const RenderOptions& o) {
    refuse(o.view.eye && (o.view.orbit || o.view.isometric), "--eye cannot go with --orbit or --isometric");
    refuse(o.view.file_camera && (o.view.orbit || o.view.isometric),
           "--camera cannot go with --orbit or --isometric");
    refuse(o.light.floor_color && (o.light.no_floor || o.path.ground),
           "--floor cannot go with --no-floor or --ground");
    refuse(o.view.perspective && (o.view.orthographic || o.view.isometric),
           "--perspective cannot go with --ortho or --isometric");
    refuse(o.view.top && (o.view.eye || o.view.file_camera || o.view.isometric || o.view.perspective),
           "--top cannot go with --eye, --camera, --isometric or --perspective");
}

void check_tiles(const RenderOptions& o) {
    if (!demands_tiles(o)) return;
    const char* const obstacle = obstacle_to_tiles(o);
    if (is_map_view(o) && obstacle == nullptr) return;
    const Result<> fits = o.path.size.check();
    const std::string cause = fits ? "--scale needs --renderer sprites, or a picture in tiles"
                                   : "--size: " + fits.error().message + ", unless it is drawn in tiles";
    throw UsageError(is_map_view(o) ? fmt::format("{}, which cannot go with {}", cause, obstacle)
                                    : cause + ", as with --top or --isometric");
}

void check_motion(const RenderOptions& o) {
    refuse(o.motion.animate && o.input.frame_given, "--frame cannot go with --animate");
    refuse(o.motion.sheet && extension_of(o.input.output) != ".png",
           "--sheet needs an output that ends in .png");
    refuse(!o.motion.sheet && (o.motion.padding > 0 || o.motion.normal_map),
           "--padding and --normal-map need --sheet");
    refuse(o.motion.fps && !o.motion.sheet && !o.writes_gif(),
           "--fps needs --sheet or an output that ends in .gif");
}

void check_sprites(const RenderOptions& o) {
    const SpriteChoices& s = o.sprites;
    if (o.method != Method::sprites) {
        refuse(s.look || s.shading || s.sorter || s.outline || s.outline_color,
               "--look, --shading, --outline and --sorter need --renderer sprites");
        return;
    }
    refuse(o.pass && !o.view.eye,
           "with --renderer sprites, --pass needs --eye; --shading none gives plain colours");
    refuse(o.scale && o.view.eye, "--scale cannot go with --eye, where --size and --fov set the scale");
    refuse(o.path.ground || o.denoise == true || o.view.aperture > 0.0,
           "--ground, --denoise and --aperture need --renderer path");
    const FinishOptions& f = o.finish;
    refuse(f.bloom || f.vignette || f.contrast || f.curve || o.light.preset || o.light.floor_color,
           "--bloom, --vignette, --contrast, --tone, --preset and --floor cannot go with --renderer sprites");
    refuse(o.real_time.timings, "--timings cannot go with --renderer sprites");
}

}  // namespace

void check_together(const RenderOptions& o) {
    check_view(o);
    refuse(o.restyling.by_index && o.restyling.palette.empty(), "--palette-by needs --palette");
    refuse(o.smooth && (o.method == Method::blocks || o.method == Method::sprites),
           "--smooth cannot go with --renderer blocks or sprites");
    refuse(o.gpu && o.device == Device::cpu, "--gpu cannot go with --device cpu");
    check_motion(o);
    check_sprites(o);
    check_tiles(o);
    refuse(o.background && o.path.transparent, "--background cannot go with --transparent");
    refuse(o.background && o.pass && o.pass != SurfacePass::albedo,
           "--background cannot go with a depth or normal pass");
    refuse(o.light.environment_rotation_deg != 0 && o.light.environment.empty(),
           "--environment-yaw needs --environment");
    refuse(o.light.sky_radiance && !o.light.environment.empty(), "--sky cannot go with --environment");
    refuse(o.light.no_sun && o.light.sun_irradiance, "--no-sun cannot go with --sun-irradiance");
    const RealTimeOptions& r = o.real_time;
    refuse(!o.in_real_time() && (r.quality || r.view || r.scale || r.auto_exposure),
           "--quality, --render-scale, --auto-exposure and --debug-view need --renderer "
           "traced, blocks or smooth");
    refuse(r.mesh_on_gpu && o.method != Method::smooth, "--mesh-on-gpu needs --renderer smooth");
    refuse(r.timings && !o.in_real_time() && o.device != Device::gpu,
           "--timings needs a real-time renderer or --device gpu");
    refuse(r.view && o.pass, "--debug-view cannot go with --pass");
    if (o.pass || o.method == Method::sprites) return;
    const bool on_gpu = o.in_real_time() || o.device == Device::gpu;
    refuse(o.in_real_time() && o.device == Device::cpu,
           "a real-time renderer needs a Vulkan device; --renderer path runs on the CPU");
    refuse(on_gpu && o.path.ground, "--ground needs the path tracer on the CPU");
    refuse(!o.in_real_time() && on_gpu && o.denoise == true, "--denoise needs the path tracer on the CPU");
    refuse(o.in_real_time() && o.view.aperture > 0.0, "--aperture needs --renderer path");
}

}  // namespace karst::app
