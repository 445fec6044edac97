#include "measure.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace karst::bench {

std::vector<double> race(const std::vector<std::function<void()>>& contenders,
                         const std::function<void(std::size_t)>& reset) {
    constexpr int rounds = 11;
    std::vector<std::vector<double>> seconds(contenders.size());
    for (const auto& warm_up : contenders) warm_up();
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < contenders.size(); ++i) {
            if (reset) reset(i);
            const auto start = std::chrono::steady_clock::now();
            contenders[i]();
            seconds[i].push_back(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
    }
    std::vector<double> medians;
    for (auto& times : seconds) {
        std::ranges::sort(times);
        medians.push_back(times[rounds / 2]);
    }
    return medians;
}

void require(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace karst::bench
