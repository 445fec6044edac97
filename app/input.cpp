#include "input.h"

#include <fmt/core.h>

#include <algorithm>

#include "export.h"
#include "karst/save/check.h"
#include "terminal.h"

#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::app {
namespace {

constexpr std::string_view over_budget = "the voxels need more than the memory budget";

std::optional<Scene> run_script(const InputOptions& options) {
    const std::filesystem::path path = options.path;
    const bool is_script = extension_of(path) == ".lua";
#if KARST_HAS_SCRIPT
    const ScriptOptions script{.seed = options.seed, .print = report, .on_read = options.on_read};
    if (is_script) return must(read_scene(path, script));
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

Input input_of(World world, const InputOptions& options) {
    const bool saved = !world.path().empty();
    Scene scene = world.scene();
    std::vector<std::string> idle = idle_options_for_world(options, saved);
    if (options.frame > 0 && scene.models.models().empty())
        idle.emplace_back("--frame is for models, and it has none");
    for (const std::string& line : idle) warn(fmt::format("{}: {}", options.path, line));
    warn_of_problems(world);
    return {.world = std::move(world), .saved = saved, .scene = std::move(scene)};
}

}  // namespace

void find_files_read(const InputOptions& options) {
    if (names_a_save(options.path)) return;
    if (extension_of(options.path) == ".lua") {
#if KARST_HAS_SCRIPT
        static_cast<void>(read_scene(options.path, {.seed = options.seed, .on_read = options.on_read}));
#endif
        return;
    }
    // The files are the same at any resolution.
    static_cast<void>(read_voxel_file(options.path, {.resolution = 1, .on_read = options.on_read}));
}

std::vector<std::string> idle_options_for_world(const InputOptions& options, bool saved) {
    std::vector<std::string> lines;
    if (saved && options.seed != 0)
        lines.emplace_back(
            "--seed does not change a saved world, which keeps the seed that it was made with");
    if (!options.reading_words.empty()) {
        lines.push_back(
            fmt::format("{} is for meshes, pictures and Minecraft builds, and does not apply to a {}",
                        options.reading_words.substr(1), saved ? "saved world" : "scene"));
    }
    return lines;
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
    reading.on_read = options.on_read;
    VoxelFile file = must(read_voxel_file(options.path, reading));
    const auto check_use = [&](bool given, bool used, const char* remark) {
        if (given && !used) file.warnings.emplace_back(remark);
    };
    check_use(reading.resolution != ReadOptions().resolution || reading.fill || reading.z_up,
              file.kind == FileKind::mesh, "--resolution, --fill and --up are for meshes");
    check_use(reading.height > 0 || !reading.color_map.empty(), file.kind == FileKind::height_map,
              "--height and --color-map are for height maps");
    check_use(!reading.blocks.empty(), file.kind == FileKind::minecraft, "--blocks is for Minecraft builds");
    check_use(reading.picture != PictureUse::by_content,
              file.kind == FileKind::height_map || file.kind == FileKind::flat_picture,
              "--as is for pictures");
    check_use(options.seed != 0, options.seeds_noise, "--seed is for scenes");
    return file;
}

bool warn_of_problems(World& world) {
    constexpr std::size_t most_shown = 10;
    std::vector<Error> problems = world.take_problems();
    std::ranges::sort(problems, {}, &Error::message);
    for (const Error& problem : std::span(problems).first(std::min(problems.size(), most_shown)))
        warn(problem.message);
    if (problems.size() > most_shown) warn("there are more such problems; 'karst check' lists them");
    return !problems.empty();
}

bool exceeds_budget(const Result<Volume>& volume) {
    return !volume && volume.error().message.starts_with(over_budget);
}

std::string with_option(const std::string& message) {
    if (message.starts_with(over_budget))
        return message + "; --region takes a part, and --memory raises the budget";
    return message.ends_with("centre the origin") ? message + " with --origin center" : message;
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
    if (!volume) volume.error().message = with_option(volume.error().message);
    warn_of_problems(*world);
    const bool named = volume || volume.error().message.starts_with(options.path);
    return must(std::move(volume), named ? "" : options.path + ": ");
}

Input load_input(const InputOptions& options, JobSystem* jobs, bool flatten) {
    const WorldOptions limits{.jobs = jobs, .memory_bytes = options.memory_bytes};
    if (names_a_save(options.path))
        return input_of(must(World::open(options.path, {.read_only = !options.recover}, limits)), options);
    if (std::optional<Scene> scene = load_scene(options))
        return input_of(must(World::create(std::move(*scene), limits), options.path + ": "), options);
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
