#include "net/client/replica.h"

#include "net/client/mirror_contents.h"
#include "net/protocol/patch.h"
#include "voxel/graph/posing.h"
#include "world/change/model_merge.h"

namespace karst::net {
namespace {

double seconds_of(const Update& update) {
    return static_cast<double>(update.time_ms) / 1000;
}

}  // namespace

Replica::Replica(World world)
    : world_(std::move(world)),
      store_(WorldParts::store(world_)),
      materials_(store_),
      predictions_(store_),
      moving_(store_, predictions_) {
    store_.terrain()->take_overlays_from_outside();
}

Change Replica::shared_part(Change change) {
    drop_transients(change);
    std::erase_if(change.data, [](const auto& entry) { return is_private_key(entry.first); });
    std::erase_if(change.models, [&](const auto& entry) {
        const auto& [id, sides] = entry;
        if (!sides.before && !change.undoable) local_models_.insert(id);
        return sides.after ? local_models_.contains(id) : local_models_.erase(id) > 0;
    });
    return change;
}

Change Replica::predict(std::uint64_t request, Change shared) {
    predictions_.add(request, std::make_shared<Change>(shared));
    moving_.note(shared);
    // These stay here if the request is refused, so they are no part of the prediction.
    for (const auto& [id, sides] : shared.instances) {
        if (!sides.after || local_models_.erase(sides.after->model) == 0) continue;
        shared.models[sides.after->model].after = find_model(store_.scene().models, sides.after->model);
        offered_models_[sides.after->model] = request;
    }
    return shared;
}

void Replica::begin_connection(bool is_same_run) {
    awaits_all_ = true;
    instances_.clear();
    sent_models_.clear();
    moving_.forget_tracks();
    if (is_same_run) return;
    materials_.reset();
    for (auto& [key, hash] : held_) hash = 0;
}

Interest Replica::with_claims(Interest interest, const Interest& before) const {
    for (const Area& area : interest.areas) {
        for (const ChunkKey key : held_index_.in(area.chunks, area.level)) {
            if (interest.claims.size() < Interest::max_claims && !before.wants(key) && interest.wants(key))
                interest.claims.emplace_back(key, held_.at(key));
        }
    }
    return interest;
}

InstanceId Replica::local_instance(InstanceId on_server) const {
    const auto found = instances_.find(on_server);
    return found == instances_.end() ? InstanceId() : found->second;
}

Chunk Replica::confirmed_chunk(ChunkKey key) {
    if (key.level > 0) return store_.terrain()->records().chunk(save::Key::of(key)).value_or(Chunk());
    const Chunk* const confirmed = predictions_.confirmed(key.position);
    return confirmed != nullptr ? *confirmed : store_.read({&key.position, 1})[0];
}

std::map<ChunkKey, Chunk> Replica::updated_chunks(const Update& update, std::vector<ChunkKey>& wrong) {
    std::map<ChunkKey, Chunk> chunks;
    save::MemoryAllowance allowance;
    for (const ChunkUpdate& sent : update.chunks) {
        using enum ChunkUpdate::Form;
        if (chunks.contains(sent.key) || (sent.form == edits && sent.key.level > 0))
            save::damaged("an update has a chunk out of place");
        Chunk& chunk = chunks[sent.key];
        if (sent.form == whole) {
            chunk = save::decode_chunk(sent.cells, materials_.from_server());
        } else {
            // One that it was never sent is the generated one, and may be loaded already.
            const bool starts_afresh = sent.form == edits && held_.contains(sent.key);
            chunk = patched(
                starts_afresh ? store_.terrain()->generated_under_edits(sent.key) : confirmed_chunk(sent.key),
                sent.cells, materials_.from_server());
        }
        allowance.take(sizeof chunk + chunk.memory_bytes());
        held_index_.insert(sent.key);
        held_[sent.key] = materials_.hash_of(chunk);
        // A whole chunk is the mending, so to ask again would never end.
        if (held_[sent.key] != sent.hash && sent.form != whole) wrong.push_back(sent.key);
    }
    for (const auto& [position, hash] : update.hashes) {
        if (!save::in_world({position})) save::damaged("a chunk lies outside the world");
        if (!chunks.contains({position}) && materials_.hash_of(confirmed_chunk({position})) != hash)
            wrong.push_back({position});
    }
    return chunks;
}

VoxelData Replica::updated_data(const Update& update) {
    VoxelData data;
    for (const ChunkUpdate& sent : update.chunks) {
        if (sent.key.level == 0 && sent.form != ChunkUpdate::Form::delta) {
            for (const VoxelPos p : predictions_.data_in(sent.key.box())) data.try_emplace(p);
        }
        for (const auto& [p, bytes] : sent.data) {
            if (sent.key != ChunkKey{chunk_of(p)}) save::damaged("data lies outside its chunk");
            data[p] = bytes;
        }
    }
    return data;
}

void Replica::add_removals(Change& state) {
    const WorldContents& contents = store_.contents();
    const Models& models = contents.scene.models;
    for (const auto& [id, instance] : models.instances()) {
        if (!instance.transient) state.instances.try_emplace(id);
    }
    for (const auto& [id, model] : models.models()) {
        if (!local_models_.contains(id) && !offered_models_.contains(id)) state.models.try_emplace(id);
    }
    for (const auto& [id, joint] : contents.joints.all()) {
        if (!is_transient(joint, models)) state.joints.try_emplace(id);
    }
    for (const auto& [name, picture] : contents.scene.textures) state.textures.try_emplace(name);
    for (const save::Key& key : store_.terrain()->records().keys(save::Key::named_data)) {
        if (!is_private_key(key.name)) state.data.try_emplace(key.name);
    }
    predictions_.name_what_they_removed(state);
}

void Replica::complete_models(Change& state) {
    for (auto& [id, sides] : state.models) {
        const auto sent = sent_models_.extract(id);
        if (sides.before && sides.after) {
            if (!sent) save::damaged("an update changes a model that was not sent");
            sides = {nullptr,
                     save::valid(guarded([&] { return merged_model(sent.mapped(), sides, Fit::commit); }))};
        }
        if (sides.after) sent_models_.emplace(id, sides.after);
    }
}

Change Replica::server_contents(const Update& update, double shown_time) {
    Change state;
    if (!update.contents.empty()) {
        Change sent = must(Change::decode(update.contents));
        if (!sent.voxels.empty() || !sent.materials.empty())
            save::damaged("an update has voxels out of place");
        const Change::Legend legend = sent.legend;
        std::vector<std::pair<InstanceId, bool>> named;
        named.reserve(sent.instances.size());
        for (const auto& [id, sides] : sent.instances) named.emplace_back(id, sides.after.has_value());
        state = translated(std::move(sent), materials_.from_server(), store_.contents_to_mirror());
        complete_models(state);
        for (const auto& [id, stays] : named) {
            const auto name = legend.global_ids.find(id.number);
            instances_.erase(id);
            if (stays && name != legend.global_ids.end())
                instances_[id] = {store_.contents().global_ids.number_of(name->second)};
        }
    }
    for (const auto& [id, material] : update.materials)
        state.materials[materials_.local(id)].after = material;
    check_contents(state, store_.scene().materials);
    std::erase_if(state.data, [](const auto& entry) { return is_private_key(entry.first); });
    for (const auto& [id, sides] : state.models) {
        local_models_.erase(id);
        offered_models_.erase(id);
    }
    for (auto& [id, sides] : state.instances) {
        state.bodies.try_emplace(id);
        moving_.redirect(id, sides.after, seconds_of(update), shown_time);
    }
    if (std::exchange(awaits_all_, false)) add_removals(state);
    return state;
}

std::vector<ChunkKey> Replica::apply(const Update& update, std::uint64_t applied, double shown_time) {
    moving_.begin_own_moves();
    moving_.answer(applied);
    materials_.learn(update.materials, store_);
    store_.mirror_new_materials();
    std::vector<InstanceState> moved;
    moved.reserve(update.moved.size());
    for (const MovedInstance& sent : update.moved) moved.push_back(sent.state());

    std::vector<ChunkKey> wrong;
    Predictions::Truth truth{.voxel_data = updated_data(update),
                             .contents = server_contents(update, shown_time)};
    for (auto& [key, chunk] : updated_chunks(update, wrong)) {
        if (key.level == 0) {
            truth.chunks[key.position] = std::move(chunk);
        } else if (const Chunk before = confirmed_chunk(key); chunk.empty() || !same_cells(before, chunk)) {
            store_.terrain()->put_overlay(key, before, chunk);
        }
    }
    store_.mirror_new_materials();
    predictions_.reconcile(applied, std::move(truth));
    // The server has not sent these back, so it may lack them.
    std::erase_if(offered_models_, [&](const auto& entry) {
        return entry.second <= applied && local_models_.insert(entry.first).second;
    });
    WorldParts::streamer(world_).catch_up();

    for (std::size_t i = 0; i < moved.size(); ++i)
        moving_.follow(local_instance({update.moved[i].number}), moved[i], seconds_of(update), shown_time);
    moving_.end_own_moves();
    return wrong;
}

}  // namespace karst::net
