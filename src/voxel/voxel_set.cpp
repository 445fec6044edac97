#include "voxel/voxel_set.h"

#include "voxel/cells.h"

namespace karst {

VoxelSet::Code VoxelSet::code_of(VoxelPos p) {
    return child_index(p.x, p.y, p.z, 4) * Section::voxel_count + Section::index_of(p.x, p.y, p.z);
}

VoxelPos VoxelSet::position_of(ChunkPos chunk, Code code) {
    const auto index = static_cast<int>(code);
    return section_box(chunk, index / Section::voxel_count).min +
           Section::offset_of(index % Section::voxel_count);
}

void VoxelSet::erase(VoxelPos p) {
    const auto found = chunks_.find(chunk_of(p));
    if (found == chunks_.end()) return;
    found->second.erase(code_of(p));
    if (found->second.empty()) chunks_.erase(found);
}

bool VoxelSet::contains(VoxelPos p) const {
    const auto found = chunks_.find(chunk_of(p));
    return found != chunks_.end() && found->second.contains(code_of(p));
}

std::vector<VoxelPos> VoxelSet::in(const Box& box) const {
    std::vector<VoxelPos> found;
    // At both levels it goes through the box or through the set, whichever is smaller.
    const auto search = [&](ChunkPos position, const std::set<Code>& codes) {
        const Box part = intersection(box, Box::cube(voxel_at(position), chunk_side));
        if (voxel_count(part) < static_cast<double>(codes.size())) {
            for_each_voxel(part, [&](VoxelPos p) {
                if (codes.contains(code_of(p))) found.push_back(p);
            });
            return;
        }
        for (const Code code : codes) {
            if (part.contains(position_of(position, code))) found.push_back(position_of(position, code));
        }
    };
    const Box chunks = chunks_meeting(box);
    if (voxel_count(chunks) > static_cast<double>(chunks_.size())) {
        for (const auto& [position, codes] : chunks_) search(position, codes);
        return found;
    }
    for_each_voxel(chunks, [&](VoxelPos p) {
        if (const auto entry = chunks_.find(ChunkPos::from(p.vec())); entry != chunks_.end())
            search(entry->first, entry->second);
    });
    return found;
}

std::vector<VoxelPos> VoxelSet::emptied(ChunkPos position, const Chunk& before, const Chunk& after) const {
    std::vector<VoxelPos> found;
    const auto entry = chunks_.find(position);
    for (int s = 0; s < 64 && entry != chunks_.end(); ++s) {
        if (before.ids.section(s).shares(after.ids.section(s))) continue;
        const auto was = before.ids.section(s).nonzero_masks();
        const auto is = after.ids.section(s).nonzero_masks();
        for (int brick = 0; brick < 64; ++brick) {
            const std::uint64_t gone = was[brick] & ~is[brick];
            if (gone == 0) continue;
            const Code first = s * Section::voxel_count + brick * 64;
            for (auto code = entry->second.lower_bound(first);
                 code != entry->second.end() && *code < first + 64; ++code) {
                if ((gone >> (*code - first) & 1) != 0) found.push_back(position_of(position, *code));
            }
        }
    }
    return found;
}

}  // namespace karst
