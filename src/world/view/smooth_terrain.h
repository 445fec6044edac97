// The smooth trees of one loader's chunks, and snapshots of them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "trace/live/live_terrain.h"
#include "world/stream/clipmap.h"
#include "world/stream/residents.h"
#include "world/view/smooth_jobs.h"

namespace karst {

/// A smooth tree depends on the chunks around its own, so it is no stage of the pipeline. It is made once
/// those have all arrived, and its sections are made again when they change. Until then a coarser level
/// shows, or else the chunk's blocks if light must not pass.
class SmoothTerrain {
public:
    struct Sources {
        const Residents& residents;
        std::shared_ptr<const BlockTypes> types;
        std::size_t material_count;
        JobSystem* jobs;
    };

    /// It has no chunks until it follows a clipmap.
    SmoothTerrain(std::shared_ptr<TreePool> pool, const Residents& residents);
    SmoothTerrain(const SmoothTerrain&) = delete;
    SmoothTerrain& operator=(const SmoothTerrain&) = delete;
    ~SmoothTerrain();

    void follow(const Clipmap& next, const Residents& residents);
    /// Takes in new chunks and finished trees. It makes the trees of edited chunks at once, and queues the
    /// rest, and those in which only a liquid has flowed.
    void catch_up(const Sources& sources);
    /// The same, and with no workers it runs one job, and more for as long as it `has_time`.
    void advance(const Sources& sources, const std::function<bool()>& has_time);
    /// Makes a batch of what is missing in a region, even where neighbours are awaited. False if nothing was.
    bool settle(const Sources& sources, const Box& region);

    [[nodiscard]] Result<std::shared_ptr<const Accel>> accel() { return terrain_.accel(); }
    /// The chunks whose trees are missing or out of date.
    [[nodiscard]] std::size_t awaited() const { return awaited_.size(); }
    [[nodiscard]] std::size_t tree_bytes() const { return tree_bytes_; }
    [[nodiscard]] std::size_t bytes() const;

private:
    struct Entry {
        Chunk chunk;
        std::optional<PooledTree> tree;  // Nothing if it has no shell, and shows its blocks.
        SectionMask stale = 0;           // Apart from those that `job` is making.
        std::shared_ptr<SmoothJob> job;
        int neighbors = 0;  // That have entries.
        bool built = false, listed = false;
        bool lacked_room = false;  // The pool had none for its tree, so no section of that is left.
    };

    /// Calls `visit(key, entry, offset)` for a chunk and for each around it that has an entry.
    template <class Visit>
    void for_each_around(ChunkKey key, Visit visit);
    void take_types(const Sources& sources);
    void take_chunk(ChunkKey key, const Residents& residents);
    void remove(ChunkKey key);
    void outdate(ChunkKey key, Entry& entry, SectionMask sections);
    /// Has the next `catch_up` see whether its job can start.
    void list(ChunkKey key, Entry& entry);
    [[nodiscard]] bool has_all_neighbors(ChunkKey key, const Entry& entry) const;
    /// In place of any that it has.
    std::shared_ptr<SmoothJob> make_job(ChunkKey key, Entry& entry);
    void build_now(std::span<const ChunkKey> keys, const Sources& sources);
    void finish(const SmoothJob& job, const Residents& residents);
    /// Gives `terrain_` the best that there is of a chunk.
    void show(ChunkKey key, const Residents& residents);

    std::shared_ptr<TreePool> pool_;
    std::shared_ptr<SmoothQueue> queue_;
    LiveTerrain terrain_;
    Clipmap clipmap_;
    std::shared_ptr<const BlockTypes> types_;
    std::size_t material_count_ = 0;
    std::unordered_map<ChunkKey, Entry, HashNearbyChunks> entries_;
    std::unordered_set<ChunkKey, HashNearbyChunks> awaited_;   // Those that are stale or have a job.
    std::unordered_set<ChunkKey, HashNearbyChunks> roomless_;  // To be made again when the pool has room.
    std::vector<ChunkKey> listed_, edited_;
    std::uint64_t arrivals_seen_;
    std::size_t tree_bytes_ = 0;
};

}  // namespace karst
