// `karst upgrade`: replaces the scene that a saved world is generated from, and keeps the edits.
#include "karst/world/upgrade.h"

#include <fmt/core.h>

#include "input.h"
#include "karst/save/check.h"
#include "platform.h"
#include "terminal.h"

namespace karst::app {
namespace {

struct UpgradeArguments {
    std::string world;
    InputOptions scene;
    bool has_seed = false;
};

void run_upgrade(UpgradeArguments arguments) {
    refuse_invitation(arguments.world);
    refuse_invitation(arguments.scene.path);
    clean_up_on_interrupt();
    if (io::kind_of(arguments.world) != io::InputKind::save &&
        io::kind_of(arguments.scene.path) == io::InputKind::save)
        throw UsageError("the world comes first, and then the scene");
    // This also refuses a world with a generator of its own program, which only that program should upgrade.
    const std::uint32_t saved_seed = must(World::open(arguments.world, {.read_only = true})).scene().seed;
    if (!arguments.has_seed) arguments.scene.seed = saved_seed;
    if (must(has_unsaved_work(arguments.world))) {
        throw std::runtime_error(
            arguments.world +
            ": it has unsaved work; 'karst edit --recover' saves that, and --discard drops it");
    }
    const std::optional<Scene> scene = load_scene(arguments.scene);
    if (!scene)
        throw UsageError(arguments.scene.path + " is not a scene; give a .lua file or a built-in scene");
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(arguments.scene.threads);
    const UpgradeReport report = must(upgrade_world(arguments.world, *scene, {.jobs = jobs.get()}));
    std::ranges::for_each(report.warnings, warn);
    note(fmt::format("{}: upgraded, and kept {} edited voxels in {} chunks", arguments.world,
                     report.edited_voxels, report.edited_chunks));
}

}  // namespace

Command upgrade_command() {
    const auto arguments = std::make_shared<UpgradeArguments>();
    using Text = const std::string&;
    const OptionGroup own{"Options",
                          {{"WORLD", "FILE", "A .karst world", [=](Text text) { arguments->world = text; }},
                           {"SCENE", "FILE", "The .lua scene, or the built-in one, to put under it",
                            [=](Text text) { arguments->scene.path = text; }}}};
    OptionGroup common = common_options(arguments->scene);
    for (Option& option : common.options) {
        if (option.names != "--seed") continue;
        option.help = "The seed of the new scene (default: that of the world)";
        option.set = [=, set = option.set](Text text) {
            set(text);
            arguments->has_seed = true;
        };
    }
    return {"upgrade",
            "Put a new scene under a saved world, and keep what was edited",
            "Example:\n  karst upgrade home.karst hills.lua",
            {own, common},
            [=] { run_upgrade(*arguments); }};
}

}  // namespace karst::app
