#include "brush/edit_buffer.h"

#include "voxel/nearness.h"

namespace karst {

void check_chunk_count(double count, int limit) {
    if (count > limit) {
        throw_error(ErrorCode::too_large,
                    "the region is too large: it meets {:.6g} chunks of 64^3 voxels, and the limit is {}",
                    count, limit);
    }
}

std::vector<ChunkPos> chunks_in(const Box& box, int limit) {
    const Box chunks = chunks_meeting(box, 0);
    check_chunk_count(voxel_count(chunks), limit);
    std::vector<ChunkPos> positions;
    for_each_voxel(chunks, [&](VoxelPos p) { positions.push_back(ChunkPos::from(p.vec())); });
    return positions;
}

EditSource EditSource::of(Volume volume, MaterialTable materials, bool smooth) {
    return {.materials = std::make_shared<MaterialTable>(std::move(materials)),
            .smooth = smooth,
            .volume = std::move(volume)};
}

bool EditBuffer::is_current(ChunkPos position) const {
    const auto found = chunks_.find(position);
    return found != chunks_.end() && found->second.revision == revision();
}

void EditBuffer::load(std::vector<ChunkPos> positions) {
    std::erase_if(positions, [&](ChunkPos position) { return is_current(position); });
    if (positions.empty()) return;
    const std::vector<Chunk> loaded = source_.read ? source_.read(positions) : std::vector<Chunk>();
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const Chunk& present = source_.read ? loaded[i] : source_.volume.chunk(positions[i]);
        const auto [entry, is_new] = chunks_.try_emplace(positions[i]);
        Versions& versions = entry->second;
        versions = {present, is_new ? present : merged(present, versions.read, versions.kept), revision()};
    }
}

const Chunk& EditBuffer::get(ChunkPos position) {
    if (const auto found = stroke_.find(position); found != stroke_.end()) return found->second;
    if (!is_current(position)) load({position});
    return chunks_.at(position).kept;
}

Volume EditBuffer::gather(const Box& box) {
    const std::vector<ChunkPos> positions = chunks_in(box);
    load(positions);
    Volume volume;
    for (const ChunkPos position : positions) volume.set_chunk(position, get(position));
    return volume;
}

void EditBuffer::set(ChunkPos position, Chunk chunk) {
    static_cast<void>(get(position));
    stroke_[position] = std::move(chunk);
}

template <class Visit>
void EditBuffer::for_each_change(Visit visit) const {
    for (const auto& [position, after] : stroke_) {
        const Chunk& before = chunks_.at(position).kept;
        for (int s = 0; s < 64; ++s) {
            if (!share_section(before, after, s))
                visit(position, s, SectionCells(before, s), SectionCells(after, s));
        }
    }
}

void EditBuffer::displace_liquids(const std::function<bool(MaterialId)>& is_spared) {
    for (auto& [position, after] : stroke_) {
        if (!after.has_liquid_levels()) continue;
        const Chunk& before = chunks_.at(position).kept;
        ChunkSections result(after);
        for (int s = 0; s < 64; ++s) {
            if (!has_liquid_levels(after, s) || before.ids.section(s).shares(after.ids.section(s))) continue;
            Section::Values old;
            before.ids.section(s).unpack(old);
            LiquidCells cells(after, s);
            for (int i = 0; i < Section::voxel_count; ++i) {
                const LiquidCell cell = cells.get(i);
                if (cell.id == old[i]) continue;
                const bool stays = cell.id == air && cell.liquid != air && is_spared(cell.liquid);
                if (stays) drop_data_at(section_box(position, s).min + Section::offset_of(i));
                cells.set(i, stays ? LiquidCell{cell.liquid, air, cell.fill} : LiquidCell{cell.id});
            }
            ChunkSection section = result.get(s);
            section.set_matter(cells);
            result.set(s, std::move(section));
        }
        after = result.finish();
    }
}

