// For a given amount of work, the sum of the pixels' squared errors is least when each pixel's samples go
// with the root of its variance over its cost (Neyman allocation). The same two numbers tell which shadow
// rays are worth their cost, as in the efficiency-optimised roulette of Veach's thesis (1997).
#include "render/path/sample_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <glm/geometric.hpp>
#include <span>

#include "render/shading/random.h"

namespace karst {
namespace {

constexpr int runs_in_pilot = 4;
constexpr int longest_pilot = 32;
// A pixel's own pilot reaches its share through the picture's totals. With fewer pixels that would show.
constexpr int fewest_pixels = 256;
// The most that a pixel's samples are above or below `PathOptions::samples`, as a factor.
constexpr int widest_share = 8;
// Keeps a pass short, so that a picture that is shown meanwhile improves evenly.
constexpr int samples_per_pass = 32;
// Floats lose small terms in a longer sum.
constexpr int longest_run = 32;
// Costs are in camera rays that miss. A vertex includes the rays that leave it.
constexpr float vertex_cost = 5;
// A path that has a vertex might have found light that the pilot missed. This share of the picture's variance
// is assumed for that.
constexpr double unseen_variance = 0.1;
// Scales `SamplePlan::importance`. At 0.2 the time to equal error is about the same.
constexpr float shadow_ray_worth = 0.5f;

/// With so few samples, nothing would be left to share out after a pilot.
int pilot_of(int samples) {
    if (samples < 2 * runs_in_pilot) return samples;
    const auto share = static_cast<int>(std::bit_floor(static_cast<unsigned>(samples / widest_share)));
    return std::clamp(share, runs_in_pilot, longest_pilot);
}

/// A power of two, or one and a half times a power, since Sobol's points are most even at such counts. It is
/// the one below or above `wanted` as `u` falls, which keeps the mean.
int even_count(float wanted, float u) {
    const auto step = static_cast<int>(std::bit_floor(static_cast<unsigned>(wanted))) / 2;
    return step * static_cast<int>(wanted / static_cast<float>(step) + u);
}

/// The squared slope of atan(sqrt(light / white)), which stands in for what a screen makes of light.
glm::vec3 visibility_of(glm::vec3 light, float white) {
    // Screens have a straight toe, which keeps the slope finite at black.
    constexpr float toe = 0.01f;
    const glm::vec3 relative = light / white;
    return 1.0f / (4 * white * white * (relative + toe) * (relative + 1.0f) * (relative + 1.0f));
}

}  // namespace

/// What the pilot tells of one sample of a pixel.
struct SamplePlan::Estimate {
    float variance = 0;  // As a screen shows it.
    float cost = 0;
    float visibility = 0;  // As `visibility_of`.
    float weight = 0;
};

SamplePlan::SamplePlan(ImageSize size, int samples, bool short_runs)
    : size_(size),
      samples_(samples),
      pilot_(pilot_of(samples)),
      later_passes_((samples - pilot_ + samples_per_pass - 1) / samples_per_pass),
      later_run_length_(short_runs ? pilot_ : longest_run) {
    const int pixels = size.width * size.height;
    if (later_passes_ > 0 && pixels >= fewest_pixels) {
        pilots_.resize(pixels);
    } else if (later_passes_ > 0) {
        shares_.assign(pixels, {samples, full_importance});
    }
}

double SamplePlan::done_before(int pass) const {
    if (pass <= pilot_passes) return (pass < pilot_passes ? pass : pilot_) / static_cast<double>(samples_);
    return (pilot_ + 1.0 * (samples_ - pilot_) * (pass - pilot_passes) / later_passes_) / samples_;
}

int SamplePlan::run_length(int pass) const {
    return pass < pilot_passes ? std::max(pilot_ / runs_in_pilot, 1) : later_run_length_;
}

void SamplePlan::observe(std::size_t pixel, glm::vec4 color, int samples, float vertices) {
    Pilot& pilot = pilots_[pixel];
    pilot.samples = static_cast<std::uint16_t>(pilot.samples + samples);
    ++pilot.runs;
    pilot.vertices += vertices;
    const auto count = static_cast<float>(samples);
    const float share = count / static_cast<float>(pilot.samples);
    const glm::vec4 deviation = color - pilot.mean;
    pilot.mean += deviation * share;
    pilot.spread += deviation * deviation * (count * (1 - share));
}

float SamplePlan::guess_white() const {
    std::vector<float> lit;
    for (const Pilot& pilot : pilots_) {
        const float light = pilot.mean.r + pilot.mean.g + pilot.mean.b;
        if (pilot.vertices > 0 && light > 0) lit.push_back(light);
    }
    if (lit.empty()) return 1;
    // A median, since one lamp in view can outshine all the rest of a picture.
    const auto middle = lit.begin() + std::ssize(lit) / 2;
    std::ranges::nth_element(lit, middle);
    return std::clamp(2 * *middle, 1e-9f, 1e9f);
}

std::vector<SamplePlan::Estimate> SamplePlan::estimate_pixels(JobSystem* jobs) const {
    const float white = guess_white();
    std::vector<Estimate> estimates(pilots_.size());
    parallel_for(jobs, size_.height, [&](std::size_t row) {
        for (std::size_t i = row * size_.width; i < (row + 1) * size_.width; ++i) {
            const Pilot& pilot = pilots_[i];
            const glm::vec3 visibility = visibility_of(pilot.mean, white);
            const float variance = glm::dot(pilot.spread, glm::vec4(visibility, 1)) /
                                   static_cast<float>(std::max(pilot.runs - 1, 1));
            const float vertices = pilot.vertices / static_cast<float>(std::max<int>(pilot.samples, 1));
            // Light so bright that its square overflows is white whatever its noise.
            estimates[i] = {std::isfinite(variance) ? variance : 0, 1 + vertex_cost * vertices,
                            (visibility.r + visibility.g + visibility.b) / 3, 1};
        }
    });
    return estimates;
}

std::vector<SamplePlan::Estimate> SamplePlan::from_neighbours(const std::vector<Estimate>& own,
                                                              JobSystem* jobs) const {
    constexpr int reach = 2;
    // By the squared distance.
    constexpr std::array<float, 2 * reach * reach + 1> weights{0, 1, 0.7f, 0, 0.3f, 0.2f, 0, 0, 0.1f};
    std::vector<Estimate> pooled(own.size());
    parallel_for(jobs, size_.height, [&](std::size_t row) {
        const auto y = static_cast<int>(row);
        Estimate* const sums = &pooled[row * size_.width];
        for (int other_y = std::max(y - reach, 0); other_y <= std::min(y + reach, size_.height - 1);
             ++other_y) {
            const Estimate* const others = &own[static_cast<std::size_t>(other_y) * size_.width];
            for (int dx = -reach; dx <= reach; ++dx) {
                const float weight = weights[dx * dx + (other_y - y) * (other_y - y)];
                for (int x = std::max(-dx, 0); x < size_.width - std::max(dx, 0); ++x) {
                    const Estimate other = others[x + dx];
                    sums[x] = {sums[x].variance + weight * other.variance, sums[x].cost + weight * other.cost,
                               sums[x].visibility + weight * other.visibility,
                               sums[x].weight + weight * other.weight};
                }
            }
        }
        for (Estimate& sum : std::span(sums, size_.width)) {
            sum = {sum.variance / sum.weight, sum.cost / sum.weight, sum.visibility / sum.weight, 1};
        }
    });
    return pooled;
}

std::vector<SamplePlan::Share> SamplePlan::share_out(const std::vector<Estimate>& estimates) const {
    double variance = 0;
    double cost = 0;
    for (const Estimate& estimate : estimates) {
        variance += estimate.variance;
        cost += estimate.cost;
    }
    std::vector<Share> shares(estimates.size(), {samples_, full_importance});
    // A pilot that saw no noise gives nothing to go by.
    if (variance / cost < 1e-20) return shares;

    const auto unseen = static_cast<float>(unseen_variance * variance / cost);
    const int fewest = std::max(pilot_, samples_ / widest_share);
    const int most = samples_ * widest_share;
    std::vector<float> needs(estimates.size());
    for (std::size_t i = 0; i < needs.size(); ++i)
        needs[i] = std::sqrt(std::max(unseen + (estimates[i].variance - unseen) / estimates[i].cost, 0.0f));
    auto scale = static_cast<float>(samples_ / std::sqrt(variance / cost));
    const auto wanted = [&](std::size_t i) {
        return std::clamp(needs[i] * scale, static_cast<float>(fewest), static_cast<float>(most));
    };
    // Finds the scale at which the work is what was asked for. The limits make that a search.
    for (int round = 0; round < 3; ++round) {
        double work = 0;
        for (std::size_t i = 0; i < needs.size(); ++i) work += wanted(i) * estimates[i].cost;
        scale *= static_cast<float>(samples_ * cost / work);
    }

    for (std::size_t i = 0; i < needs.size(); ++i) {
        const float u = shading::unit_float(shading::mix_bits(static_cast<std::uint32_t>(i)));
        const float importance = shadow_ray_worth * std::sqrt(estimates[i].visibility) / needs[i];
        // Where the visibility underflows, every ray is kept.
        shares[i] = {std::clamp(even_count(wanted(i), u), fewest, most),
                     importance > 0 ? std::min(importance, full_importance) : full_importance};
    }
    return shares;
}

void SamplePlan::decide(JobSystem* jobs) {
    assert(is_observing());
    const std::vector<Estimate> estimates = from_neighbours(estimate_pixels(jobs), jobs);
    shares_ = share_out(estimates);
    pilots_ = std::vector<Pilot>();
}

}  // namespace karst
