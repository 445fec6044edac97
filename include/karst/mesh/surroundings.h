// What the meshers read. docs/meshes.md is the guide.
#pragma once

#include <cstdint>
#include <vector>

#include "karst/voxel/chunk_source.h"

namespace karst {

class Volume;

/// A bit for each section of a chunk, by `child_index`.
using SectionMask = std::uint64_t;
inline constexpr SectionMask all_sections = ~SectionMask{0};

/// A chunk to mesh, and those that touch it by a face, an edge or a corner. Copies share their voxels,
/// and may go to any thread.
struct Surroundings {
    struct Entry {
        ChunkKey key;
        Chunk chunk;
    };

    ChunkKey key;
    /// The chunk of `key` is among them. None overlap, and two that touch are at most a level apart.
    /// Where there is none, there is air.
    std::vector<Entry> chunks;

    /// The volume's chunks that are not empty. Those are also the only ones that need meshing.
    [[nodiscard]] static Surroundings of(const Volume& volume, ChunkPos position);
};

}  // namespace karst
