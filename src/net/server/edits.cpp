#include "net/server/edits.h"

#include "net/protocol/messages.h"
#include "world/store/merge_terrain.h"

namespace karst::net {
namespace {

auto removed_solids(const Change& change, const MaterialTable& materials) {
    auto removed = change.tally().removed;
    std::erase_if(removed, [&](const auto& entry) {
        return entry.first < materials.size() && materials[entry.first].state == MatterState::liquid;
    });
    return removed;
}

std::int64_t voxels_in(const ModelSet& model) {
    std::int64_t count = 0;
    for (const Volume& volume : model.models)
        volume.for_each_section([&](VoxelPos, const Section& section) { count += section.nonzero_count(); });
    return count;
}

/// Pieces are made of what the client saw. If that has been cut since, they would double the matter.
void check_pieces(const Change& claimed, const Change& real, const Scene& scene) {
    const auto is_piece = [](const auto& entry) {
        const auto& [before, after] = entry.second;
        return !before && after && after->disposable;
    };
    if (claimed.bodies.empty() || std::ranges::none_of(claimed.models, is_piece)) return;
    const auto is_as_seen = [&](const auto& entry) {
        const std::shared_ptr<const ModelSet> present = find_model(scene.models, entry.first);
        return !entry.second.before || (present && voxels_in(*present) == voxels_in(*entry.second.before));
    };
    if (removed_solids(claimed, scene.materials) != removed_solids(real, scene.materials) ||
        !std::ranges::all_of(claimed.models, is_as_seen))
        throw_error(ErrorCode::conflict, "someone else has changed what it breaks");
}

}  // namespace

void use_present_names(Change& change, const std::map<MaterialId, MaterialId>& ids,
                       const MaterialTable& table) {
    for (const auto& [theirs, ours] : ids) {
        if (ours == air || ours >= table.size())
            save::damaged("the commit names a material that there is not");
        change.legend.materials[theirs] = table[ours];
        const auto changed = change.materials.find(theirs);
        if (changed != change.materials.end() && changed->second.before) changed->second.before = table[ours];
    }
}

Change judged_edit(const Change& requested, Store& store) {
    if (std::ranges::any_of(requested.data, [](const auto& entry) { return is_private_key(entry.first); }))
        throw_error(ErrorCode::denied, "the data of that key is the server's own");
    store.settle();
    Change claimed = translation_of(requested, store.contents(), store.terrain()->materials());
    Change real;
    std::ignore = merge_voxels(claimed, Merge::overwrite, store, real);
    check_pieces(claimed, real, store.scene());
    claimed.voxels = std::move(real.voxels);
    return claimed;
}

}  // namespace karst::net
