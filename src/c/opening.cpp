// The ways to make a world.
#include "c/generator.h"
#include "c/handles.h"
#include "c/materials.h"
#include "karst/save/check.h"

#if KARST_HAS_FORMATS
#include "karst/io/document.h"
#include "karst/io/input.h"
#endif
#if KARST_HAS_SCRIPT
#include "karst/script/scene_script.h"
#endif

namespace karst::c {
namespace {

karst_world_options default_world_options() {
    karst_world_options options{};
    options.size = sizeof(options);
    options.undo_bytes = WorldOptions().undo_bytes;
    options.voxel_size = 1;
    options.resolution = 128;
    return options;
}

/// What each way starts from.
struct Opening {
    karst_world_options options;
    std::shared_ptr<JobSystem> jobs;
    std::vector<std::string> warnings;

    explicit Opening(const karst_world_options* from)
        : options(read_sized(from, default_world_options(), "options")) {
        check_choice(options.threads, 1024, "threads");
        require(options.voxel_size >= 1e-6 && options.voxel_size <= 1e6,
                "'voxel_size' must be from 1e-6 to 1e6");
        jobs = make_thread_pool(options.threads);
    }

    [[nodiscard]] WorldOptions world_options() const {
        const auto narrow = [](std::uint64_t bytes) {
            return static_cast<std::size_t>(std::min<std::uint64_t>(bytes, SIZE_MAX));
        };
        return {.jobs = jobs.get(),
                .undo_bytes = narrow(options.undo_bytes),
                .memory_bytes = narrow(options.memory_bytes)};
    }

    [[nodiscard]] OpenOptions open_options() const {
        return {.read_only = options.read_only,
                .discard_unsaved = options.discard_unsaved,
                .find_generator = [this](const std::string& /*name*/, const std::string& settings) {
                    return generator_of(options, settings);
                }};
    }

    [[nodiscard]] std::function<void(std::string_view)> printer() {
        return [this](std::string_view line) { warnings.emplace_back(line); };
    }

    [[nodiscard]] Scene sized(Scene scene) const {
        scene.smooth = options.smooth;
        scene.voxel_size = options.voxel_size;
        return scene;
    }

    [[nodiscard]] karst_world finish(World world) {
        auto host = std::make_unique<HostedWorld>(HostedWorld{jobs, std::move(world)});
        host->read_only = options.read_only;
        host->warnings = std::move(warnings);
        return register_world(std::move(host));
    }
};

World create_world(const Opening& opening) {
    Scene scene = opening.sized({});
    const char* const settings = scene.smooth ? smooth_settings : "";
    if (std::optional<CustomGenerator> generator = generator_of(opening.options, settings))
        return must(World::create(std::move(*generator), std::move(scene), opening.world_options()));
    scene.materials = materials_of(opening.options);
    return must(World::create(std::move(scene), opening.world_options()));
}

World open_world(const std::filesystem::path& path, Opening& opening) {
#if KARST_HAS_FORMATS
    io::Input input = must(io::open(path, {.reading = {.resolution = opening.options.resolution},
                                           .seed = opening.options.seed,
                                           .smooth = opening.options.smooth,
                                           .save = opening.open_options(),
                                           .world = opening.world_options(),
                                           .print = opening.printer()}));
    // Meshes show only terrain, so a reader gets the model in a document of the editor as terrain.
    if (opening.options.read_only) must(io::unwrap_asset(input));
    if (input.world) return std::move(*input.world);
    if (input.file) {
        opening.warnings = input.file->warnings;
        for (const std::string& part : input.file->left_out) opening.warnings.push_back("left out: " + part);
    }
    return must(World::create(must(input.volume()), opening.sized(input.scene()), opening.world_options()));
#else
    if (path.extension() != ".karst" && !is_saved_world(path))
        throw_lacking("formats, so it opens only saves");
    return must(World::open(path, opening.open_options(), opening.world_options()));
#endif
}

World run_script([[maybe_unused]] const char* lua, [[maybe_unused]] Opening& opening) {
#if KARST_HAS_SCRIPT
    Scene scene = must(run_scene(lua, "scene", {.seed = opening.options.seed, .print = opening.printer()}));
    if (opening.options.smooth) scene.smooth = true;
    return must(World::create(std::move(scene), opening.world_options()));
#else
    throw_lacking("Lua");
#endif
}

}  // namespace
}  // namespace karst::c

using namespace karst::c;

karst_result karst_default_world_options(karst_world_options* options, size_t size) {
    return answer([&] { write_sized(default_world_options(), options, size, "options"); });
}

karst_result karst_world_create(const karst_world_options* options, karst_world* world) {
    return answer([&] {
        karst_world& result = output(world, "world");
        Opening opening(options);
        result = opening.finish(create_world(opening));
    });
}

karst_result karst_world_open(const char* path, const karst_world_options* options, karst_world* world) {
    return answer([&] {
        karst_world& result = output(world, "world");
        Opening opening(options);
        result = opening.finish(open_world(path_from(path), opening));
    });
}

karst_result karst_world_from_script(const char* lua, const karst_world_options* options,
                                     karst_world* world) {
    return answer([&] {
        karst_world& result = output(world, "world");
        Opening opening(options);
        result = opening.finish(run_script(given(lua, "lua"), opening));
    });
}
