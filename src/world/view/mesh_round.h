#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>

#include "mesh/remesher.h"

namespace karst {

/// The jobs of one round of meshing, for any threads to take. Workers share its ownership, so that it can be
/// dropped without waiting for them.
class MeshRound : public std::enable_shared_from_this<MeshRound> {
public:
    explicit MeshRound(std::shared_ptr<Remesher> remesher)
        : remesher_(std::move(remesher)), jobs_(remesher_->plan()) {}

    /// From now on, jobs may start until they come to this many sections. Workers, if any, get going.
    void allow(std::size_t sections, JobSystem* workers);
    /// False if no job may start.
    bool run_one();
    /// Waits a moment for a job to end. False if none is running.
    bool wait_briefly();

    [[nodiscard]] bool done() const;
    [[nodiscard]] std::size_t sections_left() const;
    /// Once it is done. Adds to `sections_meshed`. Throws what a job threw, which leaves the remesher
    /// unusable.
    [[nodiscard]] Meshes finish(std::uint64_t& sections_meshed);

private:
    std::shared_ptr<Remesher> remesher_;
    std::vector<ChunkJob> jobs_;

    mutable std::mutex mutex_;
    std::condition_variable job_ended_;
    std::size_t started_ = 0, ended_ = 0, allowed_ = 0;
    int workers_ = 0;
    std::exception_ptr thrown_;
};

}  // namespace karst
