// The limit on a script's work. Work is counted, not timed, so that a script passes or fails alike on any
// machine. Its unit is about a nanosecond of an ordinary processor.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace karst::script {

class WorkMeter {
public:
    explicit WorkMeter(std::chrono::milliseconds limit);

    void add(double work) { work_ += work * share_; }
    /// For work whose amount differs a little from run to run, because it depends on when Lua collects
    /// garbage. It is kept out of the exact count, and stops only a script that is far beyond the limit.
    void add_inexact(double work) { inexact_work_ += work * share_; }
    /// Why the script must stop, if it must.
    [[nodiscard]] std::optional<std::string> exceeded() const;
    /// The same for work that Lua gives no way to count, because it lies within one instruction: comparing
    /// very long strings, or searching a table whose keys were chosen to collide. It shows as processor time
    /// far beyond what the counted work could take even on a slow machine.
    [[nodiscard]] std::optional<std::string> stalled();

    /// While it lives, work counts for only a share of itself, and `stalled` ignores the time that passes.
    /// A large file or a long edit is no endless loop, but an endless loop of them must still end.
    class Discount {
    public:
        Discount(WorkMeter& meter, double share);
        Discount(const Discount&) = delete;
        Discount& operator=(const Discount&) = delete;
        ~Discount();

    private:
        WorkMeter& meter_;
        double outer_share_;
        std::chrono::nanoseconds outer_ignored_;
        std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    };

private:
    std::chrono::duration<double> limit_;
    double work_ = 0, inexact_work_ = 0, share_ = 1;
    std::chrono::nanoseconds processor_start_, ignored_{0};
    std::chrono::steady_clock::time_point next_look_{};
};

/// The shares for `WorkMeter::Discount`, which docs/scenes.md and docs/editing.md give.
inline constexpr double reading_share = 1.0 / 20, editing_share = 1.0 / 200;

}  // namespace karst::script
