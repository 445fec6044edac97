#include "world/store/merge_terrain.h"

#include "voxel/overlay.h"
#include "world/store/liquid_balance.h"

namespace karst {
namespace {

using save::Key;

/// Damaged data counts as none, so that it can be written over.
std::string present_data(Store& store, const Key& key) {
    std::string bytes;
    std::ignore = save::damage_in([&] { bytes = store.terrain()->records().text(key); });
    return bytes;
}

std::string present_data(Store& store, VoxelPos p) {
    return store.data_positions().contains(p) ? present_data(store, Key::of_data(p)) : "";
}

/// An undo leaves a voxel whose data is not as the step left it, or that would lose data which came later.
void spare_later_data(const Change& wanted, Store& store, ChunkEdits& chunks) {
    const auto spare = [&](VoxelPos p) {
        const auto edit = chunks.find(chunk_of(p));
        if (edit != chunks.end())
            set_liquid_cell(edit->second.after, local_of(p), liquid_cell(edit->second.before, local_of(p)));
    };
    for (const auto& [position, edit] : chunks) {
        for (const VoxelPos p : store.data_positions().emptied(position, edit.before, edit.after)) {
            if (!wanted.voxel_data.contains(p)) spare(p);
        }
    }
    for (const auto& [p, bytes] : wanted.voxel_data) {
        if (present_data(store, p) != bytes.before) spare(p);
    }
}

/// A voxel before and after the commit. Nothing if its chunk cannot be had.
std::optional<Transition<MaterialId>> material_at(VoxelPos p, const ChunkEdits& chunks, Store& store) {
    const ChunkPos position = chunk_of(p);
    if (const auto edit = chunks.find(position); edit != chunks.end())
        return {{edit->second.before.ids.get(local_of(p)), edit->second.after.ids.get(local_of(p))}};
    // Data often comes for many voxels of a chunk that is not loaded.
    if (store.loaded_chunk(position) == nullptr) store.terrain()->keep_recent_chunks();
    const Result<MaterialId> id = guarded([&] { return store.read({&position, 1})[0].ids.get(local_of(p)); });
    return id ? std::optional(Transition<MaterialId>{*id, *id}) : std::nullopt;
}

/// Whether the change gives a voxel a material, and yet the voxel ends up with another.
bool is_overruled(VoxelPos p, const Change& wanted, MaterialId result) {
    const auto chunk = wanted.voxels.find(chunk_of(p));
    if (chunk == wanted.voxels.end()) return false;
    const auto section =
        std::ranges::find(chunk->second, child_index(p.x, p.y, p.z, 4), &SectionChange::index);
    if (section == chunk->second.end()) return false;
    const int index = Section::index_of(p.x, p.y, p.z);
    const MaterialId id = section->ids.after.get(index);
    return section->ids.before.get(index) != id && result != id;
}

void merge_voxel_data(VoxelPos p, const Change& wanted, Merge merge, const ChunkEdits& chunks, Store& store,
                      Change& done) {
    require(Box::world().contains(p), "data was placed outside the world");
    const Transition<std::string>& bytes = wanted.voxel_data.at(p);
    std::string present = present_data(store, p);
    if (merge == Merge::where_unchanged && present != bytes.before) return;
    const std::optional<Transition<MaterialId>> material = material_at(p, chunks, store);
    if (material && is_overruled(p, wanted, material->after)) return;
    const bool ends_on_air = material && material->after == air && !bytes.after.empty();
    if (ends_on_air && !wanted.data_on_air.contains(p)) return;
    // One that stays on a voxel which becomes air is listed too, or else a world that follows would drop it.
    if (present == bytes.after && !done.voxel_data.contains(p)) return;
    if (!material || ends_on_air || (material->before == air && !present.empty())) done.data_on_air.insert(p);
    done.voxel_data[p] = {std::move(present), bytes.after};
}

}  // namespace

ChunkEdits merge_voxels(const Change& wanted, Merge merge, Store& store, Change& done) {
    std::vector<ChunkPos> positions;
    for (const auto& [position, sections] : wanted.voxels) {
        require(save::in_world({position}), "a chunk lies outside the world");
        for (const SectionChange& section : sections)
            require(section.index >= 0 && section.index < 64, "a chunk has 64 sections");
        positions.push_back(position);
    }
    std::vector<Chunk> present = store.read(positions);
    ChunkEdits chunks;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const std::vector<SectionChange>& sections = wanted.voxels.at(positions[i]);
        Chunk after = merge == Merge::overwrite
                          ? overwritten(present[i], sections)
                          : overwritten_where_unchanged(present[i], sections, store.scene().materials);
        chunks[positions[i]] = {std::move(present[i]), std::move(after), wanted.is_inverse};
    }
    if (merge == Merge::where_unchanged) {
        spare_later_data(wanted, store, chunks);
        if (store.liquids_flow()) balance_liquids(wanted, store, chunks);
    }
    std::erase_if(chunks, [&](const auto& entry) {
        return !note_sections(done, entry.first, entry.second.before, entry.second.after);
    });
    return chunks;
}

ChunkEdits merge_voxels(const EditBuffer& edit, Store& store, Change& done) {
    std::vector<ChunkPos> positions;
    for (const auto& [position, versions] : edit.chunks()) {
        if (versions.changed()) positions.push_back(position);
    }
    std::vector<Chunk> present = store.read(positions);
    ChunkEdits chunks;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const auto& versions = edit.chunks().at(positions[i]);
        Chunk after = merged(present[i], versions.read, versions.kept);
        if (note_sections(done, positions[i], present[i], after))
            chunks[positions[i]] = {std::move(present[i]), std::move(after)};
    }
    return chunks;
}

void merge_data(const Change& wanted, Merge merge, const ChunkEdits& chunks, Store& store, Change& done) {
    for (const auto& [name, bytes] : wanted.data) {
        std::string present = present_data(store, Key{Key::named_data, {}, name});
        if (present != bytes.after && (merge == Merge::overwrite || present == bytes.before))
            done.data[name] = {std::move(present), bytes.after};
    }
    for (const auto& [position, edit] : chunks) {
        for (const VoxelPos p : store.data_positions().emptied(position, edit.before, edit.after))
            done.voxel_data[p].before = present_data(store, p);
    }
    for (const auto& [p, bytes] : wanted.voxel_data) merge_voxel_data(p, wanted, merge, chunks, store, done);
}

}  // namespace karst
