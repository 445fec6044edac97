// Tells a world that is nothing but one asset, as an editor's document is, from any other.
#pragma once

#include <algorithm>

#include "voxel/graph/asset_name.h"
#include "world/world_state.h"

namespace karst {

/// A host's generator counts as terrain unasked, since its extent may take long to find.
[[nodiscard]] inline bool has_any_terrain(World& world) {
    if (WorldParts::store(world).contents().origin->generator) return true;
    if (!world.scene().shape.bounds().value_or(Box::world()).empty()) return true;
    // A chunk whose edits were all undone is still listed. A damaged one may have held voxels.
    const ChunkReader reader = world.reader();
    return std::ranges::any_of(must(world.edited_chunks()), [&](ChunkPos position) {
        const Result<Chunk> chunk = reader.read({position});
        return !chunk || !chunk->ids.is(air);
    });
}

/// As `io::asset_of`, but it throws.
[[nodiscard]] inline std::shared_ptr<const ModelSet> sole_asset(World& world) {
    const Models& models = world.scene().models;
    ModelId shown;
    for (const auto& [id, instance] : models.instances()) {
        if (instance.transient) continue;
        const bool is_plain = instance.model != ModelId() &&
                              instance == Instance{.model = instance.model, .name = asset_instance_name};
        if (shown != ModelId() || !is_plain) return nullptr;
        shown = instance.model;
    }
    const auto model = models.models().find(shown);
    if (model == models.models().end() || model->second->materials.size() == 1) return nullptr;
    return has_any_terrain(world) ? nullptr : model->second;
}

/// The asset as a file of its own: with those of the world's textures that its materials name.
[[nodiscard]] inline ModelSet with_named_textures(ModelSet asset, const Textures& of_world) {
    const auto take = [&](const std::string& name) {
        if (const auto found = of_world.find(name); found != of_world.end()) asset.textures.insert(*found);
    };
    for (std::size_t id = 1; id < asset.materials.size(); ++id) {
        const Material& material = asset.materials[static_cast<MaterialId>(id)];
        for (const std::string& name : material.textures) take(name);
        for (const ShapeFace& face : material.faces) take(face.texture);
    }
    return asset;
}

}  // namespace karst
