// The passes of the denoiser. Each weighs 5x5 taps around every pixel, and writes a second picture.
#pragma once

#include "render/denoise/filter_settings.h"
#include "render/denoise/planes.h"

namespace karst {

/// The channels that tell of the surface in a pixel.
struct GuideChannel {
    static constexpr int normal = 0, position = 3;
    static constexpr int thinness = 6;  ///< 1 over the thickness of the slab around its plane.
    static constexpr int trust = 7;     ///< Its weight as a tap: zero where it holds none of the layer.
    static constexpr int count = 8;
};

/// The channels of what is filtered. Only `exchange_pass` has alpha.
struct ValueChannel {
    static constexpr int color = 0;
    static constexpr int variance = 3;  ///< Summed over the channels.
    static constexpr int alpha = 4;
};

/// Larger variances are cut to this, so that their sums stay finite. So is one that overflowed into NaN.
[[nodiscard]] inline float bounded_variance(float variance) {
    constexpr float largest = 1e30f;
    return variance < largest ? variance : largest;
}

/// Draws pixels that are far above their neighbours towards those, as far as their own noise can explain
/// that. It also mixes each variance with `pooling` times the neighbours', since a few runs give only a rough
/// one.
void firefly_pass(const Planes& guides, const Planes& values, float outlier, float pooling, Planes& out,
                  JobSystem* jobs);

/// Averages each pixel with the taps that show a like surface, and that differ by no more than their noise.
/// Passes count from 0.
void smoothing_pass(const Planes& guides, const Planes& values, const LayerFilter& filter, int pass,
                    Planes& out, JobSystem* jobs);

/// Lets pixels that are `step` apart trade colour, if they differ by no more than their noise and are within
/// reach. What one gains the other loses. `reaches` has one channel, which is zero to leave a pixel out.
void exchange_pass(const Planes& reaches, const Planes& values, float tolerance, int step, Planes& out,
                   JobSystem* jobs);

}  // namespace karst
