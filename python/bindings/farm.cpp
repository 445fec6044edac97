// Plans a job, draws its parts one at a time, and joins them. Plans and parts cross to Python as plain tuples
// and arrays, so that they can go to other machines. karst.farm lets one thread at a time use each object.
#include <cstring>
#include <set>

#include "bindings/arrays.h"
#include "karst/formats/animation_file.h"
#include "karst/io/series.h"
#include "karst/io/tiles.h"
#include "karst/render/display.h"

namespace karst::python {
namespace {

using FarmPair = std::pair<int, int>;
/// The eye, the target, the angle, whether it is orthographic, the aperture and the focus.
using CameraFields = std::tuple<glm::dvec3, glm::dvec3, double, bool, double, double>;
using ShotFields =
    std::tuple<CameraFields, int, std::pair<double, double>, float, std::optional<std::pair<glm::vec3, int>>>;
/// The size, the side of a tile, the corner, the scale and the level.
using LayoutFields = std::tuple<FarmPair, int, std::pair<double, double>, double, int>;
template <class Number>
using PixelsIn = nb::ndarray<const Number, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;
/// The corner, the width, and the pixels in a flat array.
using PatchOut = std::tuple<int, int, int, nb::ndarray<nb::numpy, float>>;

Camera camera_from(const CameraFields& fields) {
    const auto& [eye, target, fov_deg, parallel, aperture, focus] = fields;
    return {eye,      target, fov_deg, parallel ? Projection::orthographic : Projection::perspective,
            aperture, focus};
}

io::Shot shot_from(const ShotFields& fields) {
    const auto& [camera, frame, view, headroom, floor] = fields;
    io::Shot shot{camera_from(camera), frame, {view.first, view.second}, headroom};
    if (floor) shot.floor = Floor{floor->first, floor->second};
    return shot;
}

ShotFields fields_of_shot(const io::Shot& shot) {
    const Camera& camera = shot.camera;
    return {{camera.eye, camera.target, camera.fov_deg, camera.projection == Projection::orthographic,
             camera.aperture, camera.focus_distance},
            shot.frame,
            {shot.light_view.yaw_deg, shot.light_view.pitch_deg},
            shot.headroom,
            shot.floor ? std::optional(std::pair(shot.floor->color, shot.floor->height)) : std::nullopt};
}

io::TileGrid grid_from(FarmPair size, int side) {
    return {{size.first, size.second}, side};
}

PatchOut patch_out(const io::TilePatch& patch) {
    const std::span<const glm::vec4> pixels = patch.pixels.pixels();
    std::vector<float> numbers(4 * pixels.size());
    std::memcpy(numbers.data(), pixels.data(), pixels.size_bytes());
    return {patch.corner.x, patch.corner.y, patch.pixels.width(), to_array(std::move(numbers))};
}

template <class Number>
Image image_from(const PixelsIn<Number>& pixels) {
    const auto side = [&](int axis) {
        return static_cast<int>(std::min<std::size_t>(pixels.shape(axis), 1 << 30));
    };
    must(ImageSize{side(1), side(0)}.check());
    if constexpr (std::is_same_v<Number, float>) {
        Image image(side(1), side(0));
        std::memcpy(static_cast<void*>(image.pixels().data()), pixels.data(), pixels.nbytes());
        return image;
    } else {
        std::vector<glm::u8vec4> bytes(pixels.size() / 4);
        std::memcpy(static_cast<void*>(bytes.data()), pixels.data(), pixels.nbytes());
        return Image::from_srgb8(side(1), side(0), std::move(bytes));
    }
}

/// What a job's pictures look like. The fields are those of `io::StageOptions`, `PathOptions` and
/// `io::MapOptions`.
struct FarmSettings {
    std::optional<FarmPair> size;
    std::optional<Box> region;
    std::optional<int> frame, samples, tile_side;
    std::optional<CameraFields> camera;
    std::optional<std::pair<double, double>> orbit;
    std::optional<LightPreset> preset;
    std::optional<glm::vec3> floor_color, background;
    std::optional<double> scale;
    std::optional<glm::dvec3> target;
    bool orthographic = false, floor = true, transparent = false, denoise = true, for_screen = true;
    int view_distance = Loader().view_distance;
    std::uint32_t seed = 0;
    float exposure = 0;
};

/// What the library says as it reads. A world keeps the callbacks, and may call them on any thread.
struct ReadingNotes {
    std::mutex mutex;
    std::map<std::filesystem::path, std::filesystem::file_time_type> times;  // From just before each read.
    std::vector<std::string> lines;
};

std::filesystem::file_time_type time_of_file(const std::filesystem::path& path) {
    std::error_code ignored;
    return is_regular_file(path, ignored) ? last_write_time(path, ignored)
                                          : std::filesystem::file_time_type();
}

class FarmRenderer {
public:
    FarmRenderer(const std::filesystem::path& path, io::InputOptions options, FarmSettings settings,
                 int threads)
        : settings_(std::move(settings)), jobs_(make_thread_pool(threads)) {
        options.world.jobs = jobs_.get();
        options.on_read = [notes = notes_](const std::filesystem::path& file) {
            const std::scoped_lock lock(notes->mutex);
            notes->times.try_emplace(file, time_of_file(file));
        };
        options.print = [notes = notes_](std::string_view line) {
            const std::scoped_lock lock(notes->mutex);
            notes->lines.emplace_back(line);
        };
        if (std::error_code ignored; exists(path, ignored)) options.on_read(path);
        input_ = must(io::open(path, options));
        world_options_ = options.world;
        if (input_.file) std::ranges::for_each(input_.file->warnings, options.print);
    }

