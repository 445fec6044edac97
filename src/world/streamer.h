#pragma once

#include "trace/live/live_models.h"
#include "trace/live/live_smooth_models.h"
#include "world/store/store.h"
#include "world/stream/detail_limit.h"
#include "world/stream/pipeline.h"
#include "world/view/view.h"

namespace karst {

/// Decides which chunks are in memory and at which level, has them made, and keeps each loader's view of
/// them. It reads chunks from the store, and learns of changes only from the store's feed.
///
/// streamer.cpp has the loading, memory_budget.cpp what keeps it within the budget, and smooth_rays.cpp what
/// keeps the views' smooth trees going.
class Streamer {
public:
    /// The store must have its contents, and outlive this.
    Streamer(Store& store, WorldOptions options);
    Streamer(const Streamer&) = delete;
    Streamer& operator=(const Streamer&) = delete;
    ~Streamer();

    /// Waits for the stages that are running, and drops the rest.
    void stop() { pipeline_->stop(); }
    /// Reads the feed. It must follow each commit that may have changed voxels, since `residents` gives the
    /// store the chunks that the next commit starts from.
    void catch_up();

    [[nodiscard]] const Residents& residents() const { return residents_; }
    [[nodiscard]] std::size_t memory_budget() const { return memory_budget_; }
    [[nodiscard]] Result<View*> view(LoaderId id);
    [[nodiscard]] const std::map<LoaderId, View>& views() const { return views_; }

    // As `World` describes them.
    [[nodiscard]] Result<LoaderId> add_loader(const Loader& loader);
    [[nodiscard]] Result<> set_loader(LoaderId id, const Loader& loader);
    [[nodiscard]] Result<> remove_loader(LoaderId id);
    [[nodiscard]] Result<> set_priority(int stage, int priority);
    void remake_all();
    std::span<const ChunkChange> update(const UpdateBudget& budget);
    [[nodiscard]] bool ready(const Box& region, int level) const;
    [[nodiscard]] Result<> wait(const Box& region, int level);
    void wait(const std::function<bool(float)>& progress);
    [[nodiscard]] Result<Snapshot> snapshot(LoaderId id, int frame);
    void report(WorldStats& stats);

private:
    /// The loading and meshing of an `update`.
    void advance(const UpdateBudget& budget);
    static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

    /// Gives a loader's view the chunks that the budget allows it. The loader is valid.
    void follow(LoaderId id, const Loader& loader);
    /// Has a loader want the chunks of `next` in place of those of `present`.
    void exchange_chunks(LoaderId id, const Clipmap& present, const Clipmap& next, bool urgent);
    void prefetch(LoaderId id, View& view, const Clipmap& next);
    [[nodiscard]] float rank(ChunkWork& work) const;
    /// Queues new work, and ranks all that is queued afresh.
    void reschedule();
    /// Queues the work that edits have asked for, at a cost that hardly grows with the rest of the queues.
    void schedule_urgent();
    /// The same after a view has moved. If others have far more chunks than it, ranking waits for the next
    /// update, so that moving all of many loaders takes linear time.
    void reschedule_for(const Clipmap& moved);

    /// Runs the stages again for the chunks around `key` that may have read these of its cells. Returns
    /// whether that has asked for new work.
    bool outdate_neighbors(ChunkKey key, const std::vector<Box>& cells);
    void show(WorkPointer work);
    /// Shows the chunks that commits changed, and asks for the coarse ones that upkeep changed. Returns how
    /// many it showed, as does the next.
    std::size_t show_edits(std::size_t limit = unlimited);
    /// It stops once it no longer `has_time`, but not before a few chunks.
    std::size_t show_finished(std::size_t limit = unlimited, const std::function<bool()>& has_time = {});
    /// Works until these wanted chunks are current, or the budget has dropped them.
    void load_first(const Box& chunks, int level);
    /// Works until all that the budget allows is loaded. False if `progress` stopped it.
    bool load_all(const std::function<bool(float)>& progress);
    bool load_awaited(const std::function<bool(float)>& progress);

    const BlockTypes& block_types();
    [[nodiscard]] MeshStage::Sources mesh_sources(const View& view);
    /// Tells the mesh stages of the chunks and materials that have changed.
    void brief_meshers();

    /// Gives a view smooth trees or takes them away, as `Loader::smooth_rays` says. True if it gave them.
    bool choose_smooth_trees(LoaderId id, bool for_snapshot);
    [[nodiscard]] SmoothTerrain::Sources smooth_sources();
    void advance_smooth_trees(const std::function<bool()>& has_time);
    /// Makes a batch of those that are missing in a region. False if none was.
    bool settle_smooth_trees(const Box& region);
    /// Null for a view that has none.
    [[nodiscard]] Result<std::shared_ptr<const Accel>> smooth_accel(LoaderId id);
    [[nodiscard]] std::size_t sum_over_smooth_trees(std::size_t (SmoothTerrain::*measure)() const) const;

    [[nodiscard]] std::vector<Loader> loaders() const;
    /// What the loaded chunks have in the pool.
    [[nodiscard]] std::size_t tree_bytes() const;
    [[nodiscard]] std::size_t mesh_bytes() const;
    [[nodiscard]] std::size_t used_bytes() const;
    [[nodiscard]] bool over_budget() const;
    /// Lowers the detail for as long as the loaded chunks overrun the budget.
    void keep_to_budget();
    /// Leaves what the loaded chunks do not need to the cache and the pipeline.
    void share_spare_memory();
    /// Raises the detail by a step if there may be room, and returns whether it did. Loading must have caught
    /// up.
    bool restore_detail();
    [[nodiscard]] bool may_have_room();
    /// Another limit may bring another top level. That is loaded first, so that no hole opens at the horizon.
    void begin_detail_change(DetailLimit next);
    /// False while a change still waits for its top levels.
    bool end_detail_change();
    [[nodiscard]] bool has_horizon(const Clipmap& clipmap) const;
    /// Makes the chunks whose trees did not fit the pool again, once it has room.
    void retry_trees();

    Store& store_;
    Terrain& terrain_;
    ChangeCursor changes_;
    JobSystem* jobs_;
    std::size_t memory_budget_;
    Residents residents_;
    std::shared_ptr<Pipeline> pipeline_;
    bool ranks_are_stale_ = false;
    std::atomic<bool> reads_neighbors_ = false;  // Whether a stage has ever done so.

    std::map<LoaderId, View> views_;
    std::set<LoaderId> meshed_;    // Those that have a mesher.
    std::set<LoaderId> smoothed_;  // Those that have smooth trees.
    std::uint32_t last_loader_ = 0;
    std::vector<ChunkChange> chunk_changes_;  // What `update` last returned.
    std::size_t changes_briefed_ = 0;         // Of those that `residents_` holds.

    // All views share these. Each follows the feed, or is dropped when that shows it to be out of date.
    std::shared_ptr<const BlockTypes> block_types_;
    LiveModels models_;
    LiveSmoothModels smooth_models_;
    std::shared_ptr<const BlockShapes> shapes_;
    std::optional<std::uint64_t> shaped_build_;  // The build of `models_` that `shapes_` is for.

    /// How things stood when the detail was last lowered.
    struct Overrun {
        std::optional<std::size_t> bytes;  // In use once loading had caught up again.
        std::vector<Loader> loaders;
    };
    DetailLimit detail_;
    std::optional<DetailLimit> next_detail_;
    std::optional<Overrun> last_overrun_;
    bool reported_detail_ = false, reported_trees_ = false;
};

}  // namespace karst
