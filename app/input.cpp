#include "input.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "karst/save/check.h"
#include "output.h"
#include "terminal.h"
#include "values.h"

#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::app {
namespace {

std::optional<Scene> run_script(const InputOptions& options) {
    const std::filesystem::path path = options.path;
    const bool is_script = extension_of(path) == ".lua";
#if KARST_HAS_SCRIPT
    const ScriptOptions script{.seed = options.seed, .print = report};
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

}  // namespace

void InputOptions::check_not_read(const std::string& output) const {
    std::error_code ignored;
    for (const std::filesystem::path& read :
         {std::filesystem::path(path), reading.color_map, reading.blocks}) {
        if (equivalent(read, output, ignored)) throw std::runtime_error(output + ": it is the input too");
    }
}

std::optional<Scene> load_scene(const InputOptions& options) {
    std::optional<Scene> scene = run_script(options);
    if (scene && options.smooth) scene->smooth = true;
    return scene;
}

bool names_a_save(const std::filesystem::path& path) {
    return extension_of(path) == ".karst" || is_saved_world(path);
}

OptionGroup common_options(InputOptions& options) {
    using Text = const std::string&;
    return {"Options",
            {{"--threads", "N", "Default, or 0: one for each core. The result does not depend on it",
              [&](Text text) { options.threads = static_cast<int>(parse_integer(text, 0, 1024)); }},
             {"--seed", "N", "Varies whatever is random", [&](Text text) {
                  options.seed = static_cast<std::uint32_t>(parse_integer(text, 0, 0xFFFFFFFF));
              }}}};
}

OptionGroup input_options(InputOptions& options) {
    using Text = const std::string&;
    OptionGroup group{"Options",
                      {{"--region", "x0,y0,z0,x1,y1,z1", "Only these voxels; the maximum is excluded",
                        [&](Text text) { options.region = parse_region(text); }},
                       {"--frame", "N", "The frame of an animation, from 0", [&](Text text) {
                            options.frame =
                                static_cast<int>(parse_integer(text, 0, std::numeric_limits<int>::max()));
                            options.frame_given = true;
                        }}}};
    std::ranges::copy(common_options(options).options, std::back_inserter(group.options));
    return group;
}

OptionGroup reading_options(InputOptions& options) {
    using Text = const std::string&;
    ReadOptions& o = options.reading;
    OptionGroup group{
        "Reading meshes, pictures and Minecraft builds",
        {{"--resolution", "N", "Voxels along a mesh's longest side; 128 by default",
          [&](Text text) {
              o.resolution = static_cast<int>(parse_integer(text, 1, ReadOptions::max_resolution));
          }},
         {"--fill", "", "Make what a mesh encloses solid, and not only its shell",
          [&](Text) { o.fill = true; }},
         {"--up", "y|z", "The axis that points up in a mesh; y by default",
          [&](Text text) { o.z_up = parse_choice(text, "y|z") == 1; }},
         {"--as", "heights|flat", "What a PNG is. Default: heights if it is grey and opaque",
          [&](Text text) { o.picture = static_cast<PictureUse>(1 + parse_choice(text, "heights|flat")); }},
         {"--height", "N",
          "Voxels for a height map's white. Default: a quarter of its longer side, from 8 to 256",
          [&](Text text) { o.height = static_cast<int>(parse_integer(text, 1, ReadOptions::max_height)); }},
         {"--color-map", "FILE", "A PNG or JPEG that colours a height map",
          [&](Text text) { o.color_map = text; }},
         {"--blocks", "FILE", "A table that overrides how Minecraft blocks look",
          [&](Text text) { o.blocks = text; }}}};
    return group.noting([&](const Option& option, Text text) {
        std::error_code ignored;
        const std::string value =
            option.value == "FILE" ? std::filesystem::absolute(text, ignored).string() : text;
        options.reading_words += fmt::format(" {}", option.names);
        if (!option.value.empty()) options.reading_words += fmt::format(" {}", shell_word(value));
    });
}

VoxelFile read_file(const InputOptions& options, JobSystem* jobs) {
    ReadOptions reading = options.reading;
    reading.jobs = jobs;
    VoxelFile file = must(read_voxel_file(options.path, reading));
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

field::Shape shape_of(const Box& box) {
    const glm::dvec3 size(box.size());
    const glm::dvec3 middle = glm::dvec3(box.min.vec()) + size / 2.0;
    return field::box(size.x, size.y, size.z).translate(middle);
}

void Input::check_that_it_ends(const InputOptions& options) {
    if (world && !options.region && !must(world->bounds()))
        throw UsageError(options.path + ": the world has no end, so it needs --region x0,y0,z0,x1,y1,z1");
}

Volume Input::volume(const InputOptions& options, bool skip_damaged) {
    if (!world) return options.region ? flattened.cropped(*options.region) : flattened;
    check_that_it_ends(options);
    Result<Volume> volume =
        world->volume(options.region.value_or(Box::world()), {.skip_damaged = skip_damaged});
    warn_of_problems(*world);
    const bool named = volume || volume.error().message.starts_with(options.path);
    return must(std::move(volume), named ? "" : options.path + ": ");
}

Input load_input(const InputOptions& options, JobSystem* jobs, bool flatten) {
    if (names_a_save(options.path)) {
        World world = must(World::open(options.path, {.read_only = true}, {.jobs = jobs}));
        Scene scene = world.scene();
        return {.world = std::move(world), .saved = true, .scene = std::move(scene)};
    }
    if (std::optional<Scene> scene = load_scene(options))
        return {.world = must(World::create(*scene, {.jobs = jobs}), options.path + ": "),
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