    /// Each file or folder that it has read, and whether that file has changed since.
    [[nodiscard]] std::vector<std::pair<std::filesystem::path, bool>> places() const {
        const std::scoped_lock lock(notes_->mutex);
        std::vector<std::pair<std::filesystem::path, bool>> places;
        places.reserve(notes_->times.size());
        for (const auto& [path, time] : notes_->times) places.emplace_back(path, time != time_of_file(path));
        return places;
    }

    std::vector<Text> take_warnings() {
        std::vector<std::string> lines = map_ ? map_->damage() : std::vector<std::string>();
        std::erase_if(lines, [&](const std::string& line) { return !told_damage_.insert(line).second; });
        if (input_.world) {
            for (Error& problem : input_.world->take_problems()) lines.push_back(std::move(problem.message));
        }
        const std::scoped_lock lock(notes_->mutex);
        std::ranges::move(std::exchange(notes_->lines, {}), std::back_inserter(lines));
        return texts_of(lines);
    }

    /// Whether it goes on reading its files as it draws.
    [[nodiscard]] bool reads_lazily() const {
        return input_.kind == io::InputKind::save || input_.kind == io::InputKind::minecraft;
    }

    [[nodiscard]] std::size_t memory_budget() const {
        return input_.world ? input_.world->stats().memory_budget : 0;
    }

    std::pair<FarmPair, std::vector<ShotFields>> plan(const io::SeriesOptions& series, Task& task) {
        const io::SeriesPlan plan = must(io::plan_series(input_, stage_options(task), series));
        light_ = {.exposure = plan.exposure + settings_.exposure, .finish = plan.finish};
        std::vector<ShotFields> shots(plan.shots.size());
        std::ranges::transform(plan.shots, shots.begin(), fields_of_shot);
        return {FarmPair(plan.size.width, plan.size.height), std::move(shots)};
    }

    /// For a screen it is finished.
    Image draw_frame(const ShotFields& shot, Task& task) {
        const io::Stage& stage = stage_for(shot, task);
        const Scene& scene = stage.scene;
        Image image = must(path_trace(stage.voxels, scene.materials, scene.lighting, stage.camera,
                                      path_options(stage, task)));
        if (settings_.for_screen)
            image = must(finish_picture(std::move(image), scene.finish, scene.exposure + settings_.exposure));
        const std::optional<glm::vec3> color = backdrop();
        return color ? over_background(std::move(image), *color) : std::move(image);
    }

    io::TilePatch draw_poster_tile(const ShotFields& shot, int side, int tile, Task& task) {
        const io::Stage& stage = stage_for(shot, task);
        return must(io::draw_poster_tile(stage.voxels, stage.scene.materials, stage.scene.lighting,
                                         stage.camera, path_options(stage, task), {stage.size, side}, tile));
    }

