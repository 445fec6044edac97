#include "rendering/map_picture.h"

#include <fmt/core.h>

#include <utility>

#include "karst/core/color.h"
#include "karst/formats/image_file.h"
#include "karst/io/map.h"
#include "rendering/camera.h"
#include "rendering/light.h"
#include "terminal.h"

namespace karst::app {
namespace {

/// From lower down, a tile would look through much of the world.
constexpr double lowest_map_pitch_deg = 10;
constexpr Srgb8 map_backdrop{0x1c, 0x21, 0x28};

std::optional<glm::vec3> backdrop_for(const RenderOptions& options) {
    if (options.path.transparent) return std::nullopt;
    return options.background.value_or(options.pass ? glm::vec3(0) : to_linear(map_backdrop));
}

io::MapOptions map_options(const RenderOptions& options, const RenderInput& source, JobSystem* jobs) {
    std::shared_ptr<const Image> panorama;
    if (!options.light.environment.empty())
        panorama = std::make_shared<Image>(must(read_hdr(options.light.environment)));
    const Orbit orbit = options.view.given_orbit().value_or(Orbit());
    io::MapOptions map{.orbit = orbit,
                       .region = options.input.region,
                       .pixels_per_voxel = options.scale,
                       .size = options.size_given ? std::optional(options.path.size) : std::nullopt,
                       .target = options.view.target,
                       .zoom = options.view.zoom,
                       .frame = options.input.frame,
                       .pass = options.pass,
                       .light = make_light(options, source, orbit, panorama),
                       .background = backdrop_for(options),
                       .restyling = source.restyling,
                       .smooth = options.traces_smooth(source.scene),
                       .seed = options.input.seed,
                       .denoise = options.denoise,
                       .foliage = options.path.foliage,
                       .jobs = jobs};
    const bool is_denoised =
        options.denoise.value_or(image_format_of(options.input.output) == ImageFormat::png);
    if (options.samples_given || !is_denoised) map.samples = options.path.samples;
    map.restyling.must_match = !source.input.minecraft;
    return map;
}

/// A file becomes a world, since only that has coarse levels.
World& world_of(RenderInput& source, const RenderOptions& options, io::Restyling& restyling,
                JobSystem* jobs) {
    io::Input& input = source.input;
    if (input.world) return *input.world;
    Volume voxels = must(input.volume(options.input.region, options.input.frame));
    // A palette goes by the materials in use, which are known only while the voxels are at hand.
    Scene scene = source.scene;
    std::ranges::for_each(or_usage_error(io::restyle(scene, {&voxels, 1}, std::exchange(restyling, {}))),
                          warn);
    return input.world.emplace(must(
        World::create(voxels, std::move(scene), {.jobs = jobs, .memory_bytes = options.input.memory_bytes})));
}

Error with_map_advice(Error error) {
    if (error.code == ErrorCode::too_large)
        error.message += "; give a smaller --scale or --size, or a --region";
    return with_advice(std::move(error));
}

}  // namespace

bool is_map_view(const RenderOptions& options) {
    const ViewOptions& view = options.view;
    const bool is_framed = view.given_orbit() || options.input.region;
    return view.is_parallel() && !view.eye && !view.file_camera && is_framed &&
           view.given_orbit().value_or(Orbit()).pitch_deg >= lowest_map_pitch_deg;
}

const char* obstacle_to_tiles(const RenderOptions& options) {
    if (options.method != Method::path) return "this --renderer";
    if (options.device == Device::gpu) return "a GPU";
    if (options.writes_series()) return "a GIF or many frames";
    if (options.path.ground) return "--ground";
    if (options.view.aperture > 0.0) return "--aperture";
    return nullptr;
}

bool demands_tiles(const RenderOptions& options) {
    return (options.scale && options.method != Method::sprites) || !options.path.size.check();
}

void render_map(const RenderOptions& options, const OutputRule& rule, RenderInput& source, JobSystem* jobs) {
    const std::string prefix = options.input.path + ": ";
    if (options.light.floor_color || options.light.fog_distance > 0.0f)
        warn(prefix + "a picture in tiles has no floor and no fog");
    if (options.view.view_distance != ViewOptions().view_distance)
        warn(
            prefix +
            "a picture in tiles shows all the terrain, whatever --view-distance says; --region takes a part");
    io::MapOptions map = map_options(options, source, jobs);
    World& world = world_of(source, options, map.restyling, jobs);
    std::optional<ProgressLine> progress(std::in_place, "Framing");
    map.progress = [&, shown = io::MapStage::framing](io::MapStage stage, float done) mutable {
        if (std::exchange(shown, stage) != stage) progress.emplace("Rendering");
        progress->show(done);
        return true;
    };
    Result<io::MapReport> written = io::write_map(options.input.output, world, map, rule);
    progress.reset();
    warn_of_problems(world);
    const io::MapReport report = must(std::move(written).map_error(with_map_advice));
    for (const std::string& warning : report.warnings) warn(warning);
    if (report.tiles == 0) warn(prefix + "there are no visible voxels");
    if (!options.size_given && !options.scale) {
        note(fmt::format("{}{}x{} pixels, at --scale {}", prefix, report.size.width, report.size.height,
                         report.pixels_per_voxel));
    }
    if (options.view.print) print_camera(report.camera, options.method);
}

}  // namespace karst::app
