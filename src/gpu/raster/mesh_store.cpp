// Chooses which meshes are on the device. The terrain has two sets: the one on show, and the next, which is
// uploaded nearest first within each frame's budget and then replaces it. Models are meshed here when they
// first appear.
#include "gpu/raster/mesh_store.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <unordered_set>
#include "gpu/scene/geometry.h"

namespace karst::gpu {
namespace {

bool same(const Meshes& a, const Meshes& b) {
    return std::ranges::equal(a.chunks(), b.chunks());
}

}  // namespace

/// Instances that differ only in colour share a mesh.
MeshStore::Model MeshStore::model_for(const ModelKey& key, const MaterialTable& materials) const {
    const auto types = std::make_shared<const BlockTypes>(materials);
    for (auto known = models_.lower_bound({key.first, nullptr});
         known != models_.end() && known->first.first == key.first; ++known) {
        if (*known->second.types == *types) return known->second;
    }
    return {types, Meshes::build(*key.first, materials, {.light = false})};
}

bool MeshStore::follow_models(const Frame& frame, bool new_materials) {
    std::map<ModelKey, Model> used;
    bool changed = false;
    for (std::uint32_t number = 1; number <= frame.voxels.model_count(); ++number) {
        const PlacedVolume& placed = frame.voxels.model(number);
        const ModelKey key{placed.volume, placed.materials};
        if (used.contains(key)) continue;
        if (!models_.contains(key) || (new_materials && !placed.materials)) {
            models_.insert_or_assign(
                key, model_for(key, placed.materials ? *placed.materials : frame.scene.materials));
            changed = true;
        }
        used.emplace(key, models_.at(key));
    }
    changed = changed || used.size() != models_.size();
    models_ = std::move(used);
    return changed;
}

void MeshStore::await(const Meshes& meshes, glm::dvec3 eye) {
    const bool is_new = !same(meshes, coming_);
    coming_ = meshes;
    if (!is_new) return;
    dropped_ = 0;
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

void MeshStore::upload_awaited(Commands& commands, const RenderSettings& settings) {
    if (awaited_.empty()) return;
    std::size_t needed = 0;
    for (const auto& mesh : coming_.chunks()) needed += MeshPool::bytes_of(*mesh);
    pool_.reserve(commands, needed, settings.tree_bytes);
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
        uploaded_ += bytes;
        dropped_ += bytes == 0 ? 1 : 0;
    }
}

bool MeshStore::update(Commands& commands, const Frame& frame, const RenderSettings& settings,
                       bool new_materials) {
    const Meshes before = shown_;
    const bool new_models = follow_models(frame, new_materials);
    uploaded_ = 0;
    for (const auto& [key, model] : models_) {
        for (const auto& mesh : model.meshes.chunks()) {
            if (new_models && pool_.find(mesh.get()) == nullptr)
                uploaded_ += pool_.add(commands, mesh, settings.tree_bytes);
        }
    }
    if (awaited_.empty()) await(*frame.meshes, frame.camera.eye);
    // While nothing is on show, there is no old set to keep whole, so each chunk shows as it arrives.
    if (shown_.chunks().empty()) shown_ = coming_;
    upload_awaited(commands, settings);
    if (awaited_.empty()) shown_ = coming_;
    const bool swapped = !same(before, shown_);
    if (swapped || new_models) release_unused();
    pool_.flush(commands);
    return swapped || new_models || (uploaded_ > 0 && same(shown_, coming_));
}

void MeshStore::clear() {
    if (!pool_.buffer()) return;
    pool_.clear();
    shown_ = coming_ = Meshes();
    awaited_.clear();
    models_.clear();
    uploaded_ = dropped_ = 0;
}

void MeshStore::report(RenderStats& stats) const {
    stats.tree_bytes += pool_.buffer()->size();
    stats.uploaded_bytes += uploaded_;
    stats.awaited_chunks += awaited_.size();
    stats.dropped_chunks = dropped_;
}

}  // namespace karst::gpu
