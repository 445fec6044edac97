#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <set>
#include <shared_mutex>

#include "karst/core/jobs.h"
#include "karst/voxel/material.h"
#include "karst/world/change.h"
#include "karst/world/source.h"
#include "world/store/chunk_memo.h"
#include "world/store/edit_mask.h"
#include "world/store/material_registry.h"
#include "world/store/records.h"

namespace karst {

/// What was generated, with the edits over it. An edited chunk of the finest level is stored whole, so a
/// commit only swaps it in. The rest is upkeep, which runs in the background: working out the masks of edits
/// and the overlays of the coarser levels, and writing the journal. Any thread may call it. Jobs share its
/// ownership, since one may start after the world is gone.
class Terrain : public std::enable_shared_from_this<Terrain> {
public:
    Terrain(save::SaveFile file, std::size_t budget) : records_(std::move(file), budget) {}

    [[nodiscard]] Records& records() { return records_; }

    /// With `store_generated`, each chunk that the source makes is recorded, and never asked for again.
    void set_source(RequestSource source, bool store_generated);
    /// Takes what a generator offers besides its source. Call it before any other thread has the terrain.
    void use(const CustomGenerator& generator);
    // A world from Minecraft has these. They are set before any other thread has the terrain.
    /// Whether the source may give other voxels than in an earlier run. Only the edited voxels of that run's
    /// chunks then count, and the rest of those chunks follow the source.
    bool source_moves_on = false;
    /// Adds the material of a block, if that is the name of one.
    std::function<std::optional<MaterialId>(const ChunkRequest&, std::string_view name)> block_named{};
    /// Whether the game has no chunk there. Liquids do not flow into such places.
    std::function<bool(const ChunkRequest&, VoxelPos)> is_unexplored{};

    /// Boxes that hold all that such a generator makes. Nothing if it does not tell.
    [[nodiscard]] const std::optional<std::vector<Box>>& extent() const { return extent_; }
    /// As `CustomGenerator::prepare`. A failure is left for the reading of the chunk to meet.
    [[nodiscard]] bool prepare(ChunkKey key, bool may_work);
    /// From now on it keeps the chunks that it generated last, for callers that ask for the same ones many
    /// times.
    void keep_recent_chunks();
    /// They tell what is solid, for coarse levels, and the source may add to them.
    [[nodiscard]] MaterialRegistry& materials() { return materials_; }

    /// Throws a `Exception` if it cannot be read, or whatever the source throws.
    [[nodiscard]] Chunk read(ChunkKey key);
    /// The same for a thread that may outlive the world. It throws once the world is closed.
    [[nodiscard]] Chunk read_if_open(ChunkKey key);
    /// From now on it notes which chunks of the finest level `read_if_open` is asked for.
    void note_reads();
    /// Those, since the last call.
    [[nodiscard]] std::set<ChunkPos> take_reads();
    /// As `read`, for a chunk of the finest level that an edit or a commit needs.
    [[nodiscard]] Chunk read_for_edit(ChunkPos position);
    /// As the generator makes it, without the edits.
    [[nodiscard]] Chunk generated(ChunkKey key);
    /// As `generated`, but it keeps the result for a while. Each edit needs the generated chunk of every
    /// level over it, and the next edit is most often close by.
    [[nodiscard]] Chunk generated_under_edits(ChunkKey key);
    /// A write takes all of the changes or none. `edits` says how the chunks among them came about.
    /// `materials` is the new table, if it has changed. What `is_work` makes the world unsaved.
    void commit(Records::Changes changes, ChunkEdits edits = {},
                std::shared_ptr<const MaterialTable> materials = nullptr, bool is_work = true);
    /// Gives it the world's first table, of which the records have so many materials.
    void start_with(const MaterialTable& materials, std::size_t recorded);
    /// Whether a commit or a stored chunk is not in the save yet.
    [[nodiscard]] bool unsaved() const { return work_ != saved_work_; }

    /// Has every coarse overlay worked out again.
    void outdate_all();
    /// Queues the coarse overlays that an opened file lacks, or holds by an earlier rule. They are no unsaved
    /// work, so they stay out of the journal until there is some.
    void resume_upkeep(bool recovered_work);

    /// Does a little of the upkeep. False if there was none. Failures become problems.
    bool keep_up();
    /// Has a job do it, unless one is at it.
    void keep_up_on(JobSystem& jobs);
    /// Upkeep has the generator prepare nothing for the sake of coarser levels than the highest that it is
    /// told of. Those stay outdated, so that an edit does not have all of a large world read.
    void want_level(int level);
    /// What to do about levels that the generator has yet to prepare. Those that are skipped stay outdated.
    enum class SlowChunks : std::uint8_t { wait, skip };
    void reduce_all(SlowChunks slow = SlowChunks::wait);
    /// Whether a coarse chunk may yet come out of `take_reduced`.
    [[nodiscard]] bool reducing() const;
    /// The coarse chunks that have changed since the last call.
    [[nodiscard]] std::set<ChunkKey> take_reduced();

