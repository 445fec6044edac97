// What all benchmarks share: timing in turns, the row that each returns, and ways to fail or to skip.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace karst::bench {

struct Timing {
    double seconds = 0;              ///< The median.
    std::optional<double> spread{};  ///< Half the interquartile range, as a share of it. None from one round.

    [[nodiscard]] static Timing of(std::vector<double> rounds);
    [[nodiscard]] Timing times(double factor) const { return {seconds * factor, spread}; }
};

/// The value that `share` of them are at or below, interpolated.
[[nodiscard]] double quantile(std::vector<double> values, double share);
[[nodiscard]] double seconds_for(const std::function<void()>& work);
/// The processor time of the calling thread, which leaves out the workers'.
[[nodiscard]] double thread_seconds_for(const std::function<void()>& work);

/// The contenders take turns, so that a drifting machine treats them alike: 11 rounds, or fewer if they are
/// slow. `reset(contender)` runs before each turn but the first, and is not timed.
std::vector<Timing> race(const std::vector<std::function<void()>>& contenders,
                         const std::function<void(std::size_t)>& reset = {});

/// One result. A ratio above 1 means that Karst is ahead. With no baseline, there is no ratio.
struct Row {
    double value;
    std::string unit, baseline;
    double baseline_value, ratio;
    std::optional<double> spread{};  ///< Of the ratio, or else of the value.
};

struct Unit {
    const char* name;
    double in_a_second;
};
inline constexpr Unit in_seconds{"s", 1}, in_ms{"ms", 1e3};

[[nodiscard]] Row time_row(Unit unit, Timing ours, std::string baseline = {}, Timing theirs = {});
/// For `amount` of work in each timing, such as millions of rays.
[[nodiscard]] Row rate_row(const char* unit, double amount, Timing ours, std::string baseline = {},
                           Timing theirs = {});

/// Throws unless `holds`: a wrong answer has no speed.
void require(bool holds, const std::string& otherwise);

/// From a benchmark that lacks a file or a program. The others go on.
struct Skipped : std::runtime_error {
    using runtime_error::runtime_error;
};

/// The path of a file under `../shared`, beside the checkout. If it is not there, this throws `Skipped`, and
/// karst-bench says which row lacks which file.
[[nodiscard]] std::filesystem::path shared_file(const std::string& name);

}  // namespace karst::bench
