// `karst render`: loads the input, draws each view of each frame with the renderer that was chosen, and
// writes a picture, a numbered series, a GIF or a sprite sheet.
#include <fmt/core.h>

#include <glm/common.hpp>
#include <memory>

#include "batch.h"
#include "karst/formats/animation_file.h"
#include "karst/formats/image_file.h"
#include "karst/render/display.h"
#include "rendering/camera.h"
#include "rendering/devices.h"
#include "rendering/map_picture.h"
#include "rendering/sprite_pictures.h"
#include "terminal.h"

namespace karst::app {
namespace {

Image cpu_picture(const RenderOptions& options, const FrameInput& shown, bool for_screen) {
    ProgressLine progress("Rendering");
    PathOptions path = options.path;
    path.seed = options.input.seed;
    path.denoise = options.denoise.value_or(for_screen);
    path.transparent = path.transparent || options.background.has_value();
    path.textures = shown.scene.textures;
    path.jobs = shown.jobs;
    path.floor = shown.floor;
    path.voxel_size = shown.scene.voxel_size;
    path.progress = [&](float done) {
        progress.show(done);
        return true;
    };
    Image image =
        must(path_trace(shown.voxels, shown.scene.materials, shown.scene.lighting, shown.camera, path));
    return for_screen ? must(finish_picture(std::move(image), shown.scene.finish, shown.scene.exposure))
                      : std::move(image);
}

Image pass_picture(SurfacePass pass, const RenderOptions& options, const FrameInput& shown, bool for_screen,
                   Devices& devices) {
    const TraceRays tracer = devices.tracer(shown.voxels, shown.jobs);
    Image image = must(render_pass(pass, shown.voxels, tracer, shown.scene.materials, shown.camera,
                                   options.path.size, shown.scene.textures));
    return for_screen ? display_pass(pass, std::move(image)) : std::move(image);
}

/// Explains a picture that shows nothing, and prints the camera if asked.
void warn_of_blank_view(const RenderOptions& options, const FrameInput& shown) {
    const Camera& camera = shown.camera;
    const Hit at_eye = shown.voxels.trace({camera.eye, camera.axes().forward});
    if (shown.voxels.bounds().empty()) warn(options.input.path + ": there are no visible voxels");
    if (at_eye.distance == 0 && at_eye.model == 0 && at_eye.material < shown.scene.materials.size() &&
        shown.scene.materials[at_eye.material].opacity != Opacity::translucent) {
        warn("the eye is inside a solid voxel");
    }
    if (options.view.print) print_camera(camera, options.method);
}

bool is_for_screen(const RenderOptions& options) {
    return options.writes_gif() || image_format_of(options.input.output) == ImageFormat::png;
}

void check_usage(const RenderOptions& options) {
    check_together(options);
    if (!options.writes_gif() && !image_format_of(options.input.output))
        throw UsageError(options.input.output + ": a picture's name must end in .png, .gif, .exr or .pfm");
    if (image_format_of(options.input.output) == ImageFormat::pfm && options.path.transparent)
        throw UsageError("--transparent needs .png or .exr, since .pfm has no alpha");
}

/// A series may turn out to have more frames, which `write_pictures` checks before it draws the first.
void check_outputs(const RenderOptions& options, const OutputRule& rule) {
    if (options.writes_series()) {
        must(AnimationWriter::create(options.input.output, {1, 1}, options.turns(),
                                     {.sheet = options.motion.sheet,
                                      .rule = &rule,
                                      .padding = options.motion.padding,
                                      .normal_map = options.motion.normal_map}));
    } else {
        must(rule.check(options.input.output));
    }
}

/// Which of a folder's bitmaps are read depends on the input. With several inputs, all count as read.
std::vector<std::filesystem::path> files_named_by(const RenderOptions& options, const Batch& batch) {
    std::vector<std::filesystem::path> files{options.restyling.palette, options.light.environment};
    std::error_code ignored;
    if (batch.inputs.size() > 1 && options.sprites.look == LookKind::bitmap) {
        for (const auto& entry : std::filesystem::directory_iterator(options.sprites.bitmap_folder, ignored))
            files.push_back(entry.path());
    }
    return files;
}

void warn_of_idle_options(const RenderOptions& options) {
    if (options.method != Method::path && options.samples_given)
        warn("--samples is for the path tracer; the real-time renderers take --frames");
    if (!options.in_real_time() && options.real_time.frames)
        warn(
            "--frames is for the real-time renderers; the path tracer takes --samples, and --animate plays a "
            "model");
    if (options.draws_sprites() && options.gpu) warn("sprites are drawn on the CPU, whatever --gpu says");
    const LightOptions& light = options.light;
    const bool sets_sun = light.sun_direction || light.sun_irradiance || light.sun_radius_deg || light.no_sun;
    const bool sets_sky = light.sky_radiance || light.sky_strength != 1 || !light.environment.empty();
    if (options.draws_sprites() &&
        (sets_sun || sets_sky || light.fog_distance || light.cloud_cover || options.exposure != 0))
        warn("sprites have no sun, sky, fog or exposure");
}

std::vector<std::string> tags_for(const RenderOptions& options) {
    if (!options.animates()) return {"turntable"};
    if (!options.motion.turntable) return {"animation"};
    std::vector<std::string> tags(options.turns());
    for (int turn = 0; turn < options.turns(); ++turn)
        tags[turn] = fmt::format("turn {:g}", 360.0 * turn / options.turns());
    return tags;
}

/// Writes `draw(turn, step)` for each step of the input, from each view. Only a normal map calls
/// `draw_normals`.
void write_pictures(const RenderOptions& options, const OutputRule& rule, std::size_t steps, glm::ivec2 size,
                    glm::ivec2 pivot, const std::function<Image(int, std::size_t)>& draw,
                    const std::function<Image(int, std::size_t)>& draw_normals) {
    const MotionOptions& motion = options.motion;
    const auto picture = [&](int turn, std::size_t step) {
        const bool is_clear = options.path.transparent || (options.draws_sprites() && !options.background);
        return is_clear ? draw(turn, step)
                        : over_background(draw(turn, step), options.background.value_or(glm::vec3(0)));
    };
    if (!options.writes_series()) {
        check_outputs(options, rule);  // The files that the input reads are known by now.
        must(write_image(options.input.output, picture(0, 0), rule));
        return;
    }
    const int count = options.turns() * static_cast<int>(steps);
    AnimationWriter writer = must(AnimationWriter::create(options.input.output, size, count,
                                                          {.fps = motion.fps.value_or(AnimationOptions().fps),
                                                           .sheet = motion.sheet,
                                                           .tags = tags_for(options),
                                                           .pivot = pivot,
                                                           .dither = !options.draws_sprites(),
                                                           .rule = &rule,
                                                           .padding = motion.padding,
                                                           .normal_map = motion.normal_map}));
    ProgressLine progress("Frames");
    for (int i = 0; i < count; ++i) {
        const int turn = i / static_cast<int>(steps);
        const Image colors = picture(turn, i % steps);
        must(writer.add(colors, motion.normal_map ? draw_normals(turn, i % steps) : Image()));
        progress.show(static_cast<float>(i + 1) / static_cast<float>(count));
    }
    std::ranges::for_each(writer.notes(), note);
}

void render_lit(const RenderOptions& options, const OutputRule& rule, RenderInput& source, Devices& devices,
                JobSystem* jobs) {
    const CameraRig rig = make_rig(options, source, jobs);
    source.headroom = rig.headroom;
    FrameLoader loader(options, source, jobs);
    devices.begin_input();
    const bool for_screen = is_for_screen(options);
    loader.lay_floor(rig,
                     options.pass || options.motion.normal_map || devices.draws(source.scene, for_screen));
    const ImageSize size = options.path.size;
    const glm::ivec2 pivot(glm::round(glm::clamp(view_of(rig.camera, size).project(rig.pivot), -1e9, 1e9)));
    write_pictures(
        options, rule, source.frames.size(), {size.width, size.height}, pivot,
        [&](int turn, std::size_t step) {
            const FrameInput& shown = loader.at(step, rig.turned(360.0 * turn / options.turns()));
            if (turn + 1 == options.turns() && step + 1 == source.frames.size()) loader.end_loading();
            if (turn == 0 && step == 0) warn_of_blank_view(options, shown);
            if (options.pass) return pass_picture(*options.pass, options, shown, for_screen, devices);
            std::optional<Image> picture = devices.picture(shown, for_screen);
            return picture ? std::move(*picture) : cpu_picture(options, shown, for_screen);
        },
        [&](int turn, std::size_t step) {
            const FrameInput& shown = loader.at(step, rig.turned(360.0 * turn / options.turns()));
            return in_picture_space(pass_picture(SurfacePass::normal, options, shown, false, devices),
                                    shown.camera);
        });
}

/// Sets what the user left open from a save's setup. The options serve each input in turn, so an input with
/// no setup puts the defaults back.
void take_size_and_samples(RenderOptions& options, const RenderInput& source) {
    // The window's own limits. A save may be anyone's, and must not keep a machine busy for days unasked.
    constexpr int largest_side = 8192;
    constexpr int most_samples = 4096;
    PathOptions own;
    bool has_setup = false;
    if (source.setup && !source.tiled && options.method != Method::sprites) {
        has_setup = true;
        own.size = source.setup->size;
        own.samples = source.setup->samples;
    }
    if (!options.size_given) options.path.size = own.size;
    if (!options.samples_given) options.path.samples = own.samples;
    if (!has_setup || (options.size_given && options.samples_given)) return;

    std::string taken;
    std::string needed;
    if (!options.size_given) {
        taken = fmt::format(" --size {}x{}", own.size.width, own.size.height);
        if (std::max(own.size.width, own.size.height) > largest_side) needed = "--size";
    }
    if (!options.samples_given) {
        taken += fmt::format(" --samples {}", own.samples);
        if (own.samples > most_samples) needed += needed.empty() ? "--samples" : " and --samples";
    }
    const std::string message = fmt::format("{}: its picture setup has{}", options.input.path, taken);
    if (!needed.empty()) {
        throw std::runtime_error(
            fmt::format("{}, but a save may ask for at most {} pixels a side and {} samples; give {}",
                        message, largest_side, most_samples, needed));
    }
    note(message);
}

void render(RenderOptions& options, Devices& devices, const OutputRule& rule) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    RenderInput source = load_render_input(options, jobs.get());
    take_size_and_samples(options, source);
    if (source.tiled) {
        render_map(options, rule, source, jobs.get());
        return;
    }
    if (!options.draws_sprites()) {
        render_lit(options, rule, source, devices, jobs.get());
        return;
    }
    SpritePictures sprites(options, source, jobs.get());
    write_pictures(options, rule, source.frames.size(), sprites.framing().size, sprites.framing().pivot,
                   std::bind_front(&SpritePictures::draw, &sprites),
                   std::bind_front(&SpritePictures::draw_normals, &sprites));
}

void run_render(const Batch& batch, RenderOptions options) {
    if (batch.output.empty()) throw UsageError("name the picture to write, with -o FILE");
    options.input.uses_authored =
        options.method != Method::sprites && !options.light.preset && !options.light.names_light();
    options.input.seeds_noise = options.method != Method::sprites && !options.pass;
    if (options.gpu && options.device == Device::automatic) options.device = Device::gpu;
    Devices devices(options);
    const auto check = [&] {
        check_usage(options);
        warn_of_idle_options(options);
    };
    batch.run(options.input, {.default_extension = ".png",
                              .replaces = OutputRule::Replace::renders,
                              .also_reads = files_named_by(options, batch),
                              .check_usage = check,
                              .check_outputs = std::bind_front(check_outputs, std::cref(options)),
                              .work = std::bind_front(render, std::ref(options), std::ref(devices)),
                              .beside_suffix = options.motion.normal_map ? "-normal" : ""});
}

}  // namespace

