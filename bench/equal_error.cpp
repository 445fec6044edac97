#include "equal_error.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "light_lab.h"

namespace karst::bench {

double PicturePair::error() const {
    return difference(pictures[0], pictures[1], exposure).rms / std::numbers::sqrt2;
}

double PicturePair::brightness() const {
    return (mean_luminance(pictures[0]) + mean_luminance(pictures[1])) / 2;
}

PicturePair render_pair(const std::function<Image(std::uint32_t)>& render, float exposure) {
    PicturePair pair{.pictures = {}, .time = {}, .exposure = exposure};
    std::vector<double> seconds(2);
    for (std::uint32_t seed = 0; seed < 2; ++seed)
        seconds[seed] = seconds_for([&] { pair.pictures[seed] = render(seed); });
    pair.time = Timing::of(seconds);
    return pair;
}

void require_same_light(const PicturePair& ours, const PicturePair& theirs, double most_apart) {
    const double brighter = ours.brightness() / theirs.brightness() - 1;
    const double apart = difference(ours.pictures[0], theirs.pictures[0], ours.exposure).rms /
                         std::hypot(ours.error(), theirs.error());
    const std::string facts = fmt::format(
        "Karst's picture is {:+.2f}% brighter than the baseline's, and they differ by {:.2f} times their "
        "noise",
        100 * brighter, apart);
    require(std::abs(brighter) < 0.01 && apart < most_apart, facts);
    fmt::print(stderr, "{}\n", facts);
}

EqualError time_to_error(double error, int samples, const std::function<PicturePair(int)>& render) {
    PicturePair more = render(samples);
    PicturePair fewer = more;
    for (int count = samples; more.error() > error;) {
        require(count < 8 * samples, fmt::format("Karst does not reach an error of {}", error));
        count *= 2;
        fewer = std::exchange(more, render(count));
    }
    for (int count = samples; fewer.error() <= error;) {
        if (count == 1) return {fewer.time, fewer};
        count /= 2;
        more = std::exchange(fewer, render(count));
    }
    // Between two powers of two, error is a power of time.
    const double share = std::log(fewer.error() / error) / std::log(fewer.error() / more.error());
    return {more.time.times(std::pow(fewer.time.seconds / more.time.seconds, 1 - share)), more};
}

}  // namespace karst::bench
