#pragma once

#include <atomic>

#include "karst/world/world.h"
#include "trace/tree_pool.h"
#include "voxel/chunk_keys.h"

namespace karst {

/// Reads or generates a chunk, on any thread. Nothing if that fails.
using ChunkLoader = std::function<std::optional<Chunk>(ChunkKey)>;

/// One making of one chunk. The pipeline owns its contents until it is finished; then they never change.
struct ChunkWork {
    ChunkKey key;
    std::shared_ptr<const ChunkLoader> source;  ///< Null once a stage has failed.
    LoaderId loader{};        ///< The one that it is ranked by. Only the world's thread uses it.
    bool is_edit = false;     ///< Its voxels came from a commit, and not from `source`.
    bool is_slow = false;     ///< The generator has yet to prepare it. Only the pipeline uses it.
    float rank = 0;           ///< Lower goes first.
    int stage = voxel_stage;  ///< The next to run.
    std::atomic<bool> cancelled = false;
    std::atomic<bool> urgent = false;  ///< Goes before all that is not, once it has been ranked again.

    Chunk chunk;
    PooledTree tree;
    std::vector<std::any> results;  ///< Of the host's stages.
    /// Holds all that those read beyond the chunk, in cells from its lowest.
    Box neighbor_cells{};
    std::size_t bytes = 0;
};

/// Gives chunks that are near each other buckets that are too. A loader's chunks then share cache lines,
/// however many other loaders there are.
struct HashNearbyChunks {
    std::size_t operator()(const ChunkKey& key) const {
        const ChunkPos p = key.position;
        return HashChunkKey()({{p.x >> 2, p.y >> 2, p.z >> 2}, key.level}) + child_index(p.x, p.y, p.z, 0);
    }
};

/// What any chunk takes, even one with no voxels: its work, and its nodes in the world's map or in the cache.
inline constexpr std::size_t chunk_overhead_bytes = sizeof(ChunkWork) + 112;

using WorkPointer = std::shared_ptr<ChunkWork>;

}  // namespace karst