Command render_command() {
    const auto options = std::make_shared<RenderOptions>();
    const auto batch = std::make_shared<Batch>();
    std::vector<OptionGroup> groups = render_options(*options);
    groups.insert(
        groups.begin(),
        {"Options",
         {{"INPUT...", "FILE", input_kinds, [=](const std::string& text) { batch->inputs.push_back(text); }},
          {"-o,--output", "FILE",
           "Required: a picture, or a folder. .png and .gif are tone mapped; .exr and .pfm hold "
           "linear radiance",
           [=](const std::string& text) { batch->output = text; }},
          {"--to", "FORMAT", "For a folder: png (default), gif, exr or pfm",
           [=](const std::string& text) { batch->choose_format(text, "png|gif|exr|pfm"); }},
          {"--force", "", "Also replace a file that Karst did not render, or that has been changed since",
           [=](const std::string&) { batch->force = true; }}}});
    return {"render", "Make a picture of a voxel file, a scene or a world",
            "Examples:\n"
            "  karst render demo -o demo.png\n"
            "  karst render demo -o demo.png --renderer traced\n"
            "  karst render village -o village.png --renderer blocks\n"
            "  karst render MyWorld -o map.png --isometric\n"
            "  karst render MyWorld -o map.png --top --scale 2\n"
            "  karst render castle.vox -o castle.png\n"
            "  karst render builds/*.schem -o pictures/\n"
            "  karst render castle.vox -o icon.png --size 512x512 --isometric --ground --transparent\n"
            "  karst render castle.vox -o dusk.png --orbit 200,20 --preset dusk\n"
            "  karst render castle.vox -o spin.gif --turntable 36 --size 480x480\n"
            "  karst render knight.vox -o knight.png --renderer sprites --outline --turntable 8 --sheet\n"
            "  karst render castle.vox -o gold.png --material 'all:color=#ffc35a,metal=1,rough=0.3'",
            std::move(groups), [=] { run_render(*batch, *options); }};
}

}  // namespace karst::app
