// What the parts of the extension module share: its objects, and how their calls run.
//
// The library never runs Python code, and no thread waits for a `Source` while it holds the interpreter's
// lock. So neither a callback nor another thread can cause a deadlock, or enter a world that is in use.
#pragma once

#include <nanobind/stl/function.h>

#include <atomic>
#include <functional>
#include <mutex>

#include "bindings/casters.h"
#include "karst/io/input.h"

namespace karst::python {

namespace nb = nanobind;

/// Runs `work`, which may not touch Python objects, without the interpreter's lock.
void run_unlocked(const std::function<void()>& work);

/// How long work tells of its progress, and learns that it should stop. Any thread may use it.
struct Task {
    std::atomic<float> done = 0;
    std::atomic<bool> cancelled = false;

    /// Returns whether to go on.
    bool report(float share) {
        done = share;
        return !cancelled;
    }
    /// The same for a loop of the binding's own. It throws to stop.
    void step(double share) {
        if (!report(static_cast<float>(share)))
            throw Exception(ErrorCode::cancelled, "the call was cancelled");
    }
    /// For the library's `progress` options.
    std::function<bool(float)> reporter() {
        return [this](float share) { return report(share); };
    }
};

using Progress = std::optional<std::function<void(float)>>;

/// Runs `work` on a thread of its own. Meanwhile the caller handles signals and calls `progress`. If either
/// raises an exception, the task is cancelled, and the exception is passed on once the work has ended.
void run_task(const Progress& progress, const std::function<void(Task&)>& work);

/// `run_task` for work that has a result.
template <class Work>
auto run_long(const Progress& progress, Work work) {
    std::invoke_result_t<Work, Task&> result{};
    run_task(progress, [&](Task& task) { result = work(task); });
    return result;
}

/// An asset or a world. Any thread may use it.
class Source {
public:
    /// `jobs` is what the input's world runs on.
    explicit Source(io::Input input, std::unique_ptr<JobSystem> jobs = nullptr);
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    ~Source();

    /// Calls `work(io::Input&)`, one thread at a time. The caller may not hold the interpreter's lock. Throws
    /// if the source is closed.
    template <class Work>
    auto use(Work work) {
        const std::unique_lock lock = lock_open();
        return work(state_->input);
    }
    /// The same for a caller that holds the interpreter's lock, and for short work that has a result.
    template <class Work>
    auto ask(Work work) {
        std::invoke_result_t<Work, io::Input&> result{};
        run_unlocked([&] { result = use(work); });
        return result;
    }

    /// Call these two within `use`. An edit lasts until it is erased, or the source is closed.
    std::uint64_t add_edit(Edit edit);
    std::map<std::uint64_t, Edit>& edits() { return state_->edits; }

    /// Waits for the call that is running. The caller may not hold the interpreter's lock.
    void close(bool discard_unsaved);

private:
    struct State {
        std::unique_ptr<JobSystem> jobs;
        io::Input input;
        std::map<std::uint64_t, Edit> edits{};
        std::uint64_t last_edit = 0;
    };

    [[nodiscard]] bool is_inherited_world() const;
    [[nodiscard]] std::unique_lock<std::mutex> lock_open();

    std::mutex mutex_;
    bool is_world_;
    int forks_;                     // The process's count when the source was made.
    std::unique_ptr<State> state_;  // Null once closed.
};

/// Throws unless the input is a world.
World& world_of(io::Input& input);

/// A material and the pictures that it names.
struct TexturedMaterial {
    Material material{};
    Textures textures{};
};

/// A scene with these materials, from id 1 on, and their textures.
Scene scene_with(const std::vector<TexturedMaterial>& materials);

std::vector<Text> texts_of(const std::vector<std::string>& lines);

// Each adds one file's classes and functions. A class must be added before a signature names it.
void bind_materials(nb::module_& module);
void bind_shapes(nb::module_& module);
void bind_files(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_pictures(nb::module_& module);
void bind_farm(nb::module_& module);

}  // namespace karst::python
