#include "physics/chunk_watch.h"
#include "voxel/overlay.h"

namespace karst::physics {

void ChunkWatch::watch(Voxels& voxels, const Box& region) {
    for_each_chunk(region, [&](ChunkPos position) {
        const auto [entry, is_new] = seen_.try_emplace(position);
        if (const Chunk* const chunk = is_new ? voxels.chunk(position) : nullptr) entry->second = *chunk;
    });
}

std::vector<Box> ChunkWatch::changes(Voxels& voxels) {
    std::vector<Box> changed;
    for (const auto& [position, was] : seen_) {
        const Chunk* const now = voxels.chunk(position);
        if (was.has_value() != (now != nullptr)) changed.push_back(Box::cube(voxel_at(position), chunk_side));
        if (!was || now == nullptr) continue;
        for (int i = 0; i < 64; ++i) {
            if (!share_section(*was, *now, i)) changed.push_back(section_box(position, i));
        }
    }
    seen_.clear();
    return changed;
}

}  // namespace karst::physics
