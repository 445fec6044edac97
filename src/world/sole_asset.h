// Tells a world that is nothing but one asset, as an editor's document is, from any other.
#pragma once

#include <algorithm>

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
    // A scene that merely places one model has materials of its own, and is lit and framed as its author said.
    if (world.scene().materials.size() > 1 || world.scene().camera) return nullptr;
    const Models& models = world.scene().models;
    ModelId shown;
    for (const auto& [id, instance] : models.instances()) {
        if (instance.transient) continue;
        const bool is_plain = instance.model != ModelId() && instance == Instance{.model = instance.model};
        if (shown != ModelId() || !is_plain) return nullptr;
        shown = instance.model;
    }
    const auto model = models.models().find(shown);
    if (model == models.models().end() || model->second->materials.size() == 1) return nullptr;
    return has_any_terrain(world) ? nullptr : model->second;
}

}  // namespace karst
