#include "world/view/mesh_round.h"

#include <chrono>

namespace karst {

void MeshRound::allow(std::size_t sections, JobSystem* workers) {
    std::unique_lock lock(mutex_);
    allowed_ = sections;
    const auto waiting = static_cast<int>(std::min(jobs_.size() - started_, sections));
    for (int wanted = workers != nullptr ? std::min(workers->worker_count(), waiting) - workers_ : 0;
         wanted > 0; --wanted) {
        lock.unlock();
        workers->submit([self = shared_from_this()] {
            while (self->run_one()) {
            }
            const std::scoped_lock ended(self->mutex_);
            --self->workers_;
        });
        lock.lock();
        ++workers_;
    }
}

bool MeshRound::run_one() {
    std::unique_lock lock(mutex_);
    if (started_ == jobs_.size() || allowed_ == 0) return false;
    ChunkJob& job = jobs_[started_++];
    allowed_ -= std::min<std::size_t>(allowed_, job.sections);
    lock.unlock();
    try {
        remesher_->run(job);
        lock.lock();
    } catch (...) {
        lock.lock();
        thrown_ = std::current_exception();
    }
    ++ended_;
    job_ended_.notify_all();
    return true;
}

bool MeshRound::wait_briefly() {
    std::unique_lock lock(mutex_);
    if (ended_ == started_) return false;
    job_ended_.wait_for(lock, std::chrono::microseconds(200));
    return true;
}

bool MeshRound::done() const {
    const std::scoped_lock lock(mutex_);
    return ended_ == jobs_.size();
}

std::size_t MeshRound::sections_left() const {
    const std::scoped_lock lock(mutex_);
    std::size_t sections = 0;
    for (const ChunkJob& job : std::span(jobs_).subspan(started_)) sections += job.sections;
    return sections;
}

Meshes MeshRound::finish(std::uint64_t& sections_meshed) {
    if (thrown_) std::rethrow_exception(thrown_);
    for (const ChunkJob& job : jobs_) sections_meshed += job.sections_meshed;
    return remesher_->finish(jobs_);
}

}  // namespace karst
