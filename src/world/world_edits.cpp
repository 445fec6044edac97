#include "world/canvas.h"
#include "world/patch.h"
#include "world/world_state.h"

namespace karst {

using save::Key;

namespace {

/// Those that may have some. For a large region it is cheaper to list the records than to look for each.
std::vector<ChunkPos> chunks_with_data(Records& records, const Box& region) {
    if (voxel_count(chunks_meeting(region, 0)) <= max_edit_chunks) return chunks_in(region);
    std::vector<ChunkPos> positions;
    for (const Key& key : records.keys(Key::placed_data)) {
        const ChunkKey chunk{key.position};
        if (save::in_world(chunk) && !intersection(chunk.box(), region).empty())
            positions.push_back(key.position);
    }
    return positions;
}

}  // namespace

std::vector<Chunk> World::State::read(std::span<const ChunkPos> positions) {
    std::vector<Chunk> chunks(positions.size());
    std::vector<std::size_t> absent;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (const Chunk* const loaded = residents.latest(positions[i])) {
            chunks[i] = *loaded;
        } else {
            absent.push_back(i);
        }
    }
    parallel_for(jobs, absent.size(),
                 [&](std::size_t i) { chunks[absent[i]] = terrain->read({positions[absent[i]]}); });
    return chunks;
}

std::map<LocalPos, std::string> World::State::placed_data(ChunkPos position) {
    const auto entries =
        terrain->records().read({Key::placed_data, position}, save::decode<save::PlacedData>);
    if (!entries) return {};
    return {entries->begin(), entries->end()};
}

void World::State::install(const Canvas& canvas) {
    Step step;
    Records::Changes records;
    std::vector<std::pair<ChunkPos, Chunk>> edited;
    for (const auto& [position, versions] : canvas.chunks()) {
        if (share_sections(versions.read, versions.kept)) continue;
        const Chunk before = read({&position, 1})[0];
        const Chunk after = versions.over(before);
        if (!step.add(position, before, after)) continue;
        edited.emplace_back(position, after);
        records.emplace_back(Key::of({position}), after);
    }

    std::map<ChunkPos, std::map<LocalPos, std::string>> placed;
    for (const auto& [p, bytes] : canvas.placed_data) {
        if (!Box::world().contains(p))
            throw Exception(ErrorCode::invalid_argument, "data was placed outside the world");
        if (!placed.contains(chunk_of(p))) placed[chunk_of(p)] = placed_data(chunk_of(p));
        auto& entries = placed[chunk_of(p)];
        step.add(p, std::exchange(entries[local_of(p)], bytes), bytes);
        if (bytes.empty()) entries.erase(local_of(p));
    }
    for (const auto& [position, entries] : placed) {
        records.emplace_back(
            Key{Key::placed_data, position},
            entries.empty() ? save::Bytes() : save::encode(save::PlacedData(entries.begin(), entries.end())));
    }
    for (const auto& [name, bytes] : canvas.named_data)
        records.emplace_back(Key{Key::named_data, {}, name}, save::Bytes(bytes.begin(), bytes.end()));

    store(std::move(records));
    for (auto& [position, chunk] : edited) residents.replace(position, std::move(chunk));
    ++commits;
    last_step = std::move(step);
    last_named_data = canvas.named_data;
}

void World::State::replay(const Step& step, int side) {
    Canvas canvas(scene, commits, std::bind_front(&State::read, this));
    std::map<ChunkPos, ChunkSections> chunks;
    // Where a stroke changed something twice, the first change has its past and the last its present.
    const auto in_order = [&](const auto& list, auto visit) {
        for (std::size_t i = 0; i < list.size(); ++i) visit(list[side == 0 ? list.size() - 1 - i : i]);
    };
    in_order(step.sections, [&](const Step::SectionChange& change) {
        ChunkSections& chunk = chunks.try_emplace(change.position, canvas.get(change.position)).first->second;
        chunk.ids[change.section] = change.ids[side];
        chunk.nearness[change.section] = change.nearness[side];
    });
    in_order(step.data, [&](const Step::DataChange& change) {
        canvas.placed_data[change.position] = change.bytes[side];
    });
    for (auto& [position, chunk] : chunks) canvas.set(position, chunk.finish());
    canvas.keep();
    install(canvas);
}

