#pragma once

#include <atomic>

#include "karst/world/world.h"
#include "trace/tree_pool.h"

namespace karst {

/// One making of one chunk. The pipeline owns its contents until it is finished; then they never change.
struct ChunkWork {
    ChunkKey key;
    std::shared_ptr<const ChunkSource> source;  ///< Null once a stage has thrown.
    float rank = 0;
    int stage = voxel_stage;  ///< The next to run.
    std::atomic<bool> cancelled = false;
    std::atomic<bool> urgent = false;  ///< Goes before all that is not, from the next `reschedule` on.

    Chunk chunk;
    PooledTree tree;
    std::vector<std::any> results;  ///< Of the host's stages.
    std::size_t bytes = 0;
};

using WorkPointer = std::shared_ptr<ChunkWork>;

struct HashChunkKey {
    std::size_t operator()(const ChunkKey& key) const {
        std::uint64_t hash = key.level;
        for (const int part : {key.position.x, key.position.y, key.position.z})
            hash = (hash + static_cast<std::uint32_t>(part)) * 0x9E3779B97F4A7C15;
        return hash ^ hash >> 32;
    }
};

}  // namespace karst
