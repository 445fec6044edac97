#include "sandbox/exports.h"

#include <fmt/core.h>
#include <glm/common.hpp>
#include "output.h"
#include "sandbox/files.h"
#include "vox_export.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

/// Drops the camera, and the models that stand elsewhere.
void keep_only(const Box& region, Scene& scene) {
    scene.camera.reset();
    const Models all = scene.models;
    for (const auto& [id, instance] : all.instances()) {
        const VoxelPos place = VoxelPos::from(glm::floor(glm::clamp(instance.pose.position, -2e9, 2e9)));
        if (instance.parent == InstanceId() && !region.contains(place)) must(scene.models.remove(id));
    }
    // One that is still in use is refused.
    for (const auto& [id, model] : all.models()) static_cast<void>(scene.models.remove(id));
}

void export_to(Workbench& bench, const fs::path& path, const std::optional<Box>& selection, bool replace) {
    World& world = bench.document->world();
    const Box region = selection.value_or(Box::world());
    std::vector<std::string> warnings;
    if (mesh_format_of(path)) {
        const MeshFileOptions options{
            .mesher = mesher_for(world.scene()), .replace = replace, .jobs = bench.jobs};
        warnings = must(write_mesh(path, mesh_content(world, region), options)).warnings;
    } else if (extension_of(path) == ".vox") {
        warnings = export_vox(path, must(world.volume(region)), world.scene(), region, 0, replace);
    } else {
        Scene scene = world.scene();
        if (selection) keep_only(region, scene);
        write_voxels(path, must(world.volume(region)), std::move(scene), replace);
    }
    bench.say("Exported " + path.string());
    for (const std::string& warning : warnings) bench.say(warning);
}

}  // namespace

void ask_to_export(Workbench& bench) {
    const std::optional<Box> selection = bench.tools.selection;
    if (!selection && !must(bench.document->world().bounds()))
        throw std::runtime_error("This world has no end. Select the part to export: press C, and drag.");
    const auto accept = [&bench, selection](const fs::path& path) {
        check_output_name(path);
        before_writing(bench, path, [&bench, selection, path](bool replace) {
            export_to(bench, path, selection, replace);
        });
    };
    bench.prompt = {"Export",
                    fmt::format("{}, as {}", selection ? "The selection" : "All the voxels", output_formats),
                    folder_of(*bench.document),
                    suggested_name(*bench.document, "-export.karst"),
                    accept,
                    {".karst", ".vox", ".glb", ".obj", ".ply", ".stl"}};
}

void ask_to_export_sprite(Workbench& bench) {
    const auto accept = [&bench](const fs::path& path) {
        if (extension_of(path) != ".png") throw std::runtime_error("The sprite's name must end in .png.");
        before_writing(bench, path, [&bench, path](bool) {
            write_sprite(*bench.document, bench.sprite.style, path);
            bench.say("Exported " + path.string());
        });
    };
    bench.prompt = {"Export",
                    "The sprite, as .png",
                    folder_of(*bench.document),
                    suggested_name(*bench.document, "-sprite.png"),
                    accept,
                    {".png"}};
}

void ask_to_export_replay(Workbench& bench) {
    const auto accept = [&bench](const fs::path& path) {
        const bool is_sheet = extension_of(path) == ".png";
        if (!is_sheet && extension_of(path) != ".gif")
            throw std::runtime_error("The replay's name must end in .gif or .png.");
        const auto write = [&bench, path](bool) {
            write_replay(*bench.document, bench.sprite.style, path);
            bench.say("Exported " + path.string());
        };
        before_writing(bench, path, [&bench, path, is_sheet, write](bool replace) {
            if (is_sheet) {
                before_writing(bench, fs::path(path).replace_extension(".json"), write);
            } else {
                write(replace);
            }
        });
    };
    bench.prompt = {"Export",
                    "The drawing stroke by stroke, as .gif or a .png sheet",
                    folder_of(*bench.document),
                    suggested_name(*bench.document, "-replay.gif"),
                    accept,
                    {".gif", ".png"}};
}

}  // namespace karst::app::sandbox
