#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "karst/voxel/chunk_source.h"

namespace karst {

/// Chunks that were costly to make and never change, within a budget of bytes. Any thread may use it.
///
/// Each has the value of its cost plus that of the last one dropped, and the least goes first: the GreedyDual
/// policy (Young, 1994). With equal costs that drops the one used longest ago.
class ChunkMemo {
public:
    explicit ChunkMemo(std::size_t budget) : budget_(budget) {}

    /// `make` is called without a lock, so two threads may both make a chunk.
    template <class Make>
    [[nodiscard]] Chunk get(ChunkKey key, double cost, const Make& make) {
        std::optional<Chunk> chunk = find(key);
        if (!chunk) chunk = make();
        put(key, *chunk, cost);
        return std::move(*chunk);
    }

private:
    using Queue = std::multimap<double, ChunkKey>;
    struct Entry {
        Chunk chunk;
        std::size_t bytes = 0;
        Queue::iterator place;
    };

    [[nodiscard]] std::optional<Chunk> find(ChunkKey key) const {
        const std::scoped_lock lock(mutex_);
        const auto found = entries_.find(key);
        return found == entries_.end() ? std::nullopt : std::optional(found->second.chunk);
    }

    void put(ChunkKey key, const Chunk& chunk, double cost) {
        constexpr std::size_t node_bytes = 160;
        const std::size_t bytes = node_bytes + chunk.memory_bytes();
        const std::scoped_lock lock(mutex_);
        drop(key);
        entries_[key] = {chunk, bytes, queue_.emplace(floor_ + cost, key)};
        for (bytes_ += bytes; bytes_ > budget_; drop(queue_.begin()->second)) floor_ = queue_.begin()->first;
    }

    void drop(ChunkKey key) {
        const auto old = entries_.extract(key);
        if (!old) return;
        bytes_ -= old.mapped().bytes;
        queue_.erase(old.mapped().place);
    }

    mutable std::mutex mutex_;
    std::map<ChunkKey, Entry> entries_;
    Queue queue_;
    std::size_t budget_, bytes_ = 0;
    double floor_ = 0;
};

}  // namespace karst
