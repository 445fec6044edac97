// All the pipelines of a device, and the threads that compile them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "gpu/vulkan/pipeline.h"
#include "gpu/vulkan/pipeline_cache.h"

namespace karst::gpu {

/// A pipeline is compiled once for each pass and set of features, and lasts as long as the device. One thread
/// at a time may call this. Its workers are its own, since a compile would hold up a host's jobs for seconds.
class Pipelines {
public:
    Pipelines(const PhysicalDevice& chosen, VkDevice device, const GpuOptions& options)
        : device_(device),
          is_lavapipe_(chosen.compiles_late && chosen.info.kind == GpuKind::software),
          cache_(chosen, device, options) {}
    Pipelines(const Pipelines&) = delete;
    Pipelines& operator=(const Pipelines&) = delete;
    /// Waits for the compiles that have begun, and drops the rest.
    ~Pipelines();

    enum class Urgency : std::uint8_t { now, later };
    /// Has the workers compile those that are new, and returns how many are not ready. One that failed counts
    /// as ready, for `get` to say why, unless it is for later.
    int request(std::span<const Pass* const> passes, int features, Urgency urgency);
    /// Waits for it, and compiles other urgent ones meanwhile. If it failed, this throws, and the next call
    /// tries again.
    [[nodiscard]] const Pipeline& get(const Pass& pass, int features);

    [[nodiscard]] int compiled() const { return compiled_; }

private:
    using Key = std::pair<const Pass*, int>;
    struct Job {
        Key key;
        Urgency urgency;
        std::packaged_task<Pipeline()> compile;
    };

    static Key key_of(const Pass& pass, int features) {
        return {&pass, (features & pass.features) | pass.variant};
    }
    const std::shared_future<Pipeline>& enqueue(Key key, Urgency urgency);
    [[nodiscard]] Pipeline compile(Pass pass, int specialization) const;
    /// Runs the first job of the queue, if that is at least so urgent. False if there is none.
    bool compile_one(Urgency urgency);
    void work(const std::stop_token& stop);

    VkDevice device_;
    bool is_lavapipe_;
    PipelineCache cache_;
    std::map<Key, std::shared_future<Pipeline>> pipelines_;
    std::atomic<int> compiled_ = 0;
    std::mutex mutex_;  // For `queue_`.
    std::condition_variable_any queued_;
    std::deque<Job> queue_;
    std::vector<std::jthread> workers_;
};

}  // namespace karst::gpu
