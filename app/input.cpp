#include "input.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "karst/save/check.h"
#include "output.h"
#include "terminal.h"

#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::app {
namespace {

std::optional<Scene> run_script(const InputOptions& options) {
    const std::filesystem::path path = options.path;
    const bool is_script = extension_of(path) == ".lua";
#if KARST_HAS_SCRIPT
    std::set<std::filesystem::path> read;
    const ScriptOptions script{.seed = options.seed,
                               .print = report,
                               .on_read = [&](const std::filesystem::path& file) { read.insert(file); }};
    if (is_script) {
        Scene scene = must(read_scene(path, script));
        for (const std::filesystem::path& file : read) options.check_not_output({file});
        return scene;
    }
    std::error_code ignored;
    for (const BuiltInScene& scene : built_in_scenes()) {
        if (scene.name == options.path && !is_regular_file(path, ignored))
            return must(run_scene(scene.text, scene.name, script));
    }
#else
    if (is_script) throw std::runtime_error(options.path + ": this karst was built without Lua");
#endif
    return std::nullopt;
}

/// As walk-0001.png is of walk.png.
bool is_numbered_after(const std::filesystem::path& file, std::filesystem::path series,
                       std::size_t least_digits) {
    const std::string stem = file.stem().string();
    const std::string number = stem.substr(stem.find_last_not_of("0123456789") + 1);
    series.replace_filename(
        fmt::format("{}-{}{}", series.stem().string(), number, series.extension().string()));
    std::error_code ignored;
    return number.size() >= least_digits && equivalent(file, series, ignored);
}

/// As a.mtl and a-1.png are of a.obj.
bool is_side_file_of(const std::filesystem::path& file, std::filesystem::path obj) {
    std::error_code ignored;
    return equivalent(file, obj.replace_extension(".mtl"), ignored) ||
           is_numbered_after(file, obj.replace_extension(".png"), 1);
}

}  // namespace

void InputOptions::check_not_output(std::initializer_list<std::filesystem::path> read) const {
    std::error_code ignored;
    for (const std::filesystem::path& each : read) {
        if (equivalent(each, output, ignored)) throw std::runtime_error(output + ": it is the input too");
        if (numbers_output && is_numbered_after(each, output, 4))
            throw std::runtime_error(
                fmt::format("{}: its frames could replace the input {}", output, each.string()));
        if (replaces_obj && is_side_file_of(each, output))
            throw std::runtime_error(
                fmt::format("{}: its side files could replace the input {}", output, each.string()));
    }
}

std::vector<std::filesystem::path> side_files_of(const InputOptions& options) {
    const std::string extension = extension_of(options.path);
    std::vector<std::filesystem::path> read;
    if (extension == ".obj" || extension == ".gltf" || extension == ".glb") {
        if (Result<VoxelFile> file = read_voxel_file(options.path, {.resolution = 1}))
            read = std::move(file->side_files);
    }
#if KARST_HAS_SCRIPT
    const auto note_file = [&](const std::filesystem::path& file) { read.push_back(file); };
    if (extension == ".lua")
        static_cast<void>(read_scene(options.path, {.seed = options.seed, .on_read = note_file}));
#endif
    return read;
}

std::optional<Scene> load_scene(const InputOptions& options) {
    std::optional<Scene> scene = run_script(options);
    if (scene && options.smooth) scene->smooth = true;
    return scene;
}

bool names_a_save(const std::filesystem::path& path) {
    return extension_of(path) == ".karst" || is_saved_world(path);
}

VoxelFile read_file(const InputOptions& options, JobSystem* jobs) {
    ReadOptions reading = options.reading;
    reading.jobs = jobs;
    VoxelFile file = must(read_voxel_file(options.path, reading));
    for (const std::filesystem::path& side_file : file.side_files) options.check_not_output({side_file});
    const auto check_use = [&](bool given, bool used, const char* remark) {
        if (given && !used) file.warnings.emplace_back(remark);
    };
    check_use(reading.resolution != ReadOptions().resolution || reading.fill || reading.z_up,
              file.kind == FileKind::mesh, "--resolution, --fill and --up are for meshes");
    check_use(reading.height > 0 || !reading.color_map.empty(), file.kind == FileKind::height_map,
              "--height and --color-map are for height maps");
    check_use(!reading.blocks.empty(), file.kind == FileKind::minecraft, "--blocks is for Minecraft builds");
    return file;
}

void warn_of_problems(World& world) {
    constexpr std::size_t most_shown = 10;
    std::vector<Error> problems = world.take_problems();
    std::ranges::sort(problems, {}, &Error::message);
    for (const Error& problem : std::span(problems).first(std::min(problems.size(), most_shown)))
        warn(problem.message);
    if (problems.size() > most_shown) warn("there are more such problems; 'karst check' lists them");
}

bool exceeds_budget(const Result<Volume>& volume) {
    return !volume && volume.error().message.starts_with("the voxels need more than the memory budget");
}

field::Shape shape_of(const Box& box) {
    const glm::dvec3 size(box.size());
    const glm::dvec3 middle = glm::dvec3(box.min.vec()) + size / 2.0;
    return field::box(size.x, size.y, size.z).translate(middle);
}

void Input::check_that_it_ends(const InputOptions& options) {
    if (world && !options.region && !must(world->bounds()))
        throw UsageError(options.path + ": the world has no end, so it needs --region x0,y0,z0,x1,y1,z1");
}

Volume Input::volume(const InputOptions& options, bool skip_damaged, std::optional<Mesher> drawn_with) {
    if (!world) return options.region ? flattened.cropped(*options.region) : flattened;
    check_that_it_ends(options);
    Result<Volume> volume = world->volume(options.region.value_or(Box::world()),
                                          {.skip_damaged = skip_damaged, .drawn_with = drawn_with});
    if (exceeds_budget(volume))
        volume.error().message += "; --region takes a part, and --memory raises the budget";
    warn_of_problems(*world);
    const bool named = volume || volume.error().message.starts_with(options.path);
    return must(std::move(volume), named ? "" : options.path + ": ");
}

Input load_input(const InputOptions& options, JobSystem* jobs, bool flatten) {
    if (names_a_save(options.path)) {
        World world = must(World::open(options.path, {.read_only = true},
                                       {.jobs = jobs, .memory_bytes = options.memory_bytes}));
        Scene scene = world.scene();
        return {.world = std::move(world), .saved = true, .scene = std::move(scene)};
    }
    if (std::optional<Scene> scene = load_scene(options))
        return {.world = must(World::create(*scene, {.jobs = jobs, .memory_bytes = options.memory_bytes}),
                              options.path + ": "),
                .scene = std::move(*scene)};
    VoxelFile file = read_file(options, jobs);
    Volume volume = flatten ? must(file.content.flatten(options.frame), options.path + ": ") : Volume();
    if (const int last = file.content.frame_count() - 1; options.frame > last) {
        file.warnings.push_back(
            fmt::format("the last frame is {}, which stands in for {}", last, options.frame));
    }
    for (const std::string& warning : file.warnings) warn(fmt::format("{}: {}", options.path, warning));
    Scene scene;
    scene.materials = file.content.materials;
    scene.textures = file.textures;
    return {.file = std::move(file), .flattened = std::move(volume), .scene = std::move(scene)};
}

}  // namespace karst::app
