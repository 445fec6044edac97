// Stages, renders and encodes pictures.
#include <cstring>

#include "bindings/arrays.h"
#include "karst/formats/image_file.h"
#include "karst/io/staging.h"
#include "karst/render/display.h"
#include "karst/render/path_tracer.h"
#include "karst/sprite/framing.h"
#include "karst/voxel/summary.h"

namespace karst::python {
namespace {

using Rgba8 = nb::ndarray<const std::uint8_t, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;
using SizePair = std::pair<int, int>;

Image image_of(const Rgba8& pixels) {
    const auto side = [&](int axis) {
        return static_cast<int>(std::min<std::size_t>(pixels.shape(axis), 1 << 30));
    };
    must(ImageSize{side(1), side(0)}.check());
    std::vector<glm::u8vec4> copy(pixels.size() / 4);
    std::memcpy(static_cast<void*>(copy.data()), pixels.data(), pixels.size());
    return Image::from_srgb8(side(1), side(0), std::move(copy));
}

struct Tracing {
    std::optional<int> samples;
    std::uint32_t seed;
    bool denoise, transparent;
    std::optional<glm::vec3> background;
    float exposure;
    int threads;
};

std::vector<std::uint8_t> render_stage(const io::Stage& stage, const Tracing& tracing, Task& task) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(tracing.threads);
    const Scene& scene = stage.scene;
    const PathOptions options{
        .size = stage.size,
        .samples = tracing.samples.value_or(stage.samples.value_or(PathOptions().samples)),
        .seed = tracing.seed,
        .denoise = tracing.denoise,
        .transparent = tracing.transparent || tracing.background,
        .jobs = jobs.get(),
        .progress = task.reporter(),
        .textures = scene.textures,
        .floor = stage.floor,
        .voxel_size = scene.voxel_size};
    Image image = must(path_trace(stage.voxels, scene.materials, scene.lighting, stage.camera, options));
    image = must(finish_picture(std::move(image), scene.finish, scene.exposure + tracing.exposure));
    if (!tracing.transparent)
        image = over_background(std::move(image), tracing.background.value_or(glm::vec3(0)));
    return to_rgba8(image);
}

std::pair<SizePair, std::vector<std::uint8_t>> draw_sprite(const Frozen& voxels, double yaw_deg,
                                                           std::optional<double> pitch_deg, double scale,
                                                           const SpriteOptions& options) {
    const Scene& scene = voxels.scene;
    SpriteSequence sequence(scene.models, {without_invisible(voxels.volume, scene.materials)},
                            {voxels.frame});
    sequence.set_looks(scene.materials, scene.textures,
                       [](const MaterialTable& materials, const Textures& textures, bool /*is_own*/) {
                           return LookTable(materials, LookKind::cube, textures);
                       });
    SpriteView view = pitch_deg ? SpriteView::orthographic(-Orbit{yaw_deg, *pitch_deg}.direction())
                                : SpriteView::isometric(yaw_deg, 1);
    view.target = must(bounds_of(sequence)).foot();
    const SpriteFraming framing = must(frame_sprites(sequence, {view}, scale, options));
    return {{framing.size.x, framing.size.y},
            to_rgba8(must(draw_sprites(must(sequence.at(0)), framing.views[0], framing.size, options)))};
}

void bind_cameras(nb::module_& module) {
    nb::enum_<LightPreset>(module, "LightPreset")
        .value("studio", LightPreset::studio)
        .value("day", LightPreset::day)
        .value("dusk", LightPreset::dusk)
        .value("night", LightPreset::night);
    nb::class_<Camera>(module, "Camera")
        .def_static("create",
                    [](glm::dvec3 eye, glm::dvec3 target, double fov_deg, bool orthographic, double aperture,
                       double focus_distance) {
                        const Camera camera{
                            eye,      target,
                            fov_deg,  orthographic ? Projection::orthographic : Projection::perspective,
                            aperture, focus_distance};
                        must(camera.check());
                        return camera;
                    })
        .def("fields", [](const Camera& self) {
            return std::tuple(self.eye, self.target, self.fov_deg,
                              self.projection == Projection::orthographic, self.aperture,
                              self.focus_distance);
        });
}

void bind_stages(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<io::Stage>(module, "Stage")
        .def("camera", [](const io::Stage& self) { return self.camera; })
        .def("size", [](const io::Stage& self) { return SizePair(self.size.width, self.size.height); })
        .def(
            "render",
            [](const io::Stage& self, std::optional<int> samples, std::uint32_t seed, bool denoise,
               bool transparent, std::optional<glm::vec3> background, float exposure, int threads,
               const Progress& progress) {
                const Tracing tracing{samples, seed, denoise, transparent, background, exposure, threads};
                return to_array(
                    run_long(progress, [&](Task& task) { return render_stage(self, tracing, task); }));
            },
            "samples"_a.none(), "seed"_a, "denoise"_a, "transparent"_a, "background"_a.none(), "exposure"_a,
            "threads"_a, "progress"_a.none());

    module.def(
        "stage",
        [](Source& source, std::optional<SizePair> size, std::optional<Box> region, std::optional<int> frame,
           std::optional<Camera> camera, std::optional<std::pair<double, double>> orbit, bool orthographic,
           std::optional<LightPreset> preset, bool floor, std::optional<glm::vec3> floor_color,
           bool transparent, int view_distance, int threads, const Progress& progress) {
            io::StageOptions options{.region = region,
                                     .frame = frame,
                                     .camera = camera,
                                     .orthographic = orthographic,
                                     .preset = preset,
                                     .floor = floor,
                                     .floor_color = floor_color,
                                     .transparent = transparent,
                                     .view_distance = view_distance};
            if (size) options.size = ImageSize{size->first, size->second};
            if (orbit) options.orbit = Orbit{orbit->first, orbit->second};
            return run_long(progress, [&](Task& task) {
                const std::unique_ptr<JobSystem> jobs = make_thread_pool(threads);
                options.jobs = jobs.get();
                options.progress = task.reporter();
                return source.use([&](io::Input& input) { return must(io::stage_picture(input, options)); });
            });
        },
        "source"_a, "size"_a.none(), "region"_a.none(), "frame"_a.none(), "camera"_a.none(), "orbit"_a.none(),
        "orthographic"_a, "preset"_a.none(), "floor"_a, "floor_color"_a.none(), "transparent"_a,
        "view_distance"_a, "threads"_a, "progress"_a.none());
}

}  // namespace

