// The pacer measures about a second of frames, and then moves along one ladder of levels that rise in cost:
// low quality up to half of the window's resolution, the better qualities at that knee, and the best quality
// from there up. A frame's load is its time as a share of the time that it may take.
#include "karst/gpu/pacer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace karst {
namespace {

constexpr double software_frames_a_second = 12;
constexpr double fewest_paced_pixels = 224 * 126;
/// Between the least and the most load nothing changes. The rest of a refresh is for the host's own drawing.
constexpr double least_load = 0.6, aimed_load = 0.8, most_load = 0.95;
/// Intervals under vsync are never much less than a whole refresh, and displays round their rates.
constexpr double most_interval_load = 1.03;
constexpr double blind_step = 1.2, largest_step = 2, smallest_step = 0.4;
constexpr std::size_t least_frames_measured = 15;
constexpr double seconds_measured = 1;
/// The first frames after a change make new images, and report the times of those before it.
constexpr int frames_to_settle = 4;
constexpr double least_patience = 2, most_patience = 128, most_patience_with_clock = 8;

/// Under vsync the median would hide late frames. The two longest are left out, as hitches with other causes.
double mean_interval(std::vector<double> intervals) {
    std::ranges::sort(intervals);
    intervals.resize(intervals.size() - 2);
    return std::accumulate(intervals.begin(), intervals.end(), 0.0) / static_cast<double>(intervals.size());
}

double median_time(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}

Quality quality_after(Quality quality, int steps) {
    return static_cast<Quality>(static_cast<int>(quality) + steps);
}

}  // namespace

FramePacer::FramePacer(GpuKind kind)
    : software_(kind == GpuKind::software),
      level_(software_ ? Level{320 * 180, Quality::low} : Level{1280 * 720, Quality::high}) {}

double FramePacer::period() const {
    return software_ ? 1 / (software_frames_a_second * aimed_load) : 1 / pacing_.refresh_hz;
}

double FramePacer::knee() const {
    return std::max(window_pixels_ / 4, fewest_paced_pixels);
}

/// What was measured with another window, display or method says nothing about this one.
void FramePacer::restart() {
    intervals_.clear();
    device_times_.clear();
    frames_to_skip_ = frames_to_settle;
    trial_.reset();
    good_trials_ = 0;
    raises_below_ = 1;
    patience_ = least_patience;
    calm_seconds_ = least_patience;
}

RenderSettings FramePacer::fit(RenderSettings wanted, const Pacing& pacing) {
    // Values out of range are left for `Renderer::configure` to name.
    const bool has_scale = wanted.scale > 0 && wanted.scale <= 1;
    if (!wanted.size.check() || !has_scale || wanted.quality > Quality::high) return wanted;
    const double all = 1.0 * wanted.size.width * wanted.size.height;
    const double hz = std::isfinite(pacing.refresh_hz) && pacing.refresh_hz >= 1 ? pacing.refresh_hz : 60;
    if (all != window_pixels_ || hz != pacing_.refresh_hz || pacing.control != pacing_.control ||
        wanted.method != method_ || wanted.quality != highest_)
        restart();
    window_pixels_ = all;
    pacing_ = {hz, pacing.control};
    method_ = wanted.method;
    highest_ = wanted.quality;
    lowest_ = pacing.control == PacerControl::resolution_and_quality ? Quality::low : highest_;
    level_ = {std::min(level_.pixels, std::max(all, fewest_paced_pixels)),
              std::clamp(level_.quality, lowest_, highest_)};

    const double traced = pacing.control == PacerControl::nothing
                              ? wanted.scale
                              : std::min(std::sqrt(level_.pixels / all), 1.0);
    // On the CPU, upscaling over frames costs as much as tracing. The path tracer does not upscale.
    const double shown = software_ || method_ == RenderMethod::path ? traced : std::min(2 * traced, 1.0);
    const auto shown_side = [&](int side) {
        return std::clamp(static_cast<int>(std::lround(side * shown)), 1, 8192);
    };
    wanted.size = {shown_side(wanted.size.width), shown_side(wanted.size.height)};
    wanted.scale = static_cast<float>(traced / shown);
    wanted.quality = level_.quality;
    return wanted;
}

