#include "net/client/replica.h"

#include "net/client/mirror_contents.h"
#include "net/protocol/patch.h"
#include "voxel/graph/posing.h"

namespace karst::net {
namespace {

/// Without what is transient, and without private data.
Change shared_part(Change change) {
    drop_transients(change);
    std::erase_if(change.data, [](const auto& entry) { return is_private_key(entry.first); });
    return change;
}

double seconds_of(const Update& update) {
    return static_cast<double>(update.time_ms) / 1000;
}

}  // namespace

Replica::Replica(World world)
    : world_(std::move(world)),
      store_(WorldParts::store(world_)),
      moves_(world_.follow()),
      materials_(store_),
      predictions_(store_) {
    store_.terrain()->take_overlays_from_outside();
}

bool Replica::keeps_local(const Change& change) {
    if (change.undoable) return false;
    Change shared = shared_part(change);
    for (const auto& [id, sides] : change.models) {
        if (!sides.before) local_models_.insert(id);
        if (local_models_.contains(id)) shared.models.erase(id);
        if (!sides.after) local_models_.erase(id);
    }
    return shared.empty();
}

Change Replica::predict(std::uint64_t request, const Change& change) {
    Change shared = shared_part(change);
    std::erase_if(shared.models, [&](const auto& entry) { return local_models_.contains(entry.first); });
    predictions_.add(request, std::make_shared<Change>(shared));
    for (const auto& [id, sides] : shared.instances) {
        // A track holds the server's last pose, which must be what is left if this is refused.
        if (const auto track = tracks_.find(id);
            track != tracks_.end() && (!sides.after || predictions_.moves(id))) {
            predictions_.set_confirmed_pose(id, track->second.at(std::numeric_limits<double>::infinity()));
            tracks_.erase(track);
        }
        if (sides.after && local_models_.contains(sides.after->model))
            shared.models[sides.after->model].after = find_model(store_.scene().models, sides.after->model);
    }
    return shared;
}

void Replica::read_moves() {
    for (const std::shared_ptr<const Change>& change : moves_.read()) {
        for (const auto& [id, state] : change->moved) {
            if (!change->legend.global_ids.contains(id.number)) continue;
            const auto track = tracks_.find(id);
            if (track != tracks_.end() && track->second.shown() == state.pose) {
                pushed_.insert(id);
            } else {
                moved_.insert(id);
                tracks_.erase(id);
            }
        }
    }
}

Change Replica::take_moves(std::uint64_t request) {
    read_moves();
    const WorldContents& contents = store_.contents();
    Change change;
    for (const InstanceId id : std::exchange(moved_, {})) {
        const std::optional<Instance> instance = find_instance(contents.scene.models, id);
        if (!instance) continue;
        const auto body = contents.bodies.find(id);
        change.moved[id] = {instance->pose, body == contents.bodies.end() ? Motion() : body->second.motion};
        change.legend.global_ids[id.number] = contents.global_ids.of(id.number);
        moving_[id] = request;
    }
    // A body that is only pushed stays where the server has it, which is ahead of where it shows here.
    for (const InstanceId id : std::exchange(pushed_, {})) {
        const auto body = contents.bodies.find(id);
        if (body == contents.bodies.end()) continue;
        change.bodies[id].after = body->second;
        change.legend.global_ids[id.number] = contents.global_ids.of(id.number);
    }
    return change;
}

void Replica::begin_connection(bool is_same_run) {
    awaits_all_ = true;
    instances_.clear();
    tracks_.clear();
    if (!is_same_run) materials_.reset();
}

std::vector<std::pair<ChunkKey, std::uint64_t>> Replica::claims(const Interest& interest) const {
    std::vector<std::pair<ChunkKey, std::uint64_t>> found;
    std::ranges::copy_if(held_, std::back_inserter(found),
                         [&](const auto& entry) { return interest.wants(entry.first); });
    return found;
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
        if (!local_models_.contains(id)) state.models.try_emplace(id);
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

Change Replica::server_contents(const Update& update, double shown_time) {
    Change state;
    if (!update.contents.empty()) {
        Change sent = must(Change::decode(update.contents));
        if (!sent.voxels.empty() || !sent.materials.empty())
            save::damaged("an update has voxels out of place");
        const Change::Legend legend = sent.legend;
        std::vector<std::pair<InstanceId, bool>> named;
        for (const auto& [id, sides] : sent.instances) named.emplace_back(id, sides.after.has_value());
        state = translated(std::move(sent), materials_.from_server(), store_.contents_to_mirror());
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
    for (const auto& [id, sides] : state.models) local_models_.erase(id);
    for (auto& [id, sides] : state.instances) {
        state.bodies.try_emplace(id);
        const std::optional<Instance> present = find_instance(store_.scene().models, id);
        if (!present || !sides.after || present->parent != sides.after->parent) {
            tracks_.erase(id);
        } else if (moving_.contains(id) || moved_.contains(id)) {
            sides.after->pose = present->pose;
        } else if (!predictions_.moves(id) && (tracks_.contains(id) || present->pose != sides.after->pose)) {
            tracks_[id].add(seconds_of(update), std::exchange(sides.after->pose, present->pose), shown_time,
                            present->pose);
        }
    }
    if (std::exchange(awaits_all_, false)) add_removals(state);
    return state;
}

std::vector<ChunkKey> Replica::apply(const Update& update, double shown_time) {
    read_moves();
    std::erase_if(moving_, [&](const auto& entry) { return entry.second <= update.applied; });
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
    predictions_.reconcile(update.applied, std::move(truth));
    WorldParts::streamer(world_).catch_up();

    for (std::size_t i = 0; i < moved.size(); ++i) {
        const InstanceId id = local_instance({update.moved[i].number});
        const auto present = store_.scene().models.instances().find(id);
        if (present == store_.scene().models.instances().end() || moving_.contains(id) || moved_.contains(id))
            continue;
        if (predictions_.moves(id)) continue;
        moved[i].pose.scale = present->second.pose.scale;
        tracks_[id].add(seconds_of(update), moved[i].pose, shown_time, present->second.pose);
        std::ignore = store_.set_motion(id, moved[i].motion);
    }
    moves_.skip_moves();
    return wrong;
}

void Replica::show(double time) {
    read_moves();
    for (auto next = tracks_.begin(); next != tracks_.end();) {
        auto& [id, track] = *next;
        const bool goes_on = store_.models().move(id, track.at(time)) && !track.ended();
        next = goes_on ? std::next(next) : tracks_.erase(next);
    }
    moves_.skip_moves();
}

}  // namespace karst::net
