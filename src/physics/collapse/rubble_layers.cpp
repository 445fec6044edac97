// A step's revision only grows, when something joins it and when it is redone. So a layer belongs to a step
// that is at least as late as it, and that gave its voxels their materials.
#include "physics/collapse/rubble_layers.h"

#include <ranges>

namespace karst::physics::collapse {
namespace {

/// Those of the voxels that have the same id in both.
SectionBits alike_in(const Section& a, const Section& b, const SectionBits& voxels) {
    SectionBits alike;
    voxels.for_each({}, [&](VoxelPos p) {
        const int index = Section::index_of(p.x, p.y, p.z);
        if (a.get(index) == b.get(index)) alike.set(p);
    });
    return alike;
}

/// Null if the change leaves that section alone.
const Transition<Section>* ids_changed_by(const Change& change, SectionPos section) {
    const auto chunk = change.voxels.find(chunk_holding(section));
    if (chunk == change.voxels.end()) return nullptr;
    const auto found = std::ranges::find(chunk->second, index_in_chunk(section), &SectionChange::index);
    return found != chunk->second.end() ? &found->ids : nullptr;
}

}  // namespace

SectionBits RubbleLayers::in_history(SectionPos section, const Layer& layer) const {
    SectionBits found;
    for (const Change* const step : world_.history(layer.author)) {
        const Transition<Section>* const ids =
            step->revision >= layer.revision ? ids_changed_by(*step, section) : nullptr;
        if (ids == nullptr) continue;
        const SectionBits put = alike_in(ids->after, layer.ids, layer.voxels);
        found |= put - alike_in(ids->after, ids->before, put);
    }
    return found;
}

void RubbleLayers::add(SectionPos section, Layer layer, bool may_be_redo) {
    if (!layer.is_rubble && !layers_.contains(section)) return;
    std::vector<Layer>& layers = layers_[section];
    // Rubble that was undone may be redone, until its author does something new. What was built gets a new
    // layer when it is redone.
    std::erase_if(layers, [&](const Layer& old) {
        const bool may_go = !old.is_rubble || (layer.is_rubble && old.author == layer.author);
        return may_go && !in_history(section, old).any();
    });
    if (!layer.is_rubble) {
        SectionBits covered;
        SectionBits redone;
        for (const Layer& old : layers) {
            if (!old.is_rubble) continue;
            covered |= old.voxels;
            if (may_be_redo && old.author == layer.author) redone |= alike_in(old.ids, layer.ids, old.voxels);
        }
        layer.voxels &= covered - redone;
    }
    if (layer.voxels.any()) layers.push_back(std::move(layer));
}

void RubbleLayers::forget(SectionPos section, const SectionBits& voxels) {
    const auto found = layers_.find(section);
    if (found == layers_.end()) return;
    for (Layer& layer : found->second) layer.voxels -= voxels;
    std::erase_if(found->second, [](const Layer& layer) { return !layer.voxels.any(); });
    if (found->second.empty()) layers_.erase(found);
}

std::optional<AuthorId> RubbleLayers::owner_of_any(const SparseBits& voxels) const {
    for (const auto& [section, bits] : voxels) {
        const auto found = layers_.find(section);
        if (found == layers_.end()) continue;
        SectionBits uncovered = bits;
        for (const Layer& layer : std::views::reverse(found->second)) {
            if (!(layer.voxels & uncovered).any()) continue;
            const SectionBits own = in_history(section, layer) & uncovered;
            if (layer.is_rubble && own.any()) return layer.author;
            uncovered -= own;
        }
    }
    return std::nullopt;
}

}  // namespace karst::physics::collapse
