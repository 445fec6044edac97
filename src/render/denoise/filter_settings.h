// The constants of Karst's own denoiser. They come from a search for the least error on a screen, over a
// dozen scenes at 4, 16 and 64 samples.
#pragma once

namespace karst {

/// How one layer of light is filtered.
struct LayerFilter {
    int passes;           ///< The taps of each are twice as far apart as those of the last.
    float lone_variance;  ///< Assumed of a single sample, as a share of its square.
    float outlier;        ///< A firefly is this many of its neighbours' deviations above their mean.
    float last_outlier;   ///< The same after smoothing, for what is left on edges.
    float pooling;       ///< How much a pixel's variance is taken from its neighbours, against 1 for its own.
    float tolerance;     ///< The squared difference that is still noise, in variances.
    float growth;        ///< A factor of the tolerance from pass to pass.
    float tap_variance;  ///< How much a tap's variance counts, against 1 for the centre's.
    float noisiest_tap;  ///< The most that it then counts, as a multiple of the centre's.
    float normal, plane;  ///< How strictly a tap must face the same way, and lie in the same plane.
    float leniency;       ///< How much noise loosens those two.
    float bell;           ///< A tap's weight is exp(-bell * its squared distance in steps).
};

constexpr LayerFilter sun_filter{.passes = 3,
                                 .lone_variance = 0.07f,
                                 .outlier = 2.9f,
                                 .last_outlier = 2.5f,
                                 .pooling = 1.0f,
                                 .tolerance = 4.5f,
                                 .growth = 0.3f,
                                 .tap_variance = 1.8f,
                                 .noisiest_tap = 100.0f,
                                 .normal = 36.0f,
                                 .plane = 6.0f,
                                 .leniency = 3.6f,
                                 .bell = 0.95f};
constexpr LayerFilter rest_filter{.passes = 5,
                                  .lone_variance = 1.0f,
                                  .outlier = 1.2f,
                                  .last_outlier = 2.5f,
                                  .pooling = 3.0f,
                                  .tolerance = 6.0f,
                                  .growth = 1.1f,
                                  .tap_variance = 1.8f,
                                  .noisiest_tap = 4.0f,
                                  .normal = 6.1f,
                                  .plane = 0.6f,
                                  .leniency = 72.0f,
                                  .bell = 0.8f};

/// How much blur loosens the guides, for each pixel of its radius.
constexpr float blur_slack = 0.16f;
/// A channel that the albedo nearly lacks leans to the other channels' light, by this many samples' worth.
constexpr float grey_samples = 0.09f;

/// How the noise in what is seen is filtered.
struct ViewFilter {
    float tolerance, growth, bell;  ///< As in `LayerFilter`.
    float blur_reach;               ///< In radii of the lens's blur.
    float glass_reach;              ///< In pixels.
    float glass_variance;           ///< The share of the variance behind glass that is not due to true edges.
    float longer_reach;             ///< How much the longer of two reaches counts, against 1 for the shorter.
    float larger_variance;  ///< The same for two variances. Less keeps a lamp from leaking into the dark.
};

constexpr ViewFilter view_filter{.tolerance = 53.0f,
                                 .growth = 0.22f,
                                 .bell = 0.8f,
                                 .blur_reach = 0.43f,
                                 .glass_reach = 2.1f,
                                 .glass_variance = 0.05f,
                                 .longer_reach = 0.3f,
                                 .larger_variance = 0.55f};

/// Lost light is put back where it was lost if it is at most this share of the light there...
constexpr float unseen_gain = 0.15f;
/// ...or as far as it is more than this many deviations of its own noise.
constexpr float chance_deviations = 2.9f;

}  // namespace karst
