// The default thread pool, which has one shared queue, and `parallel_for`. A loop hands out its indices
// through an atomic counter. The calling thread takes part, so the loop ends even if no worker is free.
#include "karst/core/jobs.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace karst {
namespace {

class ThreadPool final : public JobSystem {
public:
    explicit ThreadPool(int workers) {
        for (int i = 0; i < workers; ++i) {
            try {
                workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
            } catch (const std::system_error&) {
                break;  // The system has no more threads to give; fewer do the same work.
            }
        }
    }

    [[nodiscard]] int worker_count() const override { return static_cast<int>(workers_.size()); }

    void submit(std::function<void()> job) override {
        if (workers_.empty()) {
            job();
            return;
        }
        const std::scoped_lock lock(mutex_);
        queue_.push_back(std::move(job));
        wake_.notify_one();
    }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (wake_.wait(lock, stop, [this] { return !queue_.empty(); })) {
            std::function<void()> job = std::move(queue_.front());
            queue_.pop_front();
            lock.unlock();
            job();
            job = nullptr;
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::deque<std::function<void()>> queue_;
    std::vector<std::jthread> workers_;  // Last, so that they are joined before the rest is destroyed.
};

/// One `parallel_for`. Helpers share ownership, because one may start after the loop has ended.
class Loop {
public:
    Loop(std::size_t count, const std::function<void(std::size_t)>& body) : count_(count), body_(&body) {}

    void take_part() {
        std::size_t done = 0;
        std::exception_ptr error;
        for (std::size_t i = next_++; i < count_; i = next_++, ++done) {
            try {
                if (!failed_) (*body_)(i);
            } catch (...) {
                error = std::current_exception();
                failed_ = true;
            }
        }
        const std::scoped_lock lock(mutex_);
        if (error) error_ = std::exchange(error, nullptr);
        finished_ += done;
        if (finished_ == count_) all_finished_.notify_one();
    }

    void wait() {
        std::unique_lock lock(mutex_);
        all_finished_.wait(lock, [this] { return finished_ == count_; });
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    std::size_t count_;
    const std::function<void(std::size_t)>* body_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> failed_ = false;
    std::mutex mutex_;
    std::condition_variable all_finished_;
    std::size_t finished_ = 0;
    std::exception_ptr error_;
};

}  // namespace

std::unique_ptr<JobSystem> make_thread_pool(int threads) {
    if (threads <= 0) threads = static_cast<int>(std::thread::hardware_concurrency());
    return std::make_unique<ThreadPool>(threads - 1);
}

void parallel_for(JobSystem* jobs, std::size_t count, const std::function<void(std::size_t)>& body) {
    if (jobs == nullptr || jobs->worker_count() <= 0 || count < 2) {
        for (std::size_t i = 0; i < count; ++i) body(i);
        return;
    }
    const auto loop = std::make_shared<Loop>(count, body);
    const std::size_t helpers = std::min<std::size_t>(jobs->worker_count(), count - 1);
    for (std::size_t i = 0; i < helpers; ++i) jobs->submit([loop] { loop->take_part(); });
    loop->take_part();
    loop->wait();
}

}  // namespace karst
