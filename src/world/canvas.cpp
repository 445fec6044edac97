#include "world/canvas.h"

#include "voxel/nearness.h"
#include "world/clipmap.h"

namespace karst {

std::vector<ChunkPos> chunks_in(const Box& box, int limit) {
    const Box chunks = chunks_meeting(box, 0);
    if (voxel_count(chunks) > limit) {
        throw_error(ErrorCode::too_large,
                    "the region is too large: it meets {:.6g} chunks of 64^3 voxels, and the limit is {}",
                    voxel_count(chunks), limit);
    }
    std::vector<ChunkPos> positions;
    for_each_voxel(chunks, [&](VoxelPos p) { positions.push_back(ChunkPos::from(p.vec())); });
    return positions;
}

Chunk Canvas::Versions::over(const Chunk& present) const {
    return share_sections(present, read) ? kept : overlaid(present, difference(read, kept));
}

bool Canvas::is_current(ChunkPos position) const {
    const auto found = chunks_.find(position);
    return found != chunks_.end() && found->second.read_after == *commits_;
}

void Canvas::load(std::vector<ChunkPos> positions) {
    std::erase_if(positions, [&](ChunkPos position) { return is_current(position); });
    if (positions.empty()) return;
    const std::vector<Chunk> loaded = load_(positions);
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const auto [entry, is_new] = chunks_.try_emplace(positions[i]);
        entry->second = {loaded[i], is_new ? loaded[i] : entry->second.over(loaded[i]), *commits_};
    }
}

const Chunk& Canvas::get(ChunkPos position) {
    if (const auto found = stroke_.find(position); found != stroke_.end()) return found->second;
    if (!is_current(position)) load({position});
    return chunks_.at(position).kept;
}

Volume Canvas::gather(const Box& box) {
    const std::vector<ChunkPos> positions = chunks_in(box);
    load(positions);
    Volume volume;
    for (const ChunkPos position : positions) volume.set_chunk(position, get(position));
    return volume;
}

void Canvas::set(ChunkPos position, Chunk chunk) {
    static_cast<void>(get(position));
    stroke_[position] = std::move(chunk);
}

template <class Visit>
void Canvas::for_each_change(Visit visit) const {
    for (const auto& [position, after] : stroke_) {
        const Chunk& before = chunks_.at(position).kept;
        for (int s = 0; s < 64; ++s) {
            if (!share_section(before, after, s))
                visit(position, s, SectionCells(before, s), SectionCells(after, s));
        }
    }
}

Tally Canvas::tally() const {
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

std::vector<Box> Canvas::changed_boxes() const {
    std::map<ChunkPos, Box> boxes;
    const MaterialTable& materials = scene_->materials;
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

void Canvas::keep() {
    for (auto& [position, chunk] : stroke_) chunks_.at(position).kept = std::move(chunk);
    stroke_.clear();
    stroked = true;
}

}  // namespace karst
