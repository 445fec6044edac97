#pragma once

#include <deque>
#include <set>
#include <utility>

#include "trace/live/copies.h"
#include "world/stream/chunk_cache.h"

namespace karst {

/// The chunks that some loader wants: what is on show for each, what is being made, and what changed.
class Residents {
public:
    /// `on_reload` hears when `latest` comes to give another chunk for any reason but an edit.
    Residents(ChunkLoader source, std::size_t cache_bytes, std::function<void(ChunkPos)> on_reload)
        : source_(std::make_shared<ChunkLoader>(std::move(source))),
          on_reload_(std::move(on_reload)),
          cache_(cache_bytes) {}

    /// Counts one more loader. Returns the work under way for the chunk, or null.
    ChunkWork* want(ChunkKey key);
    /// Counts one fewer.
    void release(ChunkKey key);
    void remake_all();
    /// An edit has changed a wanted chunk of the finest level. It goes to `take_edited`, past the pipeline.
    void replace(ChunkPos position, Chunk chunk);
    /// The source now gives another chunk for this key. Work under way is not cancelled, so that constant
    /// edits starve nothing, but is followed by more. Returns whether the chunk is wanted.
    bool refresh(ChunkKey key);
    /// Makes the work for a wanted chunk urgent, if there is any.
    void hurry(ChunkKey key);

    /// The work that the calls above asked for.
    [[nodiscard]] std::vector<WorkPointer> take_new_work() { return std::exchange(new_work_, {}); }
    /// The work that was under way already, and that they have made urgent.
    [[nodiscard]] std::vector<WorkPointer> take_hurried() { return std::exchange(hurried_, {}); }
    /// Those that were edited first. They have their voxels.
    [[nodiscard]] std::vector<WorkPointer> take_edited(std::size_t limit);
    /// Puts finished work on show, which may ask for new work. It was not cancelled.
    void show(WorkPointer work);
    [[nodiscard]] std::span<const ChunkChange> changes() const { return changes_; }
    [[nodiscard]] std::vector<ChunkChange> take_changes() { return std::exchange(changes_, {}); }

    [[nodiscard]] bool wanted(ChunkKey key) const { return records_.contains(key); }
    /// Null if nothing is on show.
    [[nodiscard]] const ChunkWork* shown(ChunkKey key) const;
    /// The chunk with all its edits, shown yet or not. Null if that is not at hand.
    [[nodiscard]] const Chunk* latest(ChunkPos position) const;
    /// Whether it is on show, and no newer one is being made.
    [[nodiscard]] bool current(ChunkKey key) const { return wanted(key) && !records_.at(key).pending; }
    [[nodiscard]] std::size_t size() const { return records_.size(); }
    [[nodiscard]] std::size_t awaited() const { return awaited_; }
    /// The memory of all that is wanted. A chunk that has not arrived counts as an empty one.
    [[nodiscard]] std::size_t bytes() const;
    /// The part of that which is in the pool of trees.
    [[nodiscard]] std::size_t tree_bytes() const { return tree_bytes_; }
    [[nodiscard]] std::size_t cached_bytes() const { return cache_.bytes(); }
    void limit_cache(std::size_t bytes) { cache_.shrink_to(bytes); }
    /// The chunks on show whose trees the pool had no room for.
    [[nodiscard]] const std::set<ChunkKey>& treeless() const { return treeless_; }
    /// The chunks that were put on show last.
    [[nodiscard]] const ChangeLog<ChunkKey>& arrivals() const { return arrivals_; }
    void report(WorldStats& stats) const;

private:
    struct Record {
        WorkPointer shown, pending;
        std::uint32_t id = 0;
        int loaders = 0;
        LoaderId ranked_by{};   // Of the last work, for the next.
        bool edited = false;    // `pending` came from `replace`.
        bool outdated = false;  // `pending` may have read the source too early.
    };

    void begin_work(ChunkKey key, Record& record);
    void cancel_work(Record& record);
    /// Takes work that was on show out of the totals.
    void discount(const ChunkWork& work);

    std::shared_ptr<const ChunkLoader> source_;
    std::function<void(ChunkPos)> on_reload_;
    std::unordered_map<ChunkKey, Record, HashNearbyChunks> records_;
    ChunkCache cache_;
    std::vector<WorkPointer> new_work_, hurried_;
    std::deque<ChunkPos> edited_;
    std::vector<ChunkChange> changes_;
    std::vector<std::uint32_t> free_ids_;
    std::uint32_t id_count_ = 0;
    std::size_t awaited_ = 0, shown_bytes_ = 0, tree_bytes_ = 0;
    std::set<ChunkKey> treeless_;
    ChangeLog<ChunkKey> arrivals_;
};

}  // namespace karst
