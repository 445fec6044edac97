#include "export.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <set>

#include "command.h"
#include "karst/save/check.h"
#include "vox_export.h"

namespace karst::app {
namespace {

/// Boxes that hold the terrain in a region: what is generated, and each chunk that was edited beyond that.
std::vector<Box> extent_of(World& world, const Box& region) {
    const std::optional<Box> all = must(world.bounds());
    const std::optional<Box> generated = world.scene().shape.bounds();
    if (!all || !generated) return {region};
    std::vector extent{*generated};
    const auto add_edits = [&](const Box& box) {
        if (box.empty()) return;
        for (const ChunkPos position : must(world.volume(box)).chunk_positions())
            extent.push_back(Box::cube(voxel_at(position), chunk_side));
    };
    Box rest = intersection(*all, region);
    for (const auto axis : {&VoxelPos::x, &VoxelPos::y, &VoxelPos::z}) {
        Box below = rest;
        Box above = rest;
        below.max.*axis = std::min(rest.max.*axis, generated->min.*axis);
        above.min.*axis = std::max(rest.min.*axis, generated->max.*axis);
        add_edits(below);
        add_edits(above);
        rest.min.*axis = std::max(rest.min.*axis, generated->min.*axis);
        rest.max.*axis = std::min(rest.max.*axis, generated->max.*axis);
    }
    return extent;
}

std::vector<std::string> export_world_as_mesh(World& world, ExportOptions options) {
    const Scene& scene = world.scene();
    const Box region = options.region.value_or(Box::world());
    options.mesher = options.mesher.value_or(scene.smooth ? Mesher::smooth : Mesher::blocks);
    return export_mesh({.terrain = {.read = [&world](const Box& box) { return world.volume(box); },
                                    .extent = extent_of(world, region),
                                    .has_distances = scene.smooth},
                        .models = scene.models,
                        .materials = scene.materials,
                        .textures = scene.textures,
                        .region = region,
                        .frame = options.frame},
                       options);
}

std::vector<std::string> export_world_as_vox(World& world, const ExportOptions& options) {
    const Box region = options.region.value_or(Box::world());
    std::vector<std::string> warnings = export_vox(options.path, must(world.volume(region)), world.scene(),
                                                   region, options.frame, options.replace);
    warnings.emplace_back("a .vox keeps no light, camera or generator");
    if (!must(world.data_in(region)).empty() ||
        std::ranges::any_of(must(world.data_keys()),
                            [](const std::string& key) { return key != "karst.view"; }))
        warnings.emplace_back("a .vox keeps none of the data that a game or a script has stored");
    for (std::string& warning : warnings) warning.insert(0, options.path.string() + ": ");
    return warnings;
}

/// A world of its own, with the region's voxels in place of the generator.
World part_of(World& world, const Box& region, std::vector<std::string>& warnings) {
    Scene scene = world.scene();
    warnings = drop_models_outside(region, scene.models);
    World part = must(World::create(must(world.volume(region)), std::move(scene)));
    Edit edit = part.edit();
    for (const std::string& key : must(world.data_keys())) edit.set_data(key, must(world.data(key)));
    for (auto& [position, bytes] : must(world.data_in(region)))
        must(edit.set_data_at(position, std::move(bytes)));
    must(part.commit(edit));
    return part;
}

std::vector<std::string> export_world_as_save(World& world, const ExportOptions& options) {
    std::vector<std::string> warnings;
    std::optional<World> part;
    if (options.region) part = part_of(world, *options.region, warnings);
    World& written = part ? *part : world;
    must(written.save_copy(options.path, {.replace = options.replace}));
    for (Error& problem : written.take_problems()) warnings.push_back(std::move(problem.message));
    if (!written.path().empty() && !check_save(options.path).value_or(SaveReport()).damage.empty())
        warnings.push_back(options.path.string() +
                           ": it has the damaged records of the input; 'karst check' lists them");
    return warnings;
}

InstanceId root_of(const Models& models, InstanceId id) {
    while (models.instances().at(id).parent != InstanceId()) id = models.instances().at(id).parent;
    return id;
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
    return extension;
}

void check_output_name(const std::filesystem::path& path) {
    if (extension_of(path) != ".karst" && extension_of(path) != ".vox" && !mesh_format_of(path))
        throw UsageError(path.string() + ": the output's name must end in " + output_formats);
}

Result<> check_export(const std::filesystem::path& path, const OutputRule& rule) {
    return mesh_format_of(path) ? check_mesh_path(path, rule) : rule.check(path);
}

std::vector<std::string> export_mesh(const MeshContent& content, const ExportOptions& options) {
    MeshFileOptions mesh = options.mesh;
    mesh.mesher = options.mesher.value_or(Mesher::blocks);
    mesh.rule = &options.rule;
    return must(write_mesh(options.path, content, mesh)).warnings;
}

std::vector<std::string> export_world(World& world, const ExportOptions& options) {
    must(check_export(options.path, options.rule));
    if (mesh_format_of(options.path)) return export_world_as_mesh(world, options);
    return extension_of(options.path) == ".vox" ? export_world_as_vox(world, options)
                                                : export_world_as_save(world, options);
}

std::vector<std::string> drop_models_outside(const Box& region, Models& models) {
    const Models all = models;
    std::set<InstanceId> inside;
    for (const PlacedVolume& placed : must(all.at_frame(0))) {
        if (!intersection(box_in_world(placed), region).empty()) inside.insert(root_of(all, placed.instance));
    }
    int dropped = 0;
    for (const auto& [id, instance] : all.instances()) {
        const VoxelPos origin = VoxelPos::from(glm::floor(glm::clamp(instance.pose.position, -2e9, 2e9)));
        if (instance.parent != InstanceId() || inside.contains(id) || region.contains(origin)) continue;
        must(models.remove(id));
        ++dropped;
    }
    if (dropped == 0) return {};
    // One that is still in use is refused.
    for (const auto& [id, model] : all.models()) static_cast<void>(models.remove(id));
    return {fmt::format("placed models that lie outside the region are left out: {}", dropped)};
}

}  // namespace karst::app