    std::pair<LayoutFields, std::vector<int>> lay_out_map(Task& task) {
        io::MapTiles& map = map_for(std::nullopt, task);
        const auto [grid, corner, scale, level] = map.layout();
        return {{{grid.size.width, grid.size.height}, grid.side, {corner.x, corner.y}, scale, level},
                map.tiles_to_draw()};
    }

    std::vector<io::TilePatch> draw_map_tile(const LayoutFields& fields, int tile, Task& task) {
        const auto& [size, side, corner, scale, level] = fields;
        const io::MapLayout layout{grid_from(size, side), {corner.first, corner.second}, scale, level};
        return must(map_for(layout, task).draw(tile));
    }

    /// After `plan` or `lay_out_map`. The writer may not outlive this.
    [[nodiscard]] io::TileWriterOptions writer_options() const { return {light_, backdrop(), jobs_.get()}; }

private:
    [[nodiscard]] std::optional<glm::vec3> backdrop() const {
        if (settings_.transparent) return std::nullopt;
        return settings_.background.value_or(glm::vec3(0));
    }

    [[nodiscard]] bool is_cut_out() const { return settings_.transparent || settings_.background; }

    [[nodiscard]] std::optional<ImageSize> size() const {
        if (!settings_.size) return std::nullopt;
        return ImageSize{settings_.size->first, settings_.size->second};
    }

    [[nodiscard]] io::StageOptions stage_options(Task& task) const {
        io::StageOptions options{.size = size(),
                                 .region = settings_.region,
                                 .frame = settings_.frame,
                                 .orthographic = settings_.orthographic,
                                 .preset = settings_.preset,
                                 .floor = settings_.floor,
                                 .floor_color = settings_.floor_color,
                                 .transparent = is_cut_out(),
                                 .view_distance = settings_.view_distance,
                                 .jobs = jobs_.get(),
                                 .progress = task.reporter()};
        if (settings_.camera) options.camera = camera_from(*settings_.camera);
        if (settings_.orbit) options.orbit = Orbit{settings_.orbit->first, settings_.orbit->second};
        return options;
    }

    [[nodiscard]] PathOptions path_options(const io::Stage& stage, Task& task) const {
        return {.size = stage.size,
                .samples = settings_.samples.value_or(stage.samples.value_or(PathOptions().samples)),
                .seed = settings_.seed,
                .denoise = settings_.denoise,
                .transparent = is_cut_out(),
                .jobs = jobs_.get(),
                .progress = task.reporter(),
                .textures = stage.scene.textures,
                .floor = stage.floor,
                .voxel_size = stage.scene.voxel_size};
    }

    /// A poster's tiles all share one.
    const io::Stage& stage_for(const ShotFields& shot, Task& task) {
        if (staged_ == shot) return stage_;
        staged_.reset();
        stage_ = {};
        stage_ = must(io::stage_shot(input_, stage_options(task), shot_from(shot)));
        staged_ = shot;
        return stage_;
    }

    io::MapTiles& map_for(const std::optional<io::MapLayout>& layout, Task& task) {
        map_task_ = &task;
        if (map_) return *map_;
        io::MapOptions options{
            .region = settings_.region,
            .pixels_per_voxel = settings_.scale,
            .size = size(),
            .target = settings_.target,
            .frame = settings_.frame.value_or(0),
            .seed = settings_.seed,
            .denoise = settings_.denoise,
            .tile_side = settings_.tile_side,
            .jobs = jobs_.get(),
            .progress = [this](io::MapStage, float done) { return map_task_->report(done); }};
        if (settings_.orbit) options.orbit = {settings_.orbit->first, settings_.orbit->second};
        options.samples =
            settings_.samples.value_or(settings_.denoise ? options.samples : PathOptions().samples);
        // The input may be another afterwards, so a call that is cancelled must not lead to a second.
        if (!light_) {
            light_ = must(io::stage_map(input_, options, settings_.preset, world_options_));
            light_->exposure += settings_.exposure;
        }
        options.light = light_;
        options.smooth = world_of(input_).scene().smooth;
        const ImageFormat format = settings_.for_screen ? ImageFormat::png : ImageFormat::exr;
        return map_.emplace(must(io::MapTiles::create(world_of(input_), std::move(options), format, layout)));
    }

