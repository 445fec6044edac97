#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace karst {

/// Where Karst runs background work. Implement it to use your own threads. Wherever a call takes a
/// `JobSystem*`, the pointer is borrowed, and null means "on the calling thread".
class JobSystem {
public:
    JobSystem() = default;
    JobSystem(const JobSystem&) = delete;
    JobSystem& operator=(const JobSystem&) = delete;
    virtual ~JobSystem() = default;

    /// How many jobs can run beside the calling thread.
    [[nodiscard]] virtual int worker_count() const = 0;

    /// Runs `job` once, at any time, on any thread. Any thread may call this. Jobs do not throw.
    virtual void submit(std::function<void()> job) = 0;
};

/// A pool that keeps `threads` threads busy, counting the caller of `parallel_for`; 0 means one for
/// each core. Destroying it finishes the submitted jobs.
[[nodiscard]] std::unique_ptr<JobSystem> make_thread_pool(int threads = 0);

/// Calls `body(i)` for each i below `count`, on the caller and the workers, and waits for them all.
/// It may be called from inside a job. If a body throws, the rest are skipped and the caller gets the
/// exception.
void parallel_for(JobSystem* jobs, std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace karst