void bind_pictures(nb::module_& module) {
    bind_cameras(module);
    bind_stages(module);
    module.def(
        "sprite",
        [](const Frozen& voxels, double yaw_deg, std::optional<double> pitch_deg, double scale,
           bool outline) {
            const SpriteOptions options{.outline = outline ? std::optional(outline_ink) : std::nullopt};
            auto [size, pixels] =
                run_long({}, [&](Task&) { return draw_sprite(voxels, yaw_deg, pitch_deg, scale, options); });
            return std::pair(size, to_array(std::move(pixels)));
        },
        nb::arg("voxels"), nb::arg("yaw"), nb::arg("pitch").none(), nb::arg("scale"), nb::arg("outline"));
    module.def("encode_png", [](const Rgba8& pixels) {
        const std::vector<std::uint8_t> file =
            run_long({}, [&](Task&) { return must(png_bytes(image_of(pixels))); });
        return nb::bytes(file.data(), file.size());
    });
    module.def("write_picture", [](const std::filesystem::path& path, const Rgba8& pixels, bool replace) {
        const OutputRule rule(replace ? OutputRule::Replace::anything : OutputRule::Replace::renders,
                              "replace=True allows that");
        run_unlocked([&] { must(write_image(path, image_of(pixels), rule)); });
    });
}

}  // namespace karst::python
