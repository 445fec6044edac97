#include "world/stream/pipeline.h"

#include "world/stream/clipmap.h"
#include "world/stream/stage_chunk.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace karst {
namespace {

// A job then makes way for the host's other work.
constexpr int stages_per_job = 16;

constexpr float urgent_head_start = 10'000;

constexpr auto less_urgent = [](const auto& a, const auto& b) { return a.rank > b.rank; };

/// Slow chunks go after all others, and the finest first, since the coarser ones are made from those.
float place_in_queue(const ChunkWork& work) {
    constexpr float for_each_level = 100;
    if (!work.is_slow || work.urgent || work.stage != voxel_stage) return work.rank;
    return Clipmap::head_start + for_each_level * static_cast<float>(work.key.level) +
           std::remainder(work.rank, Clipmap::head_start);
}

}  // namespace

Pipeline::Pipeline(WorldOptions options, ChunkLoader load_neighbor, Prepare prepare)
    : jobs_(options.jobs),
      max_jobs_(jobs_ != nullptr ? jobs_->worker_count() : 0),
      trees_(options.trees ? std::make_shared<TreePool>(options.memory_bytes) : nullptr),
      host_stages_(std::move(options.stages)),
      load_neighbor_(std::move(load_neighbor)),
      prepare_(std::move(prepare)) {
    for (int stage = 0; stage < first_host_stage + std::ssize(host_stages_); ++stage)
        queues_.push_back({stage, {}});
}

void Pipeline::enqueue(WorkPointer work) {
    backlog_bytes_ += work->bytes;
    if (work->stage == tree_stage && !trees_) ++work->stage;
    if (work->stage == stage_count()) {
        finished_.push_back(std::move(work));
        return;
    }
    std::vector<Queued>& heap = queues_[work->stage].heap;
    const float rank = place_in_queue(*work);
    heap.push_back({rank, std::move(work)});
    std::ranges::push_heap(heap, less_urgent);
}

void Pipeline::reschedule(std::vector<WorkPointer> added, const Rank& rank) {
    {
        const std::scoped_lock lock(mutex_);
        const auto cancelled = [&](const WorkPointer& work) {
            if (!work->cancelled) return false;
            backlog_bytes_ -= work->bytes;
            return true;
        };
        std::erase_if(finished_, cancelled);
        for (WorkPointer& work : added) enqueue(std::move(work));
        for (Queue& queue : queues_) {
            std::erase_if(queue.heap, [&](const Queued& queued) { return cancelled(queued.work); });
            for (auto& [copy, work] : queue.heap) {
                work->rank = rank(*work) - (work->urgent ? urgent_head_start : 0);
                copy = place_in_queue(*work);
            }
            std::ranges::make_heap(queue.heap, less_urgent);
        }
    }
    start_jobs();
}

void Pipeline::set_priority(int stage, int priority) {
    const std::scoped_lock lock(mutex_);
    queues_[stage].priority = priority;
}

void Pipeline::limit_backlog(std::size_t bytes) {
    {
        const std::scoped_lock lock(mutex_);
        backlog_limit_ = bytes;
    }
    start_jobs();
}

Pipeline::Queue* Pipeline::most_urgent() {
    Queue* best = nullptr;
    for (Queue& queue :
         std::span(queues_).subspan(backlog_bytes_ > backlog_limit_ ? tree_stage : voxel_stage)) {
        if (!queue.heap.empty() && (best == nullptr || queue.priority >= best->priority)) best = &queue;
    }
    return stopped_ ? nullptr : best;
}

bool Pipeline::compute_stage(ChunkWork& work) {
    if (work.stage == voxel_stage) {
        std::optional<Chunk> chunk = (*work.source)(work.key);
        if (!chunk) return false;
        work.chunk = std::move(*chunk);
    } else if (work.stage == tree_stage) {
        if (trees_) work.tree = trees_->add(work.key, work.chunk);
    } else {
        StageChunk::Neighbors neighbors{work, load_neighbor_};
        work.results.push_back(
            host_stages_[work.stage - first_host_stage](work.key, StageChunk(work.chunk, neighbors)));
    }
    return true;
}

