// Chooses which meshes are on the device. The terrain has two sets: the one on show, and the next, which is
// uploaded nearest first within each frame's budget and then replaces it. Models are meshed here when they
// first appear.
#include "gpu/raster/mesh_store.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <unordered_set>
#include "gpu/scene/geometry.h"
#include "trace/models/model_layer.h"
#include "voxel/has_distances.h"

namespace karst::gpu {
namespace {

bool same(const Meshes& a, const Meshes& b) {
    return std::ranges::equal(a.chunks(), b.chunks());
}

/// Whether the terrain is from a smooth mesher. While it has no mesh, the scene decides.
bool shows_smooth_ground(const Frame& frame) {
    if (frame.meshes->chunks().empty()) return frame.scene.smooth;
    return std::ranges::any_of(frame.meshes->chunks(), [](const auto& mesh) {
        return mesh->samples || !mesh->smooth.indices.empty();
    });
}

}  // namespace

/// Instances that differ only in colour share a mesh, and a volume keeps its own when another of its model
/// changes.
MeshStore::Model MeshStore::model_for(const std::shared_ptr<const Volume>& voxels,
                                      const MaterialTable& materials,
                                      const std::shared_ptr<const BlockTypes>& types,
                                      const std::multimap<const Volume*, const Model*>& known) const {
    for (auto [next, end] = known.equal_range(voxels.get()); next != end; ++next) {
        if (*next->second->types == *types) return *next->second;
    }
    const bool with_distances = has_distances(*voxels);
    const Mesher mesher = with_distances && smooths_models_ ? Mesher::smooth : Mesher::blocks;
    return {types, Meshes::build(*voxels, materials, {.mesher = mesher, .light = false}), with_distances,
            voxels};
}

bool MeshStore::follow_models(const Frame& frame, bool new_materials) {
    const ModelLayer* const layer = model_layer_of(frame.voxels);
    if (layer != nullptr && layer->has_distances() && shows_smooth_ground(frame) != smooths_models_) {
        smooths_models_ = !smooths_models_;
        std::erase_if(models_, [](const auto& entry) { return entry.second.has_distances; });
    }
    std::map<ModelKey, Model> used;
    std::multimap<const Volume*, const Model*> known;  // Filled when the first model is missing.
    std::map<const MaterialTable*, std::shared_ptr<const BlockTypes>> types;
    bool changed = false;
    for (std::uint32_t index = 0; layer != nullptr && index < frame.voxels.model_count(); ++index) {
        const ModelLayer::Part& part = layer->parts()[index];
        const PlacedVolume& placed = part.placed;
        const ModelKey key{placed.volume, placed.materials};
        if (used.contains(key)) continue;
        if (models_.contains(key) && (!new_materials || placed.materials)) {
            used.emplace(key, models_.at(key));
            continue;
        }
        if (!std::exchange(changed, true)) {
            for (const auto& [old_key, model] : models_) known.emplace(model.voxels.get(), &model);
        }
        const MaterialTable& materials = placed.materials ? *placed.materials : frame.scene.materials;
        std::shared_ptr<const BlockTypes>& own_types = types[&materials];
        if (!own_types) own_types = std::make_shared<const BlockTypes>(materials);
        const Model& model = used[key] = model_for(part.trees->volume, materials, own_types, known);
        known.emplace(model.voxels.get(), &model);
    }
    changed = changed || used.size() != models_.size();
    models_ = std::move(used);
    return changed;
}

void MeshStore::await(const Meshes& meshes, glm::dvec3 eye) {
    const bool is_new = !same(meshes, coming_);
    coming_ = meshes;
    if (!is_new) return;
    std::ranges::copy_if(meshes.chunks(), std::back_inserter(awaited_),
                         [&](const auto& mesh) { return pool_.find(mesh.get()) == nullptr; });
    std::ranges::stable_sort(awaited_, std::greater(),
                             [&](const auto& mesh) { return distance_to(mesh->key.box(), eye); });
}

void MeshStore::release_unused() {
    std::unordered_set<const ChunkMesh*> used;
    const auto keep = [&](const Meshes& meshes) {
        for (const auto& mesh : meshes.chunks()) used.insert(mesh.get());
    };
    keep(shown_);
    keep(coming_);
    for (const auto& [key, model] : models_) keep(model.meshes);
    pool_.release_if([&](const ChunkMesh* mesh) { return !used.contains(mesh); });
}

/// Returns false if a mesh found no room.
bool MeshStore::upload_awaited(Commands& commands, const RenderSettings& settings) {
    // At least one goes, however small the budget.
    for (const std::size_t before = uploaded_;
         !awaited_.empty() && (uploaded_ == before || uploaded_ < settings.upload_bytes);
         awaited_.pop_back()) {
        std::size_t bytes = pool_.add(commands, awaited_.back(), settings.tree_bytes);
        if (bytes == 0 && !same(shown_, coming_)) {
            // There is no room for both sets. Freeing the old one early shows gaps for a few frames, but
            // keeping it would leave gaps in the new one for good.
            shown_ = coming_;
            release_unused();
            bytes = pool_.add(commands, awaited_.back(), settings.tree_bytes);
        }
        if (bytes == 0) return false;
        uploaded_ += bytes;
    }
    return true;
}

/// Grows the pool, and returns whether it can hold the terrain and the models.
bool MeshStore::make_room(Commands& commands, const Meshes& terrain, std::size_t limit) {
    std::size_t bytes = 0;
    for (const auto& mesh : terrain.chunks()) bytes += MeshPool::bytes_of(*mesh);
    std::unordered_set<const ChunkMesh*> counted;
    for (const auto& [key, model] : models_) {
        for (const auto& mesh : model.meshes.chunks())
            bytes += counted.insert(mesh.get()).second ? MeshPool::bytes_of(*mesh) : 0;
    }
    const auto needed = static_cast<std::size_t>(static_cast<double>(bytes) / usable_pool_share) + 1;
    if (needed > pool_.capacity()) pool_.reserve(commands, needed + sizeof(BlockQuad), limit);
    return needed <= pool_.capacity();
}

/// Returns false if a mesh found no room after all, among the holes of the pool.
bool MeshStore::stream_whole(Commands& commands, const Frame& frame, const RenderSettings& settings,
                             bool new_models) {
    if (new_models) release_unused();
    for (const auto& [key, model] : models_) {
        for (const auto& mesh : model.meshes.chunks()) {
            if (!new_models || pool_.find(mesh.get()) != nullptr) continue;
            const std::size_t bytes = pool_.add(commands, mesh, settings.tree_bytes);
            if (bytes == 0) return false;
            uploaded_ += bytes;
        }
    }
    if (awaited_.empty()) await(*frame.meshes, frame.camera.eye);
    // While nothing is on show, there is no old set to keep whole, so each chunk shows as it arrives.
    if (shown_.chunks().empty()) shown_ = coming_;
    if (!upload_awaited(commands, settings)) return false;
    if (awaited_.empty()) shown_ = coming_;
    return true;
}

void MeshStore::stream_reduced(Commands& commands, const Frame& frame, const RenderSettings& settings) {
    shown_ = coming_ = *frame.meshes;
    awaited_.clear();
    const BlockTypes types(frame.scene.materials);
    std::vector<MeshedVoxels> all{{&shown_, &accel_of(frame.voxels), &types, frame.scene.materials.size()}};
    std::unordered_set<const Model*> listed;
    for (std::uint32_t number = 0; number < frame.voxels.model_count(); ++number) {
        const ModelLayer::Part& part = model_layer_of(frame.voxels)->parts()[number];
        const PlacedVolume& placed = part.placed;
        const Model& model = models_.at({placed.volume, placed.materials});
        if (!listed.insert(&model).second) continue;
        all.push_back({&model.meshes, part.accel, model.types.get(),
                       (placed.materials ? *placed.materials : frame.scene.materials).size()});
    }
    uploaded_ += stand_ins_.update(commands, pool_, all, eyes_in(frame.voxels, frame.camera.eye), settings);
    if (stand_ins_.dropped() == 0 && stand_ins_.awaited() == 0) stand_ins_ = {};
}

bool MeshStore::update(Commands& commands, const Frame& frame, const RenderSettings& settings,
                       bool new_materials) {
    const Meshes before = shown_;
    const bool shrinks = pool_.capacity() > settings.tree_bytes;
    if (shrinks) {
        pool_.clear();
        shown_ = coming_ = Meshes();
        awaited_.clear();
    }
    const bool new_models = follow_models(frame, new_materials) || shrinks;
    const bool is_new = new_models || settings.tree_bytes != limit_ || !same(*frame.meshes, asked_);
    asked_ = *frame.meshes;
    limit_ = settings.tree_bytes;
    uploaded_ = 0;
    const bool fits = !is_new || make_room(commands, asked_, limit_);
    const bool reduces = stand_ins_.in_use()
                             ? is_new || stand_ins_.awaited() > 0 ||
                                   have_moved(stand_ins_.eyes(), eyes_in(frame.voxels, frame.camera.eye))
                             : !fits || !stream_whole(commands, frame, settings, new_models);
    if (reduces) stream_reduced(commands, frame, settings);
    const bool swapped = !same(before, shown_);
    if (swapped && !reduces) release_unused();
    pool_.flush(commands);
    return reduces || swapped || new_models || (uploaded_ > 0 && same(shown_, coming_));
}

void MeshStore::clear() {
    if (!pool_.buffer()) return;
    pool_.clear();
    stand_ins_ = {};
    asked_ = shown_ = coming_ = Meshes();
    awaited_.clear();
    models_.clear();
    limit_ = uploaded_ = 0;
}

void MeshStore::report(RenderStats& stats) const {
    stats.tree_bytes += pool_.buffer()->size();
    stats.uploaded_bytes += uploaded_;
    stats.awaited_chunks += awaited_.size() + stand_ins_.awaited();
    stats.dropped_chunks = stand_ins_.dropped();
}

}  // namespace karst::gpu
