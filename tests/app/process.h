// Runs the karst program in the background.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <functional>
#include <thread>

#include "support/scratch_folder.h"

namespace karst::test {

/// Whether the condition comes to hold within a deadline that suits a slow, busy machine.
inline bool eventually(const std::function<bool()>& condition) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(120);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > end) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

/// What it prints goes to "NAME.out" and "NAME.err" in the folder, unless the arguments, which are words for
/// the shell, send it elsewhere. It is killed with this object, or with the test.
class Process {
public:
    Process(const ScratchFolder& folder, std::string name, const std::string& arguments)
        : folder_(folder), name_(std::move(name)) {
        folder.write(name_ + ".out", "");
        folder.write(name_ + ".err", "");
        const std::string command = fmt::format("cd '{0}' && exec '{1}' >{2}.out 2>{2}.err {3}",
                                                (folder / "").string(), KARST_PROGRAM, name_, arguments);
        id_ = fork();
        if (id_ < 0) throw std::runtime_error("cannot start a process");
        if (id_ > 0) return;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGHUP, SIG_DFL);  // The tests may run under nohup.
        execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
        _exit(127);
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        if (has_ended()) return;
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }

    void signal(int number) {
        if (!has_ended()) kill(id_, number);
    }

    bool has_ended() {
        has_ended_ = has_ended_ || waitpid(id_, &status_, WNOHANG) == id_;
        return has_ended_;
    }

    /// The exit status, or -1 after a signal or the deadline.
    int wait() {
        return eventually([&] { return has_ended(); }) && WIFEXITED(status_) ? WEXITSTATUS(status_) : -1;
    }

    [[nodiscard]] std::string out() const { return folder_.read(name_ + ".out"); }
    [[nodiscard]] std::string err() const { return folder_.read(name_ + ".err"); }

    /// Waits until either stream has the words, or the process has ended.
    testing::AssertionResult says(const std::string& words) {
        const auto has_said = [&] { return (out() + err()).find(words) != std::string::npos; };
        eventually([&] { return has_ended() || has_said(); });
        return testing::AssertionResult(has_said()) << name_ << " said: " << out() << err();
    }

    [[nodiscard]] long resident_kib() const {
        std::ifstream counts(fmt::format("/proc/{}/statm", id_));
        long pages = 0;
        counts >> pages >> pages;
        return pages * (sysconf(_SC_PAGESIZE) >> 10);
    }

private:
    const ScratchFolder& folder_;
    std::string name_;
    pid_t id_ = 0;
    int status_ = 0;
    bool has_ended_ = false;
};

}  // namespace karst::test
