#pragma once

#include <atomic>
#include <chrono>
#include <set>

#include "karst/core/jobs.h"
#include "karst/voxel/material.h"
#include "world/records.h"

namespace karst {

/// What was generated, with the edits over it. An edited chunk of the finest level is stored whole. A coarser
/// one is an overlay, which upkeep works out later; upkeep also writes the journal.
/// Any thread may call it. Jobs share its ownership, since one may start after the world is gone.
class Terrain : public std::enable_shared_from_this<Terrain> {
public:
    Terrain(save::SaveFile file, std::size_t budget) : records_(std::move(file), budget) {}

    [[nodiscard]] Records& records() { return records_; }

    /// With `store_generated`, each chunk that the source makes is recorded, and never asked for again.
    void set_source(ChunkSource source, bool store_generated);
    /// They tell what is solid, for coarse levels.
    void set_materials(std::shared_ptr<const MaterialTable> materials);

    /// Throws a `Exception` if it cannot be read, or whatever the source throws.
    [[nodiscard]] Chunk read(ChunkKey key);
    /// A write takes all of the changes or none.
    void commit(Records::Changes changes);
    /// Has every coarse overlay worked out again.
    void outdate_all();
    /// Queues the coarse overlays that an opened file lacks, or holds by an earlier rule. They are no unsaved
    /// work, so they stay out of the journal until there is some.
    void resume_upkeep(bool recovered_work);

    /// Does a little of the upkeep. False if there was none. Failures become problems.
    bool keep_up();
    /// Has a job do it, unless one is at it.
    void keep_up_on(JobSystem& jobs);
    void reduce_all();
    /// Whether a coarse chunk may yet come out of `take_reduced`.
    [[nodiscard]] bool reducing() const;
    /// The coarse chunks that have changed since the last call.
    [[nodiscard]] std::set<ChunkKey> take_reduced();

    /// Writes all that is only in memory, at the end of a commit.
    void write(const Records::Write& how, bool saves);
    /// The same to a file that is not its own, so the records stay in memory.
    void write_copy(const Records::Write& how);
    /// Waits for upkeep, ends it, and lets go of the source and the file.
    void close(bool discard_journal);

    void report(const std::string& problem);
    /// Those of the file.
    void report_notices();
    [[nodiscard]] std::vector<Error> take_problems();

    std::atomic<bool> generated_unsaved = false;  ///< Set whenever a generated chunk is stored.

private:
    using Clock = std::chrono::steady_clock;
    using Queue = std::set<std::pair<int, ChunkPos>>;  // By level.

    [[nodiscard]] Chunk generated(ChunkKey key);
    [[nodiscard]] std::shared_ptr<const MaterialTable> materials() const;
    /// Has the levels above these chunks worked out again.
    void outdate(const save::ChunkList& chunks);
    [[nodiscard]] bool journal_due() const;
    // These need `upkeep_mutex_`.
    bool reduce_next();
    void reduce(ChunkKey key);
    [[nodiscard]] Records::Batch batch_to_write(bool saves);

    Records records_;
    std::mutex upkeep_mutex_;  // Taken before `mutex_`.
    std::atomic<bool> job_started_ = false;
    std::atomic<bool> has_work_ = false;  // Whether anything but coarse overlays has changed since opening.

    mutable std::mutex mutex_;
    std::shared_ptr<const ChunkSource> source_;
    std::shared_ptr<const MaterialTable> materials_;
    bool store_generated_ = false, closed_ = false;
    Queue unreduced_;
    Queue postponed_;  // They failed, and are tried again by `reduce_all`.
    /// Passes go through all levels before they start again, so that constant editing starves none.
    std::optional<Queue::value_type> pass_;
    std::set<ChunkKey> reduced_;
    Clock::time_point next_journal_{};
    std::vector<Error> problems_;
};

}  // namespace karst
