#include "input.h"

#include <fmt/core.h>

#include <limits>

#include "terminal.h"
#include "values.h"

#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::app {
namespace {

/// Nothing if the input is not a scene. A file goes before a built-in scene of the same name.
std::optional<Scene> load_scene(const InputOptions& options) {
    const std::filesystem::path path = options.path;
    const bool is_script = path.extension() == ".lua" || path.extension() == ".LUA";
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

OptionGroup input_options(InputOptions& options) {
    using Text = const std::string&;
    return {"Options",
            {{"INPUT", "FILE", "A .vox file, a .lua scene, or demo, caves, spheres, room or empty",
              [&](Text text) { options.path = text; }},
             {"--region", "x0,y0,z0,x1,y1,z1", "Only these voxels; the maximum is excluded",
              [&](Text text) { options.region = parse_region(text); }},
             {"--frame", "N", "The frame of an animation, from 0",
              [&](Text text) {
                  options.frame = static_cast<int>(parse_integer(text, 0, std::numeric_limits<int>::max()));
              }},
             {"--threads", "N", "Default, or 0: one for each core. The result does not depend on it",
              [&](Text text) { options.threads = static_cast<int>(parse_integer(text, 0, 1024)); }},
             {"--seed", "N", "Varies whatever is random", [&](Text text) {
                  options.seed = static_cast<std::uint32_t>(parse_integer(text, 0, 0xFFFFFFFF));
              }}}};
}

Volume Input::volume(const InputOptions& options, JobSystem* jobs) const {
    if (!generator) return options.region ? flattened.cropped(*options.region) : flattened;
    const std::optional<Box> region = options.region ? options.region : scene.shape.bounds();
    if (!region)
        throw UsageError(options.path + ": the scene has no end, so it needs --region x0,y0,z0,x1,y1,z1");
    return must(generator->volume(*region, jobs), options.path + ": ");
}

Input load_input(const InputOptions& options) {
    if (std::optional<Scene> scene = load_scene(options)) {
        auto generator = Generator::create(scene->shape, scene->materials,
                                           {.smooth = scene->smooth, .seed = options.seed});
        return {std::nullopt, must(std::move(generator), options.path + ": "), std::move(*scene), {}};
    }
    VoxelFile file = must(read_voxel_file(options.path));
    Volume volume = must(file.content.flatten(options.frame), options.path + ": ");
    if (const int last = file.content.frame_count() - 1; options.frame > last) {
        file.warnings.push_back(
            fmt::format("the last frame is {}, which stands in for {}", last, options.frame));
    }
    for (const std::string& warning : file.warnings) warn(fmt::format("{}: {}", options.path, warning));
    Scene scene;
    scene.materials = file.content.materials;
    return {std::move(file), std::nullopt, std::move(scene), std::move(volume)};
}

}  // namespace karst::app
