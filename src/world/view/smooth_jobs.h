// The making of smooth trees, which any thread may do.
#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <mutex>

#include "trace/smooth/smooth_tree.h"
#include "trace/tree_pool.h"

namespace karst {

/// One making of one chunk's smooth tree. It has its own copies of all that it reads.
struct SmoothJob {
    ChunkKey key;
    Neighborhood chunks;
    SectionMask stale = 0;  ///< The other sections are as in `previous`.
    std::optional<PooledTree> previous;
    std::shared_ptr<const BlockTypes> types;
    std::atomic<bool> cancelled = false;

    std::optional<PooledTree> result;  ///< Nothing if the chunk has no shell.
    std::exception_ptr thrown;

    /// Whether it plainly has no shell, since all is solid or nothing is.
    [[nodiscard]] bool is_trivial() const;
    /// Sets `result` or `thrown`.
    void run(TreePool& pool);
};

/// Jobs in the order in which they came. Workers share its ownership, so that it can be dropped without
/// waiting for them.
class SmoothQueue : public std::enable_shared_from_this<SmoothQueue> {
public:
    explicit SmoothQueue(std::shared_ptr<TreePool> pool) : pool_(std::move(pool)) {}

    void add(std::shared_ptr<SmoothJob> job);
    /// Has the workers, if there are any, run the jobs until none is left.
    void wake(JobSystem* workers);
    /// Runs one job here. False if none is waiting.
    bool run_one() { return run_next(false); }
    /// The oldest that has been run, or null.
    [[nodiscard]] std::shared_ptr<SmoothJob> take_finished();
    /// Lets go of the waiting jobs that have been cancelled.
    void drop_cancelled();

private:
    /// A worker that finds no job stops counting as one, under the same lock, so that no job is left behind.
    bool run_next(bool as_worker);

    std::shared_ptr<TreePool> pool_;
    std::mutex mutex_;
    std::list<std::shared_ptr<SmoothJob>> waiting_, finished_;  // Lists, so that moving a job cannot fail.
    int workers_ = 0;
};

}  // namespace karst
