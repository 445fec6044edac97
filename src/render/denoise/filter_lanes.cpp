// The denoiser's passes, as plain loops along a strip of a row, which Highway compiles once for each SIMD
// target. Taps are ever further apart (Dammertz et al., "Edge-avoiding a-trous wavelet transform", 2010), and
// variances are carried from pass to pass (Schied et al., "Spatiotemporal variance-guided filtering", 2017).
// Two pixels are compared by the noise of both, as in Welch's t-test, so a rare bright path is shared out and
// not shunned.
#include "render/denoise/filter_lanes.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "render/denoise/taps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/denoise/filter_lanes.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

using Guide = GuideChannel;
using Value = ValueChannel;
using InputRow = PlaneRow<const float>;

// Keeps zero from being divided by zero.
constexpr float tiny = 1e-30f;

/// Close to exp(-x). It is zero from 8 on, and for NaN.
float falloff(float x) {
    float y = x < 8 ? 1 - x * 0.125f : 0;
    y *= y;
    y *= y;
    return y * y;
}

float squared(glm::vec3 v) {
    return glm::dot(v, v);
}

/// For grey it is the colour's length, whose variance is the one that is kept.
float brightness(glm::vec3 color) {
    return (color.r + color.g + color.b) * 0.57735f;
}

/// How unlike the centre's surface a tap's is.
float unlikeness(InputRow center, InputRow tap, int x, float by_normal, float by_plane) {
    const glm::vec3 normal = center.triple(Guide::normal, x);
    const glm::vec3 apart = tap.triple(Guide::position, x) - center.triple(Guide::position, x);
    const float rise = glm::dot(apart, normal) * center(Guide::thinness, x);
    return by_normal * squared(tap.triple(Guide::normal, x) - normal) + by_plane * rise * rise;
}

/// Copies a strip in which a channel of the guides is nowhere above zero, and returns whether it did.
bool copy_if_empty(const Planes& guides, int guide_channel, const Planes& values, Strip strip, Planes& out) {
    const float* const guide = &guides.row(strip.y, strip.x)(guide_channel, 0);
    if (std::any_of(guide, guide + strip.count, [](float weight) { return weight > 0; })) return false;
    for (int channel = 0; channel < values.channels(); ++channel) {
        std::copy_n(&values.row(strip.y, strip.x)(channel, 0), strip.count,
                    &out.row(strip.y, strip.x)(channel, 0));
    }
    return true;
}

/// Weighted sums over the taps of a strip.
struct NeighbourSums {
    StripColumn weight{}, light_squared{}, variance{};
    std::array<StripColumn, 3> color{};
};

NeighbourSums survey(const Planes& guides, const Planes& values, const Taps& taps, Strip strip) {
    NeighbourSums sums;
    const InputRow guide = guides.row(strip.y, strip.x);
    constexpr float by_normal = 4;
    for (const Tap tap : taps) {
        const TapRange range(tap, strip, values.size());
        if (range.empty()) continue;
        const InputRow tap_guide = guides.row(strip.y + tap.dy, strip.x + tap.dx);
        const InputRow tap_value = values.row(strip.y + tap.dy, strip.x + tap.dx);
        for (int x = range.begin; x < range.end; ++x) {
            // It never falls to zero, so that a pixel on an edge has neighbours too.
            const float weight =
                tap_guide(Guide::trust, x) / (1 + by_normal * squared(tap_guide.triple(Guide::normal, x) -
                                                                      guide.triple(Guide::normal, x)));
            const glm::vec3 color = tap_value.triple(Value::color, x);
            const float light = brightness(color);
            sums.weight[x] += weight;
            sums.color[0][x] += weight * color.r;
            sums.color[1][x] += weight * color.g;
            sums.color[2][x] += weight * color.b;
            sums.light_squared[x] += weight * light * light;
            sums.variance[x] += weight * tap_value(Value::variance, x);
        }
    }
    return sums;
}

