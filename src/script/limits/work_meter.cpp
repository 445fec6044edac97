// Compares counted work with the limit. The thread's processor time is only a backstop, for work that cannot
// be counted.
#include "script/limits/work_meter.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

namespace karst::script {
namespace {

/// A machine may be this many times slower than the count assumes before a script could pass for stalled.
constexpr double slowest_machine = 20;
/// How many times the limit the inexact work may be.
constexpr double inexact_margin = 2;

/// It stands still while the thread is paused or waits for a core.
std::chrono::nanoseconds thread_processor_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

WorkMeter::WorkMeter(std::chrono::milliseconds limit)
    : limit_(limit), processor_start_(thread_processor_time()) {}

std::optional<std::string> WorkMeter::exceeded() const {
    if (std::max(work_, inexact_work_ / inexact_margin) <= limit_.count() * 1e9) return std::nullopt;
    return fmt::format("the script ran for more than {} s of work; {}is this loop endless?", limit_.count(),
                       share_ < 1 ? "is this call too large, or " : "");
}

std::optional<std::string> WorkMeter::stalled() {
    // Asking for processor time is a system call, so the cheaper clock says when to ask.
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return std::nullopt;
    next_look_ = now + std::chrono::milliseconds(20);
    const std::chrono::duration<double> used = thread_processor_time() - processor_start_ - ignored_;
    if (used.count() <= 1 + limit_.count() + slowest_machine * (work_ + inexact_work_) / 1e9)
        return std::nullopt;
    return fmt::format("the script ran for more than {} s in very slow steps, such as comparing huge strings",
                       limit_.count());
}

WorkMeter::Discount::Discount(WorkMeter& meter, double share)
    : meter_(meter), outer_share_(std::exchange(meter.share_, share)), outer_ignored_(meter.ignored_) {}

WorkMeter::Discount::~Discount() {
    meter_.share_ = outer_share_;
    meter_.ignored_ = outer_ignored_ + (std::chrono::steady_clock::now() - start_);
}

}  // namespace karst::script