    FarmSettings settings_;
    std::unique_ptr<JobSystem> jobs_;
    std::shared_ptr<ReadingNotes> notes_ = std::make_shared<ReadingNotes>();
    WorldOptions world_options_;
    io::Input input_;
    std::optional<LightSetup> light_;  // What finishes the tiles.
    std::optional<ShotFields> staged_;
    io::Stage stage_;
    std::optional<io::MapTiles> map_;
    Task* map_task_ = nullptr;  // Of the call that is running.
    std::set<std::string> told_damage_;
};

/// The output of a job. `close` gives up a file that is not in place yet.
struct FarmOutput {
    FarmOutput(std::filesystem::path name, const std::vector<std::filesystem::path>& inputs, bool replace)
        : path(std::move(name)),
          rule(replace ? OutputRule::Replace::anything : OutputRule::Replace::renders,
               "replace=True allows that") {
        for (const std::filesystem::path& input : inputs) rule.add_input(input);
    }

    template <class Writer>
    static Writer& begun(std::optional<Writer>& writer) {
        if (!writer) throw Exception(ErrorCode::invalid_argument, "the output has not been begun");
        return *writer;
    }

    template <class Number>
    std::vector<Text> add_frame(const PixelsIn<Number>& pixels) {
        run_unlocked([&] { must(begun(frames).add(image_from(pixels))); });
        const std::span<const std::string> notes = begun(frames).notes();
        return texts_of({notes.begin(), notes.end()});
    }

    void add_tile(int tile, const std::vector<std::tuple<int, int, PixelsIn<float>>>& arrays) {
        run_unlocked([&] {
            std::vector<io::TilePatch> patches;
            patches.reserve(arrays.size());
            for (const auto& [x, y, pixels] : arrays) patches.push_back({{x, y}, image_from(pixels)});
            must(begun(tiles).add(tile, patches));
        });
    }

