#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

#include "world/stream/chunk_work.h"

namespace karst {

/// A queue for each stage, and the workers that serve them. Finishing one stage queues the next.
/// Jobs share its ownership, since one may start after the world is gone.
class Pipeline : public std::enable_shared_from_this<Pipeline> {
public:
    /// Lower goes first.
    using Rank = std::function<float(ChunkWork&)>;

    /// As `CustomGenerator::prepare`.
    using Prepare = std::function<bool(ChunkKey, bool may_work)>;

    /// `options.memory_bytes` is the budget itself, and not 0. `load_neighbor` is for the host's stages.
    Pipeline(WorldOptions options, ChunkLoader load_neighbor, Prepare prepare);

    [[nodiscard]] int stage_count() const { return static_cast<int>(queues_.size()); }
    [[nodiscard]] bool has_workers() const { return max_jobs_ > 0; }
    /// Null if trees are off.
    [[nodiscard]] TreePool* trees() const { return trees_.get(); }

    /// Queues new work, drops what was cancelled, and ranks it all afresh. Work that has passed every stage
    /// goes straight to the finished.
    void reschedule(std::vector<WorkPointer> added, const Rank& rank);
    /// Only queues new work.
    void add(std::vector<WorkPointer> added, const Rank& rank);
    /// Moves work that has become urgent forward in its queue, and ranks no other.
    void hurry(std::vector<WorkPointer> works, const Rank& rank);
    /// Runs the remaining stages of work that is not queued, here and on free workers, and waits for them.
    void finish_now(std::span<const WorkPointer> works);
    void set_priority(int stage, int priority);
    /// No chunk is begun while those that were begun but not yet taken hold more than this many bytes. So
    /// workers cannot run far ahead of a host that is slow to take their work.
    void limit_backlog(std::size_t bytes);

    /// Runs one stage of one chunk here. False if none is queued.
    bool run_one();
    /// Helps until something has finished. There must be work that is not cancelled.
    void wait_for_finished();
    /// The oldest finished work that was not cancelled, or null. First throws what a stage threw, if one did.
    [[nodiscard]] WorkPointer take_finished();

    /// Drops all work and the host's stages, once the running ones have ended.
    void stop();
    void report(WorldStats& stats) const;

private:
    /// With a copy of its rank, so that ordering a long queue does not have to visit the work.
    struct Queued {
        float rank;
        WorkPointer work;
    };
    struct Queue {
        int priority;
        std::vector<Queued> heap;
    };

    void enqueue(WorkPointer work);
    [[nodiscard]] Queue* most_urgent();
    /// Needs no lock. A stage that throws ends the work.
    void run_stage(ChunkWork& work);
    /// False if the chunk cannot be had.
    bool compute_stage(ChunkWork& work);
    void start_jobs();
    void serve();

    JobSystem* jobs_;
    int max_jobs_;
    std::shared_ptr<TreePool> trees_;
    std::vector<ChunkStage> host_stages_;
    ChunkLoader load_neighbor_;
    Prepare prepare_;

    mutable std::mutex mutex_;
    std::condition_variable stage_ended_;
    std::vector<Queue> queues_;
    std::deque<WorkPointer> finished_;
    std::exception_ptr thrown_;
    std::size_t backlog_bytes_ = 0, backlog_limit_ = 0;  // Of the work in `queues_` and `finished_`.
    int jobs_started_ = 0, stages_running_ = 0;
    std::uint64_t stages_run_ = 0;
    bool stopped_ = false;
};

}  // namespace karst
