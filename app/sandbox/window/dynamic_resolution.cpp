// Takes the median frame time over a second or two, and scales the number of traced pixels by how far that is
// from the target. Small differences are ignored, so that the size settles.
#include "sandbox/window/dynamic_resolution.h"

#include <algorithm>
#include <glm/common.hpp>
#include <numeric>

namespace karst::app::sandbox {
namespace {

constexpr double software_seconds = 1.0 / 12, hardware_seconds = 1.0 / 72;
constexpr double fewest_pixels = 224 * 126;
constexpr std::size_t least_frames_measured = 15;
constexpr double least_seconds_measured = 1.5;

}  // namespace

DynamicResolution::DynamicResolution(bool software)
    : software_(software), pixels_(software ? 320 * 180 : 1280 * 720) {}

void DynamicResolution::note(double seconds) {
    if (seconds <= 0) return;
    times_.push_back(seconds);
    const bool long_enough =
        times_.size() > 120 || std::accumulate(times_.begin(), times_.end(), 0.0) > least_seconds_measured;
    if (times_.size() < least_frames_measured || !long_enough) return;
    std::ranges::sort(times_);
    const double room = (software_ ? software_seconds : hardware_seconds) / times_[times_.size() / 2];
    if (room < 0.8 || room > 1.4) pixels_ = std::max(pixels_ * std::clamp(room, 0.4, 2.0), fewest_pixels);
    times_.clear();
}

void DynamicResolution::fit(RenderSettings& render, glm::ivec2 window, const Settings& settings) {
    const double all = 1.0 * window.x * window.y;
    pixels_ = std::min(pixels_, std::max(all, fewest_pixels));
    const double traced = settings.adapts_size ? std::min(std::sqrt(pixels_ / all), 1.0) : settings.scale;
    // On the CPU, upscaling over frames costs as much as tracing.
    const double shown =
        software_ || render.method == RenderMethod::path ? traced : std::min(2 * traced, 1.0);
    const glm::ivec2 size = glm::clamp(glm::ivec2(glm::round(glm::dvec2(window) * shown)), 1, 8192);
    render.size = {size.x, size.y};
    render.scale = static_cast<float>(traced / shown);
}

}  // namespace karst::app::sandbox