    std::filesystem::path path;
    OutputRule rule;
    std::optional<AnimationWriter> frames;
    std::optional<io::TileWriter> tiles;
};

void bind_farm_settings(nb::module_& module) {
    using S = FarmSettings;
    const auto optional = nb::for_setter(nb::arg("value").none());
    nb::class_<S>(module, "FarmSettings")
        .def(nb::init())
        .def_rw("size", &S::size, optional)
        .def_rw("region", &S::region, optional)
        .def_rw("frame", &S::frame, optional)
        .def_rw("samples", &S::samples, optional)
        .def_rw("tile_side", &S::tile_side, optional)
        .def_rw("camera", &S::camera, optional)
        .def_rw("orbit", &S::orbit, optional)
        .def_rw("preset", &S::preset, optional)
        .def_rw("floor_color", &S::floor_color, optional)
        .def_rw("background", &S::background, optional)
        .def_rw("scale", &S::scale, optional)
        .def_rw("target", &S::target, optional)
        .def_rw("orthographic", &S::orthographic)
        .def_rw("floor", &S::floor)
        .def_rw("transparent", &S::transparent)
        .def_rw("denoise", &S::denoise)
        .def_rw("for_screen", &S::for_screen)
        .def_rw("view_distance", &S::view_distance)
        .def_rw("seed", &S::seed)
        .def_rw("exposure", &S::exposure);
}

std::shared_ptr<FarmRenderer> open_farm_renderer(
    const std::filesystem::path& path, const FarmSettings& settings, int threads, std::size_t memory_bytes,
    std::uint32_t seed, std::optional<int> resolution, bool fill, int height, const std::string& dimension,
    const std::vector<std::filesystem::path>& resource_packs, const std::filesystem::path& cache_folder) {
    const io::InputOptions options{.reading = {.resolution = resolution.value_or(ReadOptions().resolution),
                                               .fill = fill,
                                               .height = height,
                                               .resource_packs = resource_packs},
                                   .seed = seed,
                                   .world = {.memory_bytes = memory_bytes},
                                   .minecraft = {.dimension = dimension, .cache_folder = cache_folder}};
    return run_long({},
                    [&](Task&) { return std::make_shared<FarmRenderer>(path, options, settings, threads); });
}

void bind_farm_renderer(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<FarmRenderer>(module, "FarmRenderer")
        .def_static("open", open_farm_renderer, "path"_a, "settings"_a, "threads"_a, "memory_bytes"_a,
                    "seed"_a, "resolution"_a.none(), "fill"_a, "height"_a, "dimension"_a, "resource_packs"_a,
                    "cache_folder"_a)
        .def("places", &FarmRenderer::places)
        .def("take_warnings", &FarmRenderer::take_warnings)
        .def("reads_lazily", &FarmRenderer::reads_lazily)
        .def("memory_budget", &FarmRenderer::memory_budget)
        .def("plan",
             [](FarmRenderer& self, int turns, bool animate, const std::vector<CameraFields>& cameras) {
                 io::SeriesOptions series{turns, animate};
                 std::ranges::transform(cameras, std::back_inserter(series.cameras), camera_from);
                 return run_long({}, [&](Task& task) { return self.plan(series, task); });
             })
        .def("lay_out_map",
             [](FarmRenderer& self) {
                 return run_long({}, [&](Task& task) { return self.lay_out_map(task); });
             })
        .def("draw_frame",
             [](FarmRenderer& self, const ShotFields& shot, const Progress& progress) {
                 return to_array(
                     run_long(progress, [&](Task& task) { return to_rgba8(self.draw_frame(shot, task)); }));
             })
        .def("draw_linear_frame",
             [](FarmRenderer& self, const ShotFields& shot, const Progress& progress) {
                 return patch_out(
                     {.pixels = run_long(progress, [&](Task& task) { return self.draw_frame(shot, task); })});
             })
        .def("draw_poster_tile",
             [](FarmRenderer& self, const ShotFields& shot, int side, int tile, const Progress& progress) {
                 return patch_out(run_long(
                     progress, [&](Task& task) { return self.draw_poster_tile(shot, side, tile, task); }));
             })
        .def("draw_map_tile",
             [](FarmRenderer& self, const LayoutFields& layout, int tile, const Progress& progress) {
                 const std::vector<io::TilePatch> patches =
                     run_long(progress, [&](Task& task) { return self.draw_map_tile(layout, tile, task); });
                 std::vector<PatchOut> arrays(patches.size());
                 std::ranges::transform(patches, arrays.begin(), patch_out);
                 return arrays;
             });
}

void bind_farm_output(nb::module_& module) {
    using Path = std::filesystem::path;
    nb::class_<FarmOutput>(module, "FarmOutput")
        .def(nb::init<Path, const std::vector<Path>&, bool>())
        .def("check_folder",
             [](const FarmOutput& self, const Path& folder) { must(self.rule.check_folder(folder)); })
        .def("begin_frames",
             [](FarmOutput& self, FarmPair size, int count, double fps) {
                 run_unlocked([&] {
                     must(ImageSize{size.first, size.second}.check());
                     self.frames =
                         must(AnimationWriter::create(self.path, {size.first, size.second}, count,
                                                      {.fps = fps, .dither = true, .rule = &self.rule}));
                 });
             })
        .def("add_frame", &FarmOutput::add_frame<std::uint8_t>)
        .def("add_linear_frame", &FarmOutput::add_frame<float>)
        .def(
            "begin_tiles",
            [](FarmOutput& self, const FarmRenderer& renderer, FarmPair size, int side) {
                self.rule.set_named_output(self.path);
                run_unlocked([&] {
                    self.tiles = must(io::TileWriter::create(self.path, grid_from(size, side),
                                                             renderer.writer_options(), self.rule));
                });
            },
            nb::keep_alive<1, 2>())
        .def("add_tile", &FarmOutput::add_tile)
        .def("commit_tiles",
             [](FarmOutput& self) { run_unlocked([&] { must(FarmOutput::begun(self.tiles).commit()); }); })
        .def("close", [](FarmOutput& self) {
            self.frames.reset();
            self.tiles.reset();
        });
}

}  // namespace

void bind_farm(nb::module_& module) {
    bind_farm_settings(module);
    bind_farm_renderer(module);
    bind_farm_output(module);
}

}  // namespace karst::python