HWY_FLATTEN void firefly_strip(const Planes& guides, const Planes& values, const Taps& taps, float outlier,
                               float pooling, Strip strip, Planes& out) {
    // A pixel that is further above its neighbours than this many of its own deviations is truly bright.
    constexpr float own_deviations = 4;
    // Light is put back in proportion to what is left, so some must be.
    constexpr float least_kept = 0.01f;
    if (copy_if_empty(guides, Guide::trust, values, strip, out)) return;
    const NeighbourSums sums = survey(guides, values, taps, strip);
    const InputRow value = values.row(strip.y, strip.x);
    StripColumn kept;
    StripColumn from_neighbours;
    StripColumn variance;
    for (int x = 0; x < strip.count; ++x) {
        const float each = 1 / (sums.weight[x] + tiny);
        const float mean = brightness({sums.color[0][x], sums.color[1][x], sums.color[2][x]}) * each;
        const float spread = bounded_variance(std::abs(sums.light_squared[x] * each - mean * mean));
        const float above = brightness(value.triple(Value::color, x)) - mean;
        const float own = value(Value::variance, x);
        const float limit = std::max(outlier * std::sqrt(spread), above - own_deviations * std::sqrt(own));
        const float share = above > limit ? std::max(limit / above, least_kept) : 1;
        kept[x] = sums.weight[x] > 0 ? share : 1;
        from_neighbours[x] = (1 - kept[x]) * each;
        variance[x] = (own * kept[x] * kept[x] + pooling * sums.variance[x] * each) / (1 + pooling);
    }
    const PlaneRow<float> result = out.row(strip.y, strip.x);
    // Mere dimming would leave a dark spot where a firefly was of one pure colour.
    for (int c = 0; c < 3; ++c) {
        for (int x = 0; x < strip.count; ++x)
            result(Value::color + c, x) =
                value(Value::color + c, x) * kept[x] + sums.color[c][x] * from_neighbours[x];
    }
    std::copy_n(variance.begin(), strip.count, &result(Value::variance, 0));
}

/// Weighted sums of how the taps of a strip differ from their centres.
struct TapSums {
    StripColumn weight{}, variance{}, alpha{};
    std::array<StripColumn, 3> color{};

    void add(int x, float tap_weight, glm::vec3 difference, float tap_variance) {
        weight[x] += tap_weight;
        color[0][x] += tap_weight * difference.r;
        color[1][x] += tap_weight * difference.g;
        color[2][x] += tap_weight * difference.b;
        variance[x] += tap_weight * tap_weight * tap_variance;
    }
};

HWY_FLATTEN void smoothing_strip(const Planes& guides, const Planes& values, const Taps& taps,
                                 const LayerFilter filter, Strip strip, Planes& out) {
    if (copy_if_empty(guides, Guide::trust, values, strip, out)) return;
    const InputRow guide = guides.row(strip.y, strip.x);
    const InputRow value = values.row(strip.y, strip.x);
    TapSums sums;
    for (const Tap tap : taps) {
        const TapRange range(tap, strip, values.size());
        if (range.empty()) continue;
        const InputRow tap_guide = guides.row(strip.y + tap.dy, strip.x + tap.dx);
        const InputRow tap_value = values.row(strip.y + tap.dy, strip.x + tap.dx);
        for (int x = range.begin; x < range.end; ++x) {
            const glm::vec3 own = value.triple(Value::color, x);
            const glm::vec3 other = tap_value.triple(Value::color, x);
            const float variance = tap_value(Value::variance, x);
            const float own_variance = value(Value::variance, x);
            // The limit keeps a bright and noisy patch from leaking into a dark and clean one.
            const float noise = own_variance +
                                std::min(filter.tap_variance * variance, filter.noisiest_tap * own_variance) +
                                tiny;
            const float light = brightness(own + other);
            // Where noise is as large as the light, an unlike surface is a better guess than none.
            const float strictness = light * light / (light * light + filter.leniency * noise);
            const float distance = strictness * unlikeness(guide, tap_guide, x, filter.normal, filter.plane) +
                                   squared(other - own) / (filter.tolerance * noise);
            sums.add(x, tap.weight * tap_guide(Guide::trust, x) * falloff(distance), other - own, variance);
        }
    }
    StripColumn each;
    for (int x = 0; x < strip.count; ++x) {
        const float own = guide(Guide::trust, x) + 1e-6f;
        each[x] = 1 / (own + sums.weight[x]);
        sums.variance[x] = (sums.variance[x] + own * own * value(Value::variance, x)) * each[x] * each[x];
    }
    const PlaneRow<float> result = out.row(strip.y, strip.x);
    for (int c = 0; c < 3; ++c) {
        for (int x = 0; x < strip.count; ++x)
            result(Value::color + c, x) =
                std::max(value(Value::color + c, x) + sums.color[c][x] * each[x], 0.0f);
    }
    std::copy_n(sums.variance.begin(), strip.count, &result(Value::variance, 0));
}

