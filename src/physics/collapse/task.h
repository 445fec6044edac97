// Long work that can be put down and taken up again, written as a coroutine.
#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <utility>

namespace karst::physics::collapse {

/// In the units of `CollapseOptions::work`.
using Work = std::int64_t;

/// `co_yield` gives the work that has been done since the last one, and is where the task may be put down.
/// `co_await` runs another task to its end. A task does nothing until it is advanced, and to destroy it
/// abandons it. What it has by reference must outlive it.
///
/// GCC warns of a coroutine with external linkage that has a local of a private type. So such a one is
/// private too, and a plain function returns it.
class [[nodiscard]] Task {
public:
    struct promise_type;  // NOLINT(readability-identifier-naming): the language asks for this name.
    using Handle = std::coroutine_handle<promise_type>;

    // The compiler calls these through the promise, so they are not static.
    // NOLINTBEGIN(readability-convert-member-functions-to-static)
    struct promise_type {
        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { failure = std::current_exception(); }
        std::suspend_always yield_value(Work done) {
            work = done;
            return {};
        }
        std::suspend_always await_transform(Task task) {
            child = std::exchange(task.handle_, nullptr);
            return {};
        }

        Work work = 0;
        Handle child;
        std::exception_ptr failure;
    };
    // NOLINTEND(readability-convert-member-functions-to-static)

    Task() = default;
    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Task& operator=(Task&& other) noexcept {
        destroy(std::exchange(handle_, std::exchange(other.handle_, nullptr)));
        return *this;
    }
    ~Task() { destroy(handle_); }

    [[nodiscard]] bool running() const { return static_cast<bool>(handle_); }

    /// Runs a running task to its next pause, and returns the work that this took. If it throws, it has
    /// ended.
    Work advance() {
        Task self = std::move(*this);
        const Work work = resume(self.handle_);
        if (!self.handle_.done()) *this = std::move(self);
        return work;
    }

    /// Runs it to its end with no pause.
    Work finish() {
        Work work = 0;
        while (running()) work += advance();
        return work;
    }

private:
    explicit Task(Handle handle) : handle_(handle) {}

    static Work resume(Handle handle) {
        promise_type& promise = handle.promise();
        if (promise.child) {
            const Work work = resume(promise.child);
            if (promise.child.done()) destroy(std::exchange(promise.child, nullptr));
            return work;
        }
        handle.resume();
        if (promise.failure) std::rethrow_exception(promise.failure);
        return std::exchange(promise.work, 0);
    }

    static void destroy(Handle handle) {
        if (!handle) return;
        destroy(handle.promise().child);
        handle.destroy();
    }

    Handle handle_;
};

}  // namespace karst::physics::collapse
