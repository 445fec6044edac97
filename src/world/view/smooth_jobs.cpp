// Builds a chunk's smooth tree into the pool, and hands such jobs to the workers.
#include "world/view/smooth_jobs.h"

#include <algorithm>
#include <utility>

namespace karst {

bool SmoothJob::is_trivial() const {
    bool any_solid = false;
    bool any_open = false;
    for (const std::optional<Chunk>& chunk : chunks) {
        if (!chunk) continue;
        if (!chunk->ids.uniform()) return false;
        ((*types)[chunk->ids.get({})].state == MatterState::solid ? any_solid : any_open) = true;
    }
    return any_solid != any_open;
}

void SmoothJob::run(TreePool& pool) {
    try {
        const SmoothTree tree = build_smooth_tree(
            continued_surroundings(key, chunks, *types), *types, stale,
            previous && stale != all_sections ? pool.words_of(*previous) : std::vector<std::int32_t>());
        if (tree.shell != 0)
            result = pool.add(key, chunks[neighbor_index({0, 0, 0})].value_or(Chunk()).ids, tree);
    } catch (...) {
        thrown = std::current_exception();
    }
}

void SmoothQueue::add(std::shared_ptr<SmoothJob> job) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(job));
}

void SmoothQueue::wake(JobSystem* workers) {
    if (workers == nullptr) return;
    std::unique_lock lock(mutex_);
    for (int wanted = std::min(workers->worker_count() - workers_, static_cast<int>(waiting_.size()));
         wanted > 0; --wanted) {
        lock.unlock();
        workers->submit([self = shared_from_this()] {
            while (self->run_next(true)) continue;
        });
        lock.lock();
        ++workers_;
    }
}

bool SmoothQueue::run_next(bool as_worker) {
    std::list<std::shared_ptr<SmoothJob>> taken;
    std::unique_lock lock(mutex_);
    if (waiting_.empty()) {
        workers_ -= as_worker ? 1 : 0;
        return false;
    }
    taken.splice(taken.end(), waiting_, waiting_.begin());
    lock.unlock();
    if (taken.front()->cancelled) return true;
    taken.front()->run(*pool_);
    lock.lock();
    finished_.splice(finished_.end(), taken);
    return true;
}

std::shared_ptr<SmoothJob> SmoothQueue::take_finished() {
    const std::scoped_lock lock(mutex_);
    if (finished_.empty()) return nullptr;
    std::shared_ptr<SmoothJob> job = std::move(finished_.front());
    finished_.pop_front();
    return job;
}

void SmoothQueue::drop_cancelled() {
    const std::scoped_lock lock(mutex_);
    waiting_.remove_if([](const std::shared_ptr<SmoothJob>& job) { return job->cancelled.load(); });
}

}  // namespace karst