/// The weights of `taps` add up to less than 1. A pair's weight is the same from either side.
HWY_FLATTEN void exchange_strip(const Planes& reaches, const Planes& values, const Taps& taps,
                                float tolerance, Strip strip, Planes& out) {
    if (copy_if_empty(reaches, 0, values, strip, out)) return;
    const InputRow reach = reaches.row(strip.y, strip.x);
    const InputRow value = values.row(strip.y, strip.x);
    const float longer = view_filter.longer_reach;
    const float larger = view_filter.larger_variance;
    TapSums sums;
    for (const Tap tap : taps) {
        const TapRange range(tap, strip, values.size());
        if (range.empty()) continue;
        const InputRow tap_reach = reaches.row(strip.y + tap.dy, strip.x + tap.dx);
        const InputRow tap_value = values.row(strip.y + tap.dy, strip.x + tap.dx);
        const float apart =
            static_cast<float>(tap.dx * tap.dx + tap.dy * tap.dy) * (1 + longer) * (1 + longer);
        for (int x = range.begin; x < range.end; ++x) {
            const glm::vec3 color = tap_value.triple(Value::color, x) - value.triple(Value::color, x);
            const float alpha = tap_value(Value::alpha, x) - value(Value::alpha, x);
            const float variance = tap_value(Value::variance, x);
            const float own_variance = value(Value::variance, x);
            const float noise =
                std::min(own_variance, variance) + larger * std::max(own_variance, variance) + tiny;
            const float own_reach = reach(0, x);
            const float other_reach = tap_reach(0, x);
            const float shorter = std::min(own_reach, other_reach);
            const float both = shorter + longer * std::max(own_reach, other_reach);
            const float distance =
                apart / (both * both + tiny) + (squared(color) + alpha * alpha) / (tolerance * noise);
            const float weight = (shorter > 0 ? tap.weight : 0) * falloff(distance);
            sums.add(x, weight, color, variance);
            sums.alpha[x] += weight * alpha;
        }
    }
    const PlaneRow<float> result = out.row(strip.y, strip.x);
    for (int c = 0; c < 3; ++c) {
        for (int x = 0; x < strip.count; ++x)
            result(Value::color + c, x) = value(Value::color + c, x) + sums.color[c][x];
    }
    for (int x = 0; x < strip.count; ++x) result(Value::alpha, x) = value(Value::alpha, x) + sums.alpha[x];
    for (int x = 0; x < strip.count; ++x) {
        const float own = 1 - sums.weight[x];
        result(Value::variance, x) = own * own * value(Value::variance, x) + sums.variance[x];
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(firefly_strip);
HWY_EXPORT(smoothing_strip);
HWY_EXPORT(exchange_strip);

void firefly_pass(const Planes& guides, const Planes& values, float outlier, float pooling, Planes& out,
                  JobSystem* jobs) {
    const Taps taps = bell_taps(0, 1);
    for_all_strips(values.size(), jobs, [&](Strip strip) {
        HWY_DYNAMIC_DISPATCH(firefly_strip)(guides, values, taps, outlier, pooling, strip, out);
    });
}

void smoothing_pass(const Planes& guides, const Planes& values, const LayerFilter& filter, int pass,
                    Planes& out, JobSystem* jobs) {
    const Taps taps = bell_taps(filter.bell, 1 << pass);
    LayerFilter grown = filter;
    grown.tolerance *= std::pow(filter.growth, static_cast<float>(pass));
    for_all_strips(values.size(), jobs, [&](Strip strip) {
        HWY_DYNAMIC_DISPATCH(smoothing_strip)(guides, values, taps, grown, strip, out);
    });
}

void exchange_pass(const Planes& reaches, const Planes& values, float tolerance, int step, Planes& out,
                   JobSystem* jobs) {
    Taps taps = bell_taps(view_filter.bell, step);
    float total = 1;
    for (const Tap& tap : taps) total += tap.weight;
    for (Tap& tap : taps) tap.weight /= total;
    for_all_strips(values.size(), jobs, [&](Strip strip) {
        HWY_DYNAMIC_DISPATCH(exchange_strip)(reaches, values, taps, tolerance, strip, out);
    });
}

}  // namespace karst
#endif
