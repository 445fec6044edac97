#include "physics/collapse/terrain_edit.h"

#include "brush/tile.h"

namespace karst::physics::collapse {

Volume loaded_terrain(const World& world, const Box& box) {
    Volume volume;
    for_each_chunk(box, [&](ChunkPos position) {
        if (const Chunk* const chunk = world.current_chunk(position)) volume.set_chunk(position, *chunk);
    });
    return volume;
}

void count_voxels(VoxelCounts& counts, const Section& ids, const SectionBits& voxels) {
    count_under(ids, voxels.mask(), [&](MaterialId id, int count) { counts[id] += count; });
}

ChunkSections& TerrainEdit::chunk(SectionPos section) {
    const ChunkPos position = chunk_holding(section);
    if (const auto found = chunks_.find(position); found != chunks_.end()) return found->second;
    return chunks_.try_emplace(position, buffer_of(edit).get(position)).first->second;
}

VoxelData TerrainEdit::clear(const SparseBits& voxels) {
    VoxelData data = must(world_.data_in(bounds_of_all(voxels)));
    std::erase_if(
        data, [&](const auto& entry) { return !bits_at(voxels, section_of(entry.first)).has(entry.first); });
    for (const auto& [p, bytes] : data) must(edit.set_data_at(p, {}));
    for (const auto& [section, bits] : voxels) {
        ChunkSection cells = get(section);
        if (cells.liquid.is(air)) {
            cells.ids = bits == SectionBits::all() ? Section() : cells.ids.with(bits.mask(), air);
        } else {
            LiquidCells matter = cells.matter();
            bits.for_each(section, [&](VoxelPos p) {
                const int index = Section::index_of(p.x, p.y, p.z);
                matter.set(index, {matter.liquid[index], air, matter.fill[index]});
            });
            cells.set_matter(matter);
        }
        set(section, std::move(cells));
    }
    return data;
}

void TerrainEdit::finish(bool mend) {
    EditBuffer& buffer = buffer_of(edit);
    for (auto& [position, sections] : chunks_) buffer.set(position, sections.finish());
    chunks_.clear();
    if (mend) mend_distances(buffer);
    buffer.keep();
}

Work crush_terrain(Context& context, const SparseBits& voxels, const Cause& cause, CollapseEvent::Kind kind) {
    const bool smooth = context.world.scene().smooth;
    TerrainEdit terrain(context.world);
    SparseBits crushed;
    VoxelCounts counts;
    for (const auto& [section, bits] : voxels) {
        if (context.world.current_chunk(chunk_holding(section)) == nullptr) continue;
        const ChunkSection cells = terrain.get(section);
        const SectionBits solid = bits & voxels_in_state(cells.ids, MatterState::solid, context.materials());
        add(crushed, section, solid);
        count_voxels(counts, cells.ids, solid);
        if (smooth) terrain.set_nearness(section, cells.nearness.with(solid.mask(), 0));
    }
    if (crushed.empty()) return 1;
    VoxelData data = terrain.clear(crushed);
    terrain.finish(smooth);
    context.commit(terrain.edit, context.authors.options_for(cause, crushed), Context::Source::own_edit);

    for (const auto& [material, count] : counts) context.damage.carved[material] += count;
    for (auto& [p, bytes] : data) context.damage.removed_data.emplace_back(p, std::move(bytes));
    const Box region = bounds_of_all(crushed);
    context.report(kind, {}, region, counts);
    return 50 + 20 * std::ssize(crushed) +
           (smooth ? static_cast<Work>(voxel_count(grown(region, 10))) / 32 : 0);
}

}  // namespace karst::physics::collapse
