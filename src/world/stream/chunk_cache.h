#pragma once

#include <list>
#include <unordered_map>

#include "world/stream/chunk_work.h"

namespace karst {

/// Finished chunks that left every loader's range. Those that left first are dropped first.
class ChunkCache {
public:
    explicit ChunkCache(std::size_t budget) : budget_(budget) {}

    /// The key is not in the cache yet.
    void put(WorkPointer work);
    /// Null if it is not there.
    [[nodiscard]] WorkPointer take(ChunkKey key);
    void clear();
    /// Drops chunks until at most `bytes` are left.
    void shrink_to(std::size_t bytes);

    [[nodiscard]] std::size_t size() const { return by_age_.size(); }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::size_t budget_, bytes_ = 0;
    std::list<WorkPointer> by_age_;
    std::unordered_map<ChunkKey, std::list<WorkPointer>::iterator, HashNearbyChunks> by_key_;
};

}  // namespace karst