Edit World::edit() {
    return Edit(std::make_unique<Canvas>(state_->scene, state_->commits,
                                         std::bind_front(&State::read, state_.get())));
}

Result<> World::commit(Edit& edit, const CommitOptions& options) {
    return guarded([&]() -> Result<> {
        if (!edit.canvas_ || &edit.canvas_->scene() != &state_->scene)
            return fail("the edit is not of this world");
        const Canvas& canvas = *edit.canvas_;
        state_->install(canvas);
        if (canvas.stroked || !canvas.placed_data.empty()) {
            state_->history.push(state_->last_step, options.join_last);
        } else if (!options.join_last && canvas.named_data.empty()) {
            state_->history.close_step();  // It begins a stroke that has met nothing yet.
        }
        edit = this->edit();
        return {};
    });
}

Result<bool> World::undo() {
    return guarded([&]() -> Result<bool> {
        const Step* const step = state_->history.to_undo();
        if (step == nullptr) return false;
        state_->replay(*step, 0);
        state_->history.undone();
        return true;
    });
}

Result<bool> World::redo() {
    return guarded([&]() -> Result<bool> {
        const Step* const step = state_->history.to_redo();
        if (step == nullptr) return false;
        state_->replay(*step, 1);
        state_->history.redone();
        return true;
    });
}

Result<std::vector<std::uint8_t>> World::export_commit() const {
    return guarded([&]() -> Result<save::Bytes> {
        return encode_patch(state_->last_step, state_->last_named_data, state_->scene);
    });
}

Result<> World::import_commit(std::span<const std::uint8_t> bytes) {
    MaterialTable materials = state_->scene.materials;
    const auto patch = guarded([&]() -> Result<Patch> { return decode_patch(bytes, materials); });
    if (!patch) return fail("the bytes are not a sound commit: {}", patch.error().message);
    if (patch->smooth != state_->scene.smooth)
        return fail("the commit is from a world that is {}smooth, unlike this one",
                    patch->smooth ? "" : "not ");
    return guarded([&]() -> Result<> {
        Edit imported = edit();
        Canvas& canvas = *imported.canvas_;
        for (const auto& [position, overlay] : patch->overlays)
            canvas.set(position, overlaid(canvas.get(position), overlay));
        if (!patch->overlays.empty()) canvas.keep();
        canvas.placed_data = {patch->placed_data.begin(), patch->placed_data.end()};
        canvas.named_data = {patch->named_data.begin(), patch->named_data.end()};
        state_->materials_changed =
            state_->materials_changed || materials.size() > state_->scene.materials.size();
        state_->scene.materials = std::move(materials);
        state_->block_types.reset();
        return commit(imported);
    });
}

Result<std::string> World::data(const std::string& key) {
    return guarded([&]() -> Result<std::string> {
        const auto as_text = [](const save::Bytes& bytes) { return std::string(bytes.begin(), bytes.end()); };
        return state_->terrain->records().read({Key::named_data, {}, key}, as_text).value_or("");
    });
}

Result<std::vector<std::string>> World::data_keys() {
    return guarded([&]() -> Result<std::vector<std::string>> {
        std::vector<std::string> names;
        for (const Key& key : state_->terrain->records().keys(Key::named_data)) names.push_back(key.name);
        return names;
    });
}

Result<std::map<VoxelPos, std::string>> World::data_in(const Box& region) {
    return guarded([&]() -> Result<std::map<VoxelPos, std::string>> {
        std::map<VoxelPos, std::string> found;
        for (const ChunkPos position : chunks_with_data(state_->terrain->records(), region)) {
            for (auto& [local, bytes] : state_->placed_data(position)) {
                const VoxelPos p = voxel_at(position, local_of(VoxelPos::from(local.vec())));
                if (region.contains(p)) found[p] = std::move(bytes);
            }
        }
        return found;
    });
}

Result<MaterialId> World::add_material(Material material) {
    Result<MaterialId> id = state_->scene.materials.add(std::move(material));
    if (id) state_->materials_changed = true;
    state_->block_types.reset();
    return id;
}

Result<> World::set_material(MaterialId id, Material material) {
    Result<> done = state_->scene.materials.replace(id, std::move(material));
    if (done) state_->materials_changed = true;
    state_->block_types.reset();
    return done;
}

}  // namespace karst