Tally EditBuffer::tally() const {
    Tally tally;
    for_each_change([&](ChunkPos, int, const SectionCells& before, const SectionCells& after) {
        for (int start = 0, end = 0; start < Section::voxel_count; start = end) {
            const MaterialId from = before.ids[start];
            const MaterialId to = after.ids[start];
            while (end < Section::voxel_count && before.ids[end] == from && after.ids[end] == to) ++end;
            if (from != to && from != air) tally.removed[from] += end - start;
            if (from != to && to != air) tally.added[to] += end - start;
        }
    });
    return tally;
}

std::vector<Box> EditBuffer::changed_boxes() const {
    std::map<ChunkPos, Box> boxes;
    const MaterialTable& materials = *source_.materials;
    for_each_change([&](ChunkPos position, int s, const SectionCells& before, const SectionCells& after) {
        const VoxelPos corner = voxel_at(position) + child_offset(s) * section_side;
        Box box = boxes[position];
        for (int i = 0; i < Section::voxel_count; ++i) {
            const bool same_side = before.ids[i] == after.ids[i] ||
                                   is_solid(before.ids[i], materials) == is_solid(after.ids[i], materials);
            if (same_side && before.nearness[i] == after.nearness[i]) continue;
            const VoxelPos p = corner + Section::offset_of(i);
            if (!box.contains(p)) box = enclosing(box, Box::cube(p, 1));
        }
        boxes[position] = box;
    });
    std::vector<Box> found;
    for (const auto& [position, box] : boxes) {
        if (!box.empty()) found.push_back(box);
    }
    return found;
}

VoxelData EditBuffer::keep() {
    std::map<VoxelPos, std::string> changes;
    for (const auto& [position, after] : stroke_) {
        for (const VoxelSet* set : {&source_data(), static_cast<const VoxelSet*>(&data_positions_)}) {
            for (const VoxelPos p : set->emptied(position, chunks_.at(position).kept, after)) changes[p];
        }
    }
    pasted_data_.merge(changes);
    VoxelData removed;
    for (const auto& [p, bytes] : pasted_data_) {
        if (std::string old = data_at(p); !old.empty()) removed[p] = std::move(old);
    }

    for (auto& [p, bytes] : pasted_data_) set_data(p, std::move(bytes));
    for (auto& [position, chunk] : stroke_) chunks_.at(position).kept = std::move(chunk);
    drop();
    stroked_ = true;
    return removed;
}

void EditBuffer::drop() {
    stroke_.clear();
    pasted_data_.clear();
}

const VoxelSet& EditBuffer::source_data() const {
    static const VoxelSet none;
    return source_.data_positions ? source_.data_positions() : none;
}

std::string EditBuffer::data_at(VoxelPos p) const {
    if (const auto own = data_.find(p); own != data_.end()) return own->second;
    return source_data().contains(p) ? source_.data_at(p) : "";
}

void EditBuffer::set_data(VoxelPos p, std::string bytes) {
    data_[p] = std::move(bytes);
    data_positions_.insert(p);
}

VoxelData EditBuffer::data_in(const Box& box) const {
    if (source_.before_data_in) source_.before_data_in(box);
    VoxelData found;
    for (const VoxelSet* set : {&source_data(), &data_positions_}) {
        for (const VoxelPos p : set->in(box)) {
            if (std::string bytes = data_at(p); !bytes.empty()) found[p] = std::move(bytes);
        }
    }
    return found;
}

std::size_t EditBuffer::memory_bytes() const {
    constexpr std::size_t entry_bytes = 96;
    std::size_t bytes = 0;
    for (const auto& [position, versions] : chunks_) {
        bytes += entry_bytes + sizeof versions + versions.read.memory_bytes();
        if (versions.changed()) bytes += versions.kept.memory_bytes();
    }
    for (const auto& [position, data] : data_) bytes += entry_bytes + data.size();
    return bytes;
}

}  // namespace karst