void Pipeline::run_stage(ChunkWork& work) {
    const auto give_up = [&] {
        work.chunk = {};
        work.source.reset();
        work.stage = stage_count();
    };
    try {
        if (work.stage == voxel_stage && !prepare_(work.key, work.is_slow)) {
            work.is_slow = true;
        } else if (compute_stage(work)) {
            ++work.stage;
        } else {
            give_up();  // The world has it among its problems.
        }
    } catch (...) {
        give_up();
        const std::scoped_lock lock(mutex_);
        if (!thrown_ && !work.cancelled) thrown_ = std::current_exception();
    }
    work.bytes = chunk_overhead_bytes + work.chunk.memory_bytes() + work.tree.bytes;
}

void Pipeline::add(std::vector<WorkPointer> added, const Rank& rank) {
    if (added.empty()) return;
    {
        const std::scoped_lock lock(mutex_);
        for (WorkPointer& work : added) {
            work->rank = rank(*work) - (work->urgent ? urgent_head_start : 0);
            enqueue(std::move(work));
        }
    }
    start_jobs();
}

void Pipeline::hurry(std::vector<WorkPointer> works, const Rank& rank) {
    if (works.empty()) return;
    std::ranges::sort(works);
    const std::scoped_lock lock(mutex_);
    for (const WorkPointer& work : works) work->rank = rank(*work) - urgent_head_start;
    for (Queue& queue : queues_) {
        for (auto next = queue.heap.begin(); next != queue.heap.end(); ++next) {
            if (!std::ranges::binary_search(works, next->work)) continue;
            next->rank = std::min(next->rank, next->work->rank);
            std::push_heap(queue.heap.begin(), next + 1, less_urgent);
        }
    }
}

void Pipeline::finish_now(std::span<const WorkPointer> works) {
    parallel_for(jobs_, works.size(), [&](std::size_t i) {
        while (works[i]->stage < stage_count()) run_stage(*works[i]);
    });
}

bool Pipeline::run_one() {
    std::unique_lock lock(mutex_);
    Queue* const queue = most_urgent();
    if (queue == nullptr) return false;
    std::ranges::pop_heap(queue->heap, less_urgent);
    WorkPointer work = std::move(queue->heap.back().work);
    queue->heap.pop_back();
    backlog_bytes_ -= work->bytes;
    ++stages_running_;
    lock.unlock();
    if (!work->cancelled) run_stage(*work);
    lock.lock();
    if (!work->cancelled) enqueue(work);
    work.reset();  // It may hold the host's objects, which must be gone when `stop` returns.
    --stages_running_;
    ++stages_run_;
    stage_ended_.notify_all();
    return true;
}

void Pipeline::start_jobs() {
    std::unique_lock lock(mutex_);
    const int count = most_urgent() != nullptr ? max_jobs_ - jobs_started_ : 0;
    jobs_started_ += count;
    // Counted as running, so that the job system is not touched after `stop`.
    ++stages_running_;
    lock.unlock();
    int submitted = 0;
    std::exception_ptr refused;
    try {
        for (; submitted < count; ++submitted) jobs_->submit([self = shared_from_this()] { self->serve(); });
    } catch (...) {
        refused = std::current_exception();
    }
    lock.lock();
    if (refused) thrown_ = refused;
    jobs_started_ -= count - submitted;
    --stages_running_;
    stage_ended_.notify_all();
}

void Pipeline::serve() {
    for (int i = 0; i < stages_per_job && run_one();) ++i;
    {
        const std::scoped_lock lock(mutex_);
        --jobs_started_;
    }
    start_jobs();
}

void Pipeline::wait_for_finished() {
    std::unique_lock lock(mutex_);
    for (;;) {
        stage_ended_.wait(lock, [&] { return !finished_.empty() || most_urgent() != nullptr; });
        if (!finished_.empty()) return;
        lock.unlock();
        run_one();
        start_jobs();
        lock.lock();
    }
}

WorkPointer Pipeline::take_finished() {
    const std::scoped_lock lock(mutex_);
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    while (!finished_.empty()) {
        WorkPointer work = std::move(finished_.front());
        finished_.pop_front();
        backlog_bytes_ -= work->bytes;
        if (!work->cancelled) return work;
    }
    return nullptr;
}

void Pipeline::stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    stage_ended_.wait(lock, [&] { return stages_running_ == 0; });
    for (Queue& queue : queues_) queue.heap.clear();
    finished_.clear();
    host_stages_.clear();
}

void Pipeline::report(WorldStats& stats) const {
    const std::scoped_lock lock(mutex_);
    for (const Queue& queue : queues_) stats.queued.push_back(queue.heap.size());
    stats.stages_run = stages_run_;
}

}  // namespace karst
