// Knowing a copy of a volume, or of a part of one, without looking at its voxels. Each change to a model
// copies all its volumes, and what was worked out for those that stay the same can be used again.
#pragma once

#include <algorithm>
#include <bit>

#include "karst/voxel/volume.h"

namespace karst {

/// The same for a channel and its copies, and for no other that exists at the same time.
[[nodiscard]] inline std::uintptr_t copy_key(const Channel& channel) {
    if (channel.uniform()) return std::uintptr_t{channel.section(0).get(0)} << 1 | 1;
    return std::bit_cast<std::uintptr_t>(&channel.section(0));
}

[[nodiscard]] inline bool is_copy(const Channel& a, const Channel& b) {
    return copy_key(a) == copy_key(b);
}

using ChunkCopyKey = std::array<std::uintptr_t, 4>;

[[nodiscard]] inline ChunkCopyKey copy_key(const Chunk& chunk) {
    return {copy_key(chunk.ids), copy_key(chunk.nearness), copy_key(chunk.liquid), copy_key(chunk.fill)};
}

using VolumeCopyKey = std::vector<std::pair<ChunkPos, ChunkCopyKey>>;

/// It stays true for as long as the volume, or a copy of it, is kept unchanged.
[[nodiscard]] inline VolumeCopyKey copy_key(const Volume& volume) {
    VolumeCopyKey key;
    for (const ChunkPos position : volume.chunk_positions())
        key.emplace_back(position, copy_key(volume.chunk(position)));
    return key;
}

}  // namespace karst
