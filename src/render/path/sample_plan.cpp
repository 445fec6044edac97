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

namespace karst {
namespace {

constexpr int runs_in_pilot = 4;
constexpr int longest_pilot = 32;
// The most that a pixel's samples are above or below `PathOptions::samples`, as a factor.
constexpr int widest_share = 8;
// Keeps a pass short, so that a picture that is shown meanwhile improves evenly.
constexpr int samples_per_pass = 32;
// Floats lose small terms in a longer sum.
constexpr int later_run_length = 32;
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

/// The nearest power of two, or one and a half times a power. Sobol's points are most even at such counts.
int even_count(float wanted) {
    const auto power = static_cast<int>(std::bit_floor(static_cast<unsigned>(wanted)));
    const float excess = wanted / static_cast<float>(power);
    if (excess < 1.25f) return power;
    return excess < 1.75f ? power + power / 2 : 2 * power;
}

/// The squared slope of sqrt(light / (light + white)), which stands in for what a screen makes of light.
glm::vec3 visibility_of(glm::vec3 light, float white) {
    const glm::vec3 relative = light / white;
    const glm::vec3 above = relative + 1.0f;
    // Screens have a straight toe, which keeps the slope finite at black.
    constexpr float toe = 0.01f;
    return 1.0f / (4 * white * white * (relative + toe) * above * above * above);
}

}  // namespace

/// What the pilot tells of one sample of a pixel.
struct SamplePlan::Estimate {
    float variance = 0;  // As a screen shows it.
    float cost = 0;
    float visibility = 0;  // As `visibility_of`.
    float weight = 0;
};

SamplePlan::SamplePlan(ImageSize size, int samples)
    : size_(size),
      samples_(samples),
      pilot_(pilot_of(samples)),
      later_passes_((samples - pilot_ + samples_per_pass - 1) / samples_per_pass),
      pilots_(later_passes_ > 0 ? static_cast<std::size_t>(size.width) * size.height : 0) {}

double SamplePlan::done_before(int pass) const {
    if (pass <= pilot_passes) return (pass < pilot_passes ? pass : pilot_) / static_cast<double>(samples_);
    return (pilot_ + 1.0 * (samples_ - pilot_) * (pass - pilot_passes) / later_passes_) / samples_;
}

int SamplePlan::run_length(int pass) const {
    return pass < pilot_passes ? std::max(pilot_ / runs_in_pilot, 1) : later_run_length;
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

std::vector<SamplePlan::Estimate> SamplePlan::estimate_pixels(JobSystem* jobs) const {
    // The exposure is not known, so white is taken to be three times the picture's mean.
    glm::dvec4 sum(0);
    for (const Pilot& pilot : pilots_) sum += pilot.mean;
    const auto white =
        static_cast<float>(std::clamp((sum.r + sum.g + sum.b) / std::max(sum.a, 1.0), 1e-9, 1e9));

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

void SamplePlan::decide(JobSystem* jobs) {
    assert(is_observing());
    std::vector<Estimate> estimates = estimate_pixels(jobs);
    pilots_ = {};
    estimates = from_neighbours(estimates, jobs);
    double variance = 0;
    double cost = 0;
    for (const Estimate& estimate : estimates) {
        variance += estimate.variance;
        cost += estimate.cost;
    }
    // A pilot that saw no noise, or a picture of one pixel, gives nothing to go by.
    shares_.assign(estimates.size(), {samples_, full_importance});
    if (!(variance > 0)) return;

    const auto unseen = static_cast<float>(unseen_variance * variance / cost);
    const auto fewest = static_cast<float>(std::max(pilot_, samples_ / widest_share));
    const auto most = static_cast<float>(samples_ * widest_share);
    std::vector<float> needs(estimates.size());
    for (std::size_t i = 0; i < needs.size(); ++i)
        needs[i] = std::sqrt(unseen + (estimates[i].variance - unseen) / estimates[i].cost);
    // Finds the scale at which the work is what was asked for. The limits make that a search.
    const auto work_at = [&](float scale) {
        double work = 0;
        for (std::size_t i = 0; i < needs.size(); ++i)
            work += std::clamp(needs[i] * scale, fewest, most) * estimates[i].cost;
        return work;
    };
    auto scale = static_cast<float>(samples_ / std::sqrt(variance / cost));
    for (int round = 0; round < 3; ++round) scale *= static_cast<float>(samples_ * cost / work_at(scale));

    for (std::size_t i = 0; i < needs.size(); ++i) {
        const int samples = even_count(std::clamp(needs[i] * scale, fewest, most));
        const float importance = shadow_ray_worth * std::sqrt(estimates[i].visibility) / needs[i];
        shares_[i] = {samples, std::min(full_importance, importance)};
    }
}

}  // namespace karst