void FramePacer::note(double seconds, const RenderStats& stats) {
    if (window_pixels_ == 0 || pacing_.control == PacerControl::nothing || method_ == RenderMethod::path ||
        !std::isfinite(seconds) || seconds <= 0)
        return;
    if (stats.awaited_shaders > 0) frames_to_skip_ = frames_to_settle;
    if (frames_to_skip_ > 0) {
        --frames_to_skip_;
        return;
    }
    intervals_.push_back(seconds);
    // A software driver shares its cores with the host, so all of an interval counts as its time.
    double on_device = software_ ? seconds : 0;
    for (const PassTime& pass : stats.passes) on_device += software_ ? 0 : pass.milliseconds / 1e3;
    if (on_device > 0) device_times_.push_back(on_device);
    if (intervals_.size() < least_frames_measured) return;

    const double measured = std::accumulate(intervals_.begin(), intervals_.end(), 0.0);
    // A trial ends early once it has cost a few refreshes.
    const bool stutters = trial_ && measured > period() * static_cast<double>(intervals_.size() + 5);
    if (measured < seconds_measured && !stutters) return;
    const bool has_clock = !device_times_.empty();
    const double time = has_clock ? median_time(device_times_) : mean_interval(intervals_);
    intervals_.clear();
    device_times_.clear();
    const Level before = level_;
    judge(time / period(), has_clock, measured);
    if (level_ != before) frames_to_skip_ = frames_to_settle;
}

void FramePacer::judge(double load, bool is_exact, double seconds) {
    if (load > (is_exact ? most_load : most_interval_load)) {
        lower(load, is_exact);
        return;
    }
    if (std::exchange(trial_, std::nullopt)) {
        raises_below_ = 1;
        // One good step may be luck at the very edge. Three show that the scene has become lighter.
        if (++good_trials_ >= 3) patience_ = least_patience;
    }
    calm_seconds_ += seconds;
    if (calm_seconds_ < (is_exact ? std::min(patience_, most_patience_with_clock) : patience_)) return;
    // A trial may have failed only because the scene was heavy for a moment.
    if (calm_seconds_ > most_patience) raises_below_ = 1;
    if (load < std::min(least_load, raises_below_)) {
        raise(std::min(aimed_load / load, largest_step), load);
    } else if (!is_exact) {
        raise(blind_step, load);
    }
}

void FramePacer::raise(double factor, double load) {
    const Level from = level_;
    if (level_.quality < highest_ && level_.pixels >= knee()) {
        level_.quality = quality_after(level_.quality, 1);
    } else {
        const double most =
            level_.quality < highest_ ? knee() : std::max(window_pixels_, fewest_paced_pixels);
        level_.pixels = std::min(level_.pixels * factor, most);
    }
    if (level_ != from) trial_ = Trial{from, load};
}

void FramePacer::lower(double load, bool is_exact) {
    const std::optional<Trial> failed = std::exchange(trial_, std::nullopt);
    if (std::exchange(good_trials_, 0) > 0 || failed) patience_ = std::min(2 * patience_, most_patience);
    calm_seconds_ = 0;
    raises_below_ = failed && is_exact ? failed->load * aimed_load / load : 1;
    if (failed) {
        level_ = failed->from;
    } else if (level_.quality > lowest_ && level_.pixels <= knee()) {
        level_.quality = quality_after(level_.quality, -1);
    } else {
        const double least = level_.quality > lowest_ ? knee() : fewest_paced_pixels;
        level_.pixels = std::max(level_.pixels * std::max(aimed_load / load, smallest_step), least);
    }
}

}  // namespace karst
