// A queue of compiles, with the urgent ones in front. The cache is saved whenever a worker runs out of them.
#include "gpu/vulkan/pipelines.h"

namespace karst::gpu {
namespace {

constexpr unsigned most_compilers = 4;

bool is_ready(const std::shared_future<Pipeline>& pipeline) {
    return pipeline.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Pipelines::~Pipelines() {
    for (std::jthread& worker : workers_) worker.request_stop();
    workers_.clear();
    if (compiled_ > 0) cache_.save();
}

/// Uniform buffers save registers on a real GPU. But lavapipe 22.3 may compile their values into a shader,
/// for each dispatch anew, and never frees those copies.
Pipeline Pipelines::compile(Pass pass, int specialization) const {
    if (!is_lavapipe_) return {device_, cache_.handle(), pass, specialization};
    const std::vector<std::uint32_t> shader = without_uniform_buffers(pass.shader);
    const std::vector<std::uint32_t> fragment =
        pass.draws() ? without_uniform_buffers(pass.fragment) : std::vector<std::uint32_t>();
    pass.shader = shader;
    pass.fragment = fragment;
    return {device_, cache_.handle(), pass, specialization};
}

const std::shared_future<Pipeline>& Pipelines::enqueue(Key key, Urgency urgency) {
    const auto [entry, is_new] = pipelines_.try_emplace(key);
    const std::scoped_lock lock(mutex_);
    if (is_new) {
        // The pass is copied, since a program that ends may destroy it before the device.
        queue_.push_back({key, urgency, std::packaged_task<Pipeline()>([this, key, pass = *key.first] {
                              Pipeline pipeline = compile(pass, key.second);
                              ++compiled_;
                              return pipeline;
                          })});
        entry->second = queue_.back().compile.get_future();
        queued_.notify_one();
    }
    const auto job = std::ranges::find(queue_, key, &Job::key);
    if (urgency == Urgency::now && job != queue_.end()) {
        job->urgency = urgency;
        std::rotate(queue_.begin(), job, job + 1);
    }
    return entry->second;
}

bool Pipelines::compile_one(Urgency urgency) {
    std::unique_lock lock(mutex_);
    if (queue_.empty() || queue_.front().urgency > urgency) return false;
    Job job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    job.compile();
    return true;
}

void Pipelines::work(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        if (compile_one(Urgency::later)) continue;
        cache_.save();
        std::unique_lock lock(mutex_);
        queued_.wait(lock, stop, [this] { return !queue_.empty(); });
    }
}

int Pipelines::request(std::span<const Pass* const> passes, int features, Urgency urgency) {
    int unready = 0;
    for (const Pass* const pass : passes) {
        const std::shared_future<Pipeline>& pipeline = enqueue(key_of(*pass, features), urgency);
        if (!is_ready(pipeline) ||
            (urgency == Urgency::later && failure_of([&] { static_cast<void>(pipeline.get()); })))
            ++unready;
    }
    // Half of the cores are left to the frames that are drawn meanwhile.
    const unsigned wanted = std::clamp(std::thread::hardware_concurrency() / 2, 1u, most_compilers);
    while (unready > 0 && workers_.size() < wanted)
        workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    return unready;
}

const Pipeline& Pipelines::get(const Pass& pass, int features) {
    const Key key = key_of(pass, features);
    const std::shared_future<Pipeline>& pipeline = enqueue(key, Urgency::now);
    while (!is_ready(pipeline) && compile_one(Urgency::now)) {
    }
    try {
        return pipeline.get();
    } catch (...) {
        pipelines_.erase(key);
        throw;
    }
}

}  // namespace karst::gpu
