#include "karst/io/input.h"

#include <cassert>

#include "formats/minecraft/anvil/world_layout.h"
#include "io/large_worlds.h"
#include "io/minecraft/minecraft_world.h"
#include "io/naming.h"
#include "io/region.h"
#include "karst/save/check.h"

#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::io {
namespace {

/// The Lua text of the built-in scene of this name, unless a file has the name too.
std::optional<std::string_view> built_in_text([[maybe_unused]] const std::filesystem::path& path) {
#if KARST_HAS_SCRIPT
    std::error_code ignored;
    for (const BuiltInScene& scene : built_in_scenes()) {
        if (scene.name == path.string() && !is_regular_file(path, ignored)) return scene.text;
    }
#endif
    return std::nullopt;
}

Result<Scene> run_lua(const std::filesystem::path& path, [[maybe_unused]] const InputOptions& options) {
#if KARST_HAS_SCRIPT
    const ScriptOptions script{.seed = options.seed, .print = options.print, .on_read = options.on_read};
    const std::optional<std::string_view> text = built_in_text(path);
    return text ? run_scene(*text, path.string(), script) : read_scene(path, script);
#else
    return fail_on(path, ErrorCode::unsupported, "this Karst was built without Lua");
#endif
}

/// Stored voxels take no longer to go through than they took to store, while generated ones may.
bool generates_nothing(World& world) {
    return world.scene().shape.bounds().value_or(Box::world()).empty() && must(world.bounds());
}

Result<VoxelFile> read_asset(const std::filesystem::path& path, const InputOptions& options) {
    ReadOptions reading = options.reading;
    if (reading.jobs == nullptr) reading.jobs = options.world.jobs;
    if (!reading.on_read) reading.on_read = options.on_read;
    return read_voxel_file(path, reading);
}

}  // namespace

InputKind kind_of(const std::filesystem::path& path) {
    // A damaged save is still one by its name, so that the error says what is wrong with it.
    if (extension_of(path) == ".karst" || is_saved_world(path)) return InputKind::save;
    if (minecraft::looks_like_world(path)) return InputKind::minecraft;
    return extension_of(path) == ".lua" || built_in_text(path) ? InputKind::scene : InputKind::file;
}

Scene Input::scene() const {
    if (world) return world->scene();
    Scene own;
    if (file) {
        own.materials = file->content.materials;
        own.textures = file->content.textures;
    }
    return own;
}

Result<Volume> Input::volume(const std::optional<Box>& region, int frame, const VolumeOptions& options) {
    assert(file.has_value() != world.has_value());
    return about(path, guarded([&] {
                     if (world) return must(world->volume(region_or_all(*world, region), options));
                     const Volume whole = file ? must(file->content.flatten(frame)) : Volume();
                     return region ? whole.cropped(*region) : whole;
                 }));
}

Result<VolumeSummary> Input::summary(const std::optional<Box>& region, int frame) {
    return about(path, guarded([&] {
                     if (world && (minecraft || (kind == InputKind::save && generates_nothing(*world))))
                         return summary_of(*world, region.value_or(Box::world()));
                     const Volume voxels = must(volume(region, frame, {.skip_damaged = true}));
                     return summarize(voxels, scene().materials);
                 }));
}

Result<Input> open(const std::filesystem::path& path, const InputOptions& options) {
    return guarded([&] {
        Input input{path, kind_of(path)};
        switch (input.kind) {
            case InputKind::file: input.file = must(read_asset(path, options)); break;
            case InputKind::scene:
                input.world =
                    must(about(path, World::create(must(load_scene(path, options)), options.world)));
                break;
            case InputKind::save: open_save(input, options); break;
            case InputKind::minecraft: open_minecraft_world(input, options); break;
        }
        return input;
    });
}

Result<Scene> load_scene(const std::filesystem::path& path, const InputOptions& options) {
    Result<Scene> scene = run_lua(path, options);
    if (scene && options.smooth) scene->smooth = true;
    return scene;
}

std::vector<std::filesystem::path> files_read_by(const std::filesystem::path& path, std::uint32_t seed) {
    std::vector<std::filesystem::path> files;
    // A mesh names the same files at any resolution.
    const InputOptions options{.reading = {.resolution = 1},
                               .seed = seed,
                               .on_read = [&](const std::filesystem::path& file) { files.push_back(file); }};
    const InputKind kind = kind_of(path);
    if (kind == InputKind::file) static_cast<void>(read_asset(path, options));
    if (kind == InputKind::minecraft || kind == InputKind::save) {
        if (const auto place = minecraft_place_of(path)) files.push_back(*place);
    }
    if (kind == InputKind::scene && !built_in_text(path)) static_cast<void>(load_scene(path, options));
    return files;
}

}  // namespace karst::io
