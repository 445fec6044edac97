// The module's entry, and what all its calls stand on: threads, locks and exceptions.
#include <condition_variable>
#include <future>
#include <set>
#include <thread>

#include "bindings/binding.h"
#include "karst/core/version.h"

namespace karst::python {
namespace {

constexpr std::chrono::milliseconds signal_interval{50};

/// The native calls that are running. The process may not end under them, since they use static data.
struct Running {
    std::mutex mutex;
    std::condition_variable changed;
    std::set<Task*> tasks;
    int forks = 0;  ///< Between the process that loaded the module and this one.
};

/// It is never destroyed, because daemon threads outlive static data.
Running*& running() {
    static auto* calls = new Running;
    return calls;
}

void run_listed(Task& task, const std::function<void(Task&)>& work) {
    Running& calls = *running();
    const auto unlist = [&calls](Task* ended) {
        const std::scoped_lock lock(calls.mutex);
        calls.tasks.erase(ended);
        calls.changed.notify_all();
    };
    const std::unique_ptr<Task, decltype(unlist)> listing(&task, unlist);
    {
        const std::scoped_lock lock(calls.mutex);
        calls.tasks.insert(&task);
    }
    work(task);
}

/// Runs once the interpreter has ended. It stops the calls of daemon threads, and lets no other begin.
void end_calls() {
    Running& calls = *running();
    std::unique_lock lock(calls.mutex);
    for (Task* task : calls.tasks) task->cancelled = true;
    calls.changed.wait(lock, [&] { return calls.tasks.empty(); });
    static_cast<void>(lock.release());
}

/// Before 3.14, Python unwinds the stack of a daemon thread that wants the lock during its shutdown. That
/// would release Python objects without the lock, so the thread stops here instead, as it does in later
/// releases.
struct StopOnUnwinding {
    bool armed = true;
    ~StopOnUnwinding() {
        if (!armed) return;
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
};

void without_lock(const std::function<void()>& work) {
    std::exception_ptr failure;
    PyThreadState* const thread = PyEval_SaveThread();
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    StopOnUnwinding stop;
    PyEval_RestoreThread(thread);
    stop.armed = false;
    if (failure) std::rethrow_exception(failure);
}

/// Runs Python's signal handlers and the callback. Returns what they raised, if anything.
std::exception_ptr attend(const Progress& progress, float done) {
    std::exception_ptr raised;
    StopOnUnwinding stop;
    try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (progress) (*progress)(done);
    } catch (const std::exception&) {
        raised = std::current_exception();
    }
    stop.armed = false;
    return raised;
}

void raise_error(const Error& error) {
    const nb::object exception =
        nb::module_::import_("karst._errors")
            .attr("from_native")(error.code, Text{error.message},
                                 error.path.empty() ? std::nullopt : std::optional(error.path), error.line);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Exception& exception) {
        raise_error(exception.error);
    } catch (const std::bad_alloc&) {
        raise_error({"there is not enough memory", ErrorCode::out_of_memory});
    }
}

void bind_errors(nb::module_& module) {
    nb::enum_<ErrorCode>(module, "ErrorCode")
        .value("invalid_argument", ErrorCode::invalid_argument)
        .value("not_found", ErrorCode::not_found)
        .value("already_exists", ErrorCode::already_exists)
        .value("denied", ErrorCode::denied)
        .value("busy", ErrorCode::busy)
        .value("io", ErrorCode::io)
        .value("wrong_format", ErrorCode::wrong_format)
        .value("damaged", ErrorCode::damaged)
        .value("unsupported", ErrorCode::unsupported)
        .value("too_large", ErrorCode::too_large)
        .value("out_of_memory", ErrorCode::out_of_memory)
        .value("conflict", ErrorCode::conflict)
        .value("cancelled", ErrorCode::cancelled)
        .value("script", ErrorCode::script)
        .value("device", ErrorCode::device);
    nb::register_exception_translator(translate_exception);
}

}  // namespace

void run_unlocked(const std::function<void()>& work) {
    Task task;
    without_lock([&] { run_listed(task, [&](Task&) { work(); }); });
}

void run_task(const Progress& progress, const std::function<void(Task&)>& work) {
    Task task;
    std::future<void> ended = std::async(std::launch::async, [&] { run_listed(task, work); });
    const auto is_ready = [&] {
        bool ready = false;
        without_lock([&] { ready = ended.wait_for(signal_interval) == std::future_status::ready; });
        return ready;
    };
    std::exception_ptr interruption;
    while (!is_ready()) {
        if (!interruption) interruption = attend(progress, task.done);
        if (interruption) task.cancelled = true;
    }
    if (!interruption) {
        ended.get();
        interruption = attend(progress, 1);
    }
    if (interruption) std::rethrow_exception(interruption);
}

Source::Source(io::Input input, std::unique_ptr<JobSystem> jobs)
    : is_world_(input.world.has_value()),
      forks_(running()->forks),
      state_(std::make_unique<State>(State{std::move(jobs), std::move(input)})) {}

Source::~Source() {
    // Its workers and its files belong to the parent process.
    if (is_inherited_world()) static_cast<void>(state_.release());  // NOLINT(bugprone-unused-return-value)
}

bool Source::is_inherited_world() const {
    return is_world_ && forks_ != running()->forks;
}

std::unique_lock<std::mutex> Source::lock_open() {
    if (is_inherited_world())
        throw Exception(ErrorCode::invalid_argument,
                        "a world cannot be used after a fork; open it in this process");
    // An asset never changes, so any number of threads may read it.
    std::unique_lock lock = is_world_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    if (!state_) throw Exception(ErrorCode::invalid_argument, "the world is closed");
    return lock;
}

std::uint64_t Source::add_edit(Edit edit) {
    state_->edits.emplace(++state_->last_edit, std::move(edit));
    return state_->last_edit;
}

void Source::close(bool discard_unsaved) {
    if (!is_world_ || is_inherited_world()) return;
    const std::scoped_lock lock(mutex_);
    if (!state_) return;
    state_->edits.clear();
    if (discard_unsaved) world_of(state_->input).discard_and_close();
    state_.reset();
}

World& world_of(io::Input& input) {
    if (!input.world) throw Exception(ErrorCode::invalid_argument, "this needs a world, and not an asset");
    return *input.world;
}

std::vector<Text> texts_of(const std::vector<std::string>& lines) {
    std::vector<Text> texts;
    texts.reserve(lines.size());
    for (const std::string& line : lines) texts.push_back({line});
    return texts;
}

}  // namespace karst::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_native, module) {
    using namespace karst::python;
    // Objects that daemon threads hold at the end are no leaks.
    nb::set_leak_warnings(false);
    Py_AtExit(end_calls);
    module.doc() = "The private half of the karst package. Its stub is generated: see docs/python.md.";
    module.def("version", [] { return std::string(karst::version()); });
    // The parent's tasks do not run in the child, and one of them may have held the list's mutex.
    module.def("note_fork", [] { running() = new Running{{}, {}, {}, running()->forks + 1}; });
    bind_errors(module);
    bind_materials(module);
    bind_shapes(module);
    bind_files(module);
    bind_arrays(module);
    bind_worlds(module);
    bind_pictures(module);
    bind_farm(module);
}
