#pragma once

#include <functional>
#include <string>
#include <vector>

namespace karst::bench {

/// One result. A ratio above 1 means that Karst is ahead. With no baseline, there is no ratio.
struct Row {
    double value;
    std::string unit, baseline;
    double baseline_value, ratio;
};

/// The median seconds of each contender. They take turns, so that a drifting machine treats them alike.
/// `reset(contender)` runs before each turn, and is not timed.
std::vector<double> race(const std::vector<std::function<void()>>& contenders,
                         const std::function<void(std::size_t)>& reset = {});

/// Throws unless `holds`: a wrong answer has no speed.
void require(bool holds, const std::string& otherwise);

}  // namespace karst::bench
