#include "measure.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "paths.h"

namespace karst::bench {

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                     place - std::floor(place));
}

Timing Timing::of(std::vector<double> rounds) {
    const double median = quantile(rounds, 0.5);
    if (rounds.size() == 1) return {median};
    const double low = quantile(rounds, 0.25);
    return {median, (quantile(std::move(rounds), 0.75) - low) / (2 * median)};
}

double thread_seconds_for(const std::function<void()>& work) {
    const auto now = [] {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    const double start = now();
    work();
    return now() - start;
}

double seconds_for(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<Timing> race(const std::vector<std::function<void()>>& contenders,
                         const std::function<void(std::size_t)>& reset) {
    constexpr std::size_t most_rounds = 11;
    constexpr double most_seconds = 45;
    constexpr double long_round = 5;  // A longer one gains nothing from warming up.
    std::vector<std::vector<double>> rounds(contenders.size());
    const auto play_round = [&](bool first) {
        for (std::size_t i = 0; i < contenders.size(); ++i) {
            if (reset && !first) reset(i);
            rounds[i].push_back(seconds_for(contenders[i]));
        }
    };
    double last = seconds_for([&] { play_round(true); });
    if (last < long_round) rounds.assign(contenders.size(), {});
    for (double spent = last; rounds[0].size() < most_rounds && spent + last < most_seconds; spent += last)
        last = seconds_for([&] { play_round(false); });
    std::vector<Timing> timings(rounds.size());
    std::ranges::transform(rounds, timings.begin(), Timing::of);
    return timings;
}

Row time_row(Unit unit, Timing ours, std::string baseline, Timing theirs) {
    Row row{ours.seconds * unit.in_a_second, unit.name, std::move(baseline),
            theirs.seconds * unit.in_a_second, theirs.seconds / ours.seconds};
    if (ours.spread) row.spread = std::hypot(*ours.spread, theirs.spread.value_or(0));
    return row;
}

Row rate_row(const char* unit, double amount, Timing ours, std::string baseline, Timing theirs) {
    Row row = time_row({unit, 1}, ours, std::move(baseline), theirs);
    row.value = amount / ours.seconds;
    if (!row.baseline.empty()) row.baseline_value = amount / theirs.seconds;
    return row;
}

void require(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
}

std::filesystem::path shared_file(const std::string& name) {
    std::filesystem::path path = source_folder() / "../shared" / name;
    if (!exists(path)) throw Skipped("it needs ../shared/" + name + ", beside the checkout");
    return path;
}

}  // namespace karst::bench
