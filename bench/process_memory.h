// Measuring the memory of a job. It needs Linux.
#pragma once

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "measure.h"

namespace karst::bench {

/// All that the process has allocated, but for pages that were never touched.
inline double resident_megabytes() {
    malloc_trim(0);
    double total = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// The most that this has been at any moment.
inline double peak_megabytes() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// Runs a job in a process of its own, since what an earlier one left in the heap would count for or against
/// it. The result must be plain bytes.
template <class Job>
auto in_own_process(const Job& job) {
    std::array<int, 2> ends{};
    require(pipe(ends.data()) == 0, "cannot make a pipe");
    decltype(job()) result{};
    const pid_t child = fork();
    if (child == 0) {
        try {
            result = job();
        } catch (const std::exception&) {
            _exit(1);  // The parent reports it.
        }
        _exit(write(ends[1], &result, sizeof result) == sizeof result ? 0 : 1);
    }
    close(ends[1]);
    const bool answered = read(ends[0], &result, sizeof result) == sizeof result;
    close(ends[0]);
    require(answered && waitpid(child, nullptr, 0) == child, "the job failed in its own process");
    return result;
}

}  // namespace karst::bench
