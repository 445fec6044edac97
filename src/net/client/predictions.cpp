#include "net/client/predictions.h"

#include "net/client/mirror_contents.h"

namespace karst::net {
namespace {

save::Key record_of(VoxelPos p) {
    return save::Key::of_data(p);
}

save::Key record_of(const std::string& key) {
    return {save::Key::named_data, {}, key};
}

Change contents_of(const Change& change) {
    return {.materials = change.materials,
            .textures = change.textures,
            .lighting = change.lighting,
            .models = change.models,
            .instances = change.instances,
            .bodies = change.bodies,
            .joints = change.joints};
}

/// The chunk, with the sections of `present` wherever they hold the same, so that those count as unchanged.
Chunk sharing_with(const Chunk& chunk, const Chunk& present) {
    ChunkSections result(chunk);
    const ChunkSections old(present);
    Section::Values ours;
    Section::Values theirs;
    for (const auto list :
         {&ChunkSections::ids, &ChunkSections::nearness, &ChunkSections::liquid, &ChunkSections::fill}) {
        for (int s = 0; s < 64; ++s) {
            Section& section = (result.*list)[s];
            if (section.shares((old.*list)[s])) continue;
            section.unpack(ours);
            (old.*list)[s].unpack(theirs);
            if (ours == theirs) section = (old.*list)[s];
        }
    }
    return result.finish();
}

}  // namespace

void Predictions::add(std::uint64_t request, std::shared_ptr<const Change> change) {
    for (const auto& [position, sections] : change->voxels) {
        if (chunks_.contains(position)) continue;
        // The commit has just put the chunk in the records, and the streamer has yet to hear of it.
        ChunkSections before(store_.terrain()->read_for_edit(position));
        for (const SectionChange& section : sections) before.set(section.index, before_of(section));
        chunks_[position] = before.finish();
    }
    for (const auto& [p, bytes] : change->voxel_data) voxel_data_.try_emplace(p, bytes.before);
    for (const auto& [key, bytes] : change->data) data_.try_emplace(key, bytes.before);
    const Change contents = contents_of(*change);
    contents_.join(contents);
    waiting_.push_back({request, std::move(change), !contents.empty()});
}

const Chunk* Predictions::confirmed(ChunkPos position) const {
    const auto found = chunks_.find(position);
    return found == chunks_.end() ? nullptr : &found->second;
}

std::vector<VoxelPos> Predictions::data_in(const Box& box) const {
    std::vector<VoxelPos> places = store_.data_positions().in(box);
    for (const auto& [p, bytes] : voxel_data_) {
        if (box.contains(p)) places.push_back(p);
    }
    return places;
}

bool Predictions::moves(InstanceId id) const {
    const auto found = contents_.instances.find(id);
    if (found == contents_.instances.end()) return false;
    const auto& [before, after] = found->second;
    return before && after && before->pose != after->pose;
}

void Predictions::set_confirmed_pose(InstanceId id, const Pose& pose) {
    const auto found = contents_.instances.find(id);
    if (found == contents_.instances.end()) return;
    if (std::optional<Instance>& before = found->second.before) before->pose = pose;
}

void Predictions::name_what_they_removed(Change& state) const {
    const auto name = [](auto& named, const auto& covered) {
        for (const auto& [key, value] : covered) named.try_emplace(key);
    };
    name(state.instances, contents_.instances);
    name(state.models, contents_.models);
    name(state.joints, contents_.joints);
    name(state.textures, contents_.textures);
    name(state.data, data_);
}

void Predictions::reconcile(std::uint64_t applied, Truth truth) {
    const auto end = std::ranges::upper_bound(waiting_, applied, {}, &Prediction::request);
    const bool answers_any = end != waiting_.begin();
    if (!answers_any && truth.chunks.empty() && truth.contents.empty()) return;
    Chunks expected;
    for (auto next = waiting_.begin(); next != end; ++next) {
        for (const auto& [position, sections] : next->change->voxels) {
            Chunk& chunk = expected.try_emplace(position, chunks_.at(position)).first->second;
            chunk = overwritten(chunk, sections);
            truth.chunks.try_emplace(position, chunks_.at(position));
        }
    }
    std::vector<ChunkPos> positions;
    positions.reserve(truth.chunks.size());
    for (const auto& [position, chunk] : truth.chunks) positions.push_back(position);
    const std::vector<Chunk> present = store_.read(positions);
    waiting_.erase(waiting_.begin(), end);

    Change done;
    if (answers_any || !truth.contents.empty()) reconcile_contents(truth.contents, done);
    ChunkEdits chunks = reconcile_chunks(truth.chunks, expected, present, done);
    Texts<std::string> data;
    for (auto& [key, bytes] : truth.contents.data) data[key] = std::move(bytes.after);
    reconcile_data(std::move(data), data_, &Change::data, done);
    reconcile_data(std::move(truth.voxel_data), voxel_data_, &Change::voxel_data, done);
    for (const auto& [p, bytes] : done.voxel_data) done.data_on_air.insert(p);
    done.author = remote_author;
    store_.mirror(std::move(done), std::move(chunks));
}

ChunkEdits Predictions::reconcile_chunks(const Chunks& truth, const Chunks& expected,
                                         std::span<const Chunk> present, Change& done) {
    ChunkEdits edits;
    auto before = present.begin();
    for (const auto& [position, chunk] : truth) {
        chunks_.erase(position);
        // If the server did just what was predicted, what shows is right, and a long queue need not be made
        // again.
        const auto predicted = expected.find(position);
        const bool is_right = predicted != expected.end() && same_cells(predicted->second, chunk);
        Chunk shown = is_right ? *before : chunk;
        for (const Prediction& prediction : waiting_) {
            const auto sections = prediction.change->voxels.find(position);
            if (sections == prediction.change->voxels.end()) continue;
            chunks_.try_emplace(position, chunk);
            if (is_right) break;
            shown = overwritten(shown, sections->second);
        }
        shown = sharing_with(shown, *before);
        note_sections(done, position, *before, shown);
        edits[position] = {*before++, std::move(shown)};
    }
    return edits;
}

template <class Key>
void Predictions::reconcile_data(Texts<Key> truth, Texts<Key>& confirmed,
                                 std::map<Key, Transition<std::string>> Change::* part, Change& done) {
    truth.merge(confirmed);
    confirmed.clear();
    for (const Prediction& prediction : waiting_) {
        for (const auto& [key, bytes] : *prediction.change.*part)
            confirmed.try_emplace(key, std::exchange(truth.at(key), bytes.after));
    }
    for (auto& [key, bytes] : truth) {
        std::string present;
        std::ignore = failure_of([&] { present = store_.terrain()->records().text(record_of(key)); });
        if (present != bytes) (done.*part)[key] = {std::move(present), std::move(bytes)};
    }
}

void Predictions::reconcile_contents(const Change& truth, Change& done) {
    WorldContents& contents = store_.contents_to_mirror();
    Change back = std::exchange(contents_, {}).inverse();
    // Where the server has moved an instance since, it stays, unless a prediction had moved it too.
    for (auto& [id, sides] : back.instances) {
        const std::optional<Instance> present = find_instance(contents.scene.models, id);
        if (present && sides.before && sides.after && sides.before->pose == sides.after->pose)
            sides.after->pose = present->pose;
    }
    mirror_contents(back, contents, done);
    mirror_contents(truth, contents, done);
    for (const Prediction& prediction : waiting_) {
        if (!prediction.has_contents) continue;
        Change step;
        // One that no longer fits will be refused, and does not show meanwhile.
        std::ignore =
            failure_of([&] { merge_contents(*prediction.change, Merge::overwrite, contents, step); });
        contents_.join(step);
        done.join(step);
    }
    remove_orphans(contents, done);
    drop_unchanged(done);
}

}  // namespace karst::net
