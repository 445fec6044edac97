#include "net/server/edits.h"

#include "net/protocol/messages.h"
#include "save/codecs/material_codec.h"
#include "voxel/material_bytes.h"
#include "world/change/model_merge.h"
#include "world/store/merge_terrain.h"

namespace karst::net {
namespace {

/// No material ever leaves the table, which is one record of a save. The last quarter of its ids is the
/// host's.
constexpr std::size_t max_clients_materials = 49152, max_material_bytes = 4096;
/// A material's boxes and faces count apart from that. `StoredBytes` bounds their total.
constexpr std::size_t max_shape_bytes = 256 << 10;
/// The numbers above this one are the host's too.
constexpr std::uint32_t last_clients_number = 0xE0000000;
constexpr GlobalId nothing_named{1, 1};

void check_material_size(Material material) {
    if (material.boxes.size() > max_shape_faces || shape_bytes(material) > max_shape_bytes) {
        throw_error(ErrorCode::too_large, "a material's shape has more than {} boxes or {} bytes",
                    max_shape_faces, max_shape_bytes);
    }
    material.boxes.clear();
    material.faces.clear();
    if (save::encode(material).size() > max_material_bytes)
        throw_error(ErrorCode::too_large, "a material is larger than {} bytes", max_material_bytes);
}

void list_new_materials(Change& change, const MaterialTable& present) {
    const MaterialTable& table = *change.legend.table;
    for (std::size_t id = present.size(); id < table.size(); ++id)
        change.materials[static_cast<MaterialId>(id)] = {std::nullopt, table[static_cast<MaterialId>(id)]};
    if (table.size() > std::max(present.size(), max_clients_materials))
        throw_error(ErrorCode::too_large, "players may add materials only up to {}", max_clients_materials);
    for (const auto& [id, sides] : change.materials) {
        if (sides.after) check_material_size(*sides.after);
    }
}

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

/// A client sends only what differs in a model, and a step of undo keeps no more. The host is shown it whole.
void show_whole_models(Change& change, Fit fit, const Models& models) {
    std::map<ModelId, ModelChange> whole;
    for (const auto& [id, sides] : change.models) {
        if (!sides.before || !sides.after) {
            whole.emplace(id, sides);
        } else if (const SharedModel present = find_model(models, id)) {
            whole[id] = {present, merged_model(present, sides, fit)};
        }
    }
    change.models = std::move(whole);
}

Change with_voxels_and_data(Change claimed, Change real) {
    claimed.voxels = std::move(real.voxels);
    claimed.voxel_data = std::move(real.voxel_data);
    claimed.data = std::move(real.data);
    return claimed;
}

}  // namespace

ModelId own_id(const Change& requested, ModelId id, const WorldContents& contents) {
    const auto name = requested.legend.global_ids.find(id.number);
    return {name == requested.legend.global_ids.end() ? 0 : contents.global_ids.number_of(name->second)};
}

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

void check_global_ids(Change& change, const WorldContents& contents) {
    std::set<std::uint32_t> made;
    const auto add_made = [&](const auto& entries) {
        for (const auto& [id, sides] : entries) {
            if (!sides.before && sides.after) made.insert(id.number);
        }
    };
    add_made(change.models);
    add_made(change.instances);
    add_made(change.joints);
    if (!made.empty() && contents.log.last_number() > last_clients_number)
        throw_error(ErrorCode::too_large, "the world has no ids left for players");
    for (auto& [number, name] : change.legend.global_ids) {
        const std::uint32_t ours = contents.global_ids.number_of(name);
        const bool is_known = ours != 0 && ours <= contents.log.last_number();
        if (!made.contains(number)) {
            if (!is_known) name = nothing_named;
        } else if (name == nothing_named || (!is_known && name.origin == contents.global_ids.origin())) {
            save::damaged("the commit takes an id that is the server's");
        }
    }
}

void RefusedAdditions::note(const Change& requested, std::uint64_t request, const WorldContents& contents) {
    for (const auto& [id, sides] : requested.models) {
        const ModelId ours = own_id(requested, id, contents);
        if (!sides.before || !sides.after || !contents.scene.models.models().contains(ours)) continue;
        if (sides.after->models.size() > sides.before->models.size() ||
            sides.after->materials.size() > sides.before->materials.size())
            requests_[ours] = request;
    }
}

void RefusedAdditions::check(const Change& requested, std::uint64_t answered, const WorldContents& contents) {
    std::erase_if(requests_, [&](const auto& entry) { return entry.second <= answered; });
    for (const auto& [id, sides] : requested.models) {
        const bool is_in_doubt = any_request_ > answered && sides.before && sides.after;
        if (is_in_doubt || requests_.contains(own_id(requested, id, contents)))
            throw_error(ErrorCode::conflict, "it builds on a change to the model that was refused");
    }
}

Change judged_edit(const Change& requested, Store& store) {
    if (std::ranges::any_of(requested.data, [](const auto& entry) { return is_private_key(entry.first); }))
        throw_error(ErrorCode::denied, "the data of that key is the server's own");
    Change claimed = translation_of(requested, store.contents(), store.terrain()->materials());
    Change real;
    list_new_materials(claimed, store.scene().materials);
    merge_data(claimed, Merge::overwrite, merge_voxels(claimed, Merge::overwrite, store, real), store, real);
    check_pieces(claimed, real, store.scene());
    show_whole_models(claimed, Fit::commit, store.scene().models);
    return with_voxels_and_data(std::move(claimed), std::move(real));
}

Change judged_travel(Change wanted, Store& store) {
    constexpr Merge merge = Merge::where_unchanged;
    Change real;
    merge_data(wanted, merge, merge_voxels(wanted, merge, store, real), store, real);
    show_whole_models(wanted, Fit::undo, store.scene().models);
    return with_voxels_and_data(std::move(wanted), std::move(real));
}

}  // namespace karst::net