    /// From now on it notes the coarse overlays that change, or stops doing so.
    void note_overlays(bool notes);
    /// Those, since the last call. One that is new was empty before.
    [[nodiscard]] std::map<ChunkKey, Transition<Chunk>> take_overlay_changes();
    /// From now on it works out no overlays and no masks, since another world's come through `put_overlay`.
    void take_overlays_from_outside();
    void put_overlay(ChunkKey key, const Chunk& before, const Chunk& after);

    /// Writes all that is only in memory, at the end of a commit.
    void write(const Records::Write& how, bool saves);
    /// Has a job save all that is committed by the time that it starts. Closing does the save if no job has.
    [[nodiscard]] std::shared_future<Result<>> save_on(JobSystem& jobs);
    /// As `write`, to a file that is not its own, so the records stay in memory.
    void write_copy(const Records::Write& how);
    /// Waits for upkeep, ends it, and lets go of the source and the file.
    void close(bool discard_journal);

    void report(Error problem);
    /// Those of the file.
    void report_notices();
    [[nodiscard]] std::vector<Error> take_problems();

private:
    using Clock = std::chrono::steady_clock;
    using Queue = std::set<std::pair<int, ChunkPos>>;  // By level.

    /// This entry in the list of outdated chunks says that the coarse overlays are those of
    /// "world/store/coarse.h". It names no chunk, so a program that reduces by the earlier rule ignores it,
    /// and drops it when it writes.
    static constexpr save::ChunkList::value_type present_rule{max_level + 1, {}};

    /// Has the levels above these chunks worked out again.
    void outdate(const save::ChunkList& chunks);
    [[nodiscard]] bool journal_due() const;
    /// An edited chunk of the finest level, or the overlay of a coarser one, if there is a record of it.
    [[nodiscard]] std::optional<Chunk> edited(ChunkKey key);
    void add_material_records(Records::Changes& changes, std::shared_ptr<const MaterialTable> table) const;
    // These need `upkeep_mutex_`.
    bool reduce_next(bool may_prepare = true);
    void reduce(ChunkKey key);
    /// A removal if it cannot be worked out. The chunk's edits are then what differs from the generator.
    [[nodiscard]] Records::Value mask_with(ChunkPos position, std::span<const ChunkEdit> edits,
                                           std::optional<Chunk> base);
    [[nodiscard]] Records::Batch batch_to_write(bool saves);
    void write_locked(const Records::Write& how, bool saves);
    void serve_save_request();

    Records records_;
    std::optional<std::vector<Box>> extent_;
    decltype(CustomGenerator::prepare) prepare_;  // It and the next last until the terrain is closed.
    decltype(CustomGenerator::take_problems) take_source_problems_;
    std::mutex upkeep_mutex_;  // Taken before `mutex_`.
    std::atomic<bool> job_started_ = false;
    // Counts of changes to anything but what upkeep derives: all of them, and those that the save has.
    std::atomic<std::uint64_t> work_ = 0, saved_work_ = 0;
    std::atomic<bool> closing_ = false;
    std::shared_mutex readers_mutex_;  // Shared by those in `read_if_open`, and taken before the others.

    mutable std::mutex mutex_;
    std::shared_ptr<const RequestSource> source_;
    std::shared_ptr<ChunkMemo> recent_;       // Null unless it is asked for.
    std::shared_ptr<ChunkMemo> under_edits_;  // Null until it is needed.
    MaterialRegistry materials_;
    std::shared_ptr<const MaterialTable> recorded_materials_;  // As the records have them.
    bool store_generated_ = false, closed_ = false, notes_reads_ = false;
    std::set<ChunkPos> reads_;
    std::set<ChunkPos> committed_;  // In this run. They are noted only if the source moves on.
    std::map<ChunkPos, std::vector<ChunkEdit>> unmasked_;  // Edits that the masks do not show yet.
    std::vector<std::promise<Result<>>> save_requests_;
    Queue unreduced_;
    Queue postponed_;  // They failed, or are slow and not wanted. `reduce_all` tries them again.
    int wanted_level_ = 0;
    /// Passes go through all levels before they start again, so that constant editing starves none.
    std::optional<Queue::value_type> pass_;
    std::set<ChunkKey> reduced_;
    bool notes_overlays_ = false, reduces_ = true;
    std::map<ChunkKey, Transition<Chunk>> overlay_changes_;
    Clock::time_point next_journal_{};
    Clock::time_point journal_written_{};  // Needs `upkeep_mutex_`.
    std::vector<Error> problems_;
};

}  // namespace karst
