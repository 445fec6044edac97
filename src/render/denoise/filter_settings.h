// The constants of Karst's own denoiser. They come from a search for the least error on a screen, over other
// scenes than those of the `denoise/*` benchmarks, at 4, 16 and 64 samples.
#pragma once

namespace karst {

/// How one layer of light is filtered.
struct LayerFilter {
    int passes;           ///< The taps of each are twice as far apart as those of the last.
    float lone_variance;  ///< Assumed of a single sample, as a share of its square.
    float outlier;        ///< A firefly is this many of its neighbours' deviations above their mean.
    float pooling;       ///< How much a pixel's variance is taken from its neighbours, against 1 for its own.
    float tolerance;     ///< The squared difference that is still noise, in variances.
    float growth;        ///< A factor of the tolerance from pass to pass.
    float tap_variance;  ///< How much a tap's variance counts, against 1 for the centre's.
    float normal, plane;  ///< How strictly a tap must face the same way, and lie in the same plane.
    float leniency;       ///< How much noise loosens those two.
    float bell;           ///< A tap's weight is exp(-bell * its squared distance in steps).
};

constexpr LayerFilter sun_filter{.passes = 3,
                                 .lone_variance = 0.07f,
                                 .outlier = 4.0f,
                                 .pooling = 1.0f,
                                 .tolerance = 2.0f,
                                 .growth = 1.0f,
                                 .tap_variance = 1.0f,
                                 .normal = 20.0f,
                                 .plane = 1.0f,
                                 .leniency = 2.0f,
                                 .bell = 0.4f};
constexpr LayerFilter rest_filter{.passes = 5,
                                  .lone_variance = 1.0f,
                                  .outlier = 4.0f,
                                  .pooling = 2.0f,
                                  .tolerance = 4.0f,
                                  .growth = 1.0f,
                                  .tap_variance = 1.0f,
                                  .normal = 12.0f,
                                  .plane = 1.0f,
                                  .leniency = 10.0f,
                                  .bell = 0.3f};

/// How much blur loosens the guides, for each pixel of its radius.
constexpr float blur_slack = 0.3f;
/// A channel that the albedo nearly lacks leans to the other channels' light, by this many samples' worth.
constexpr float grey_samples = 0.3f;
constexpr float survey_normal = 4.0f;

/// How the noise in what is seen is filtered.
struct ViewFilter {
    float tolerance, growth, bell;   ///< As in `LayerFilter`.
    float blur_reach;                ///< In radii of the lens's blur.
    float glass_reach, sharp_reach;  ///< In pixels, behind glass and in plain focus.
    float wider_reach;  ///< How much the longer of two pixels' reaches counts, against 1 for the shorter.
    float sharp_variance;
};

constexpr ViewFilter view_filter{.tolerance = 3.0f,
                                 .growth = 1.0f,
                                 .bell = 0.3f,
                                 .blur_reach = 0.7f,
                                 .glass_reach = 2.0f,
                                 .sharp_reach = 0.6f,
                                 .wider_reach = 0.3f,
                                 .sharp_variance = 2.0f};

/// Lost light is put back where it was lost if it is at most this share of the light there...
constexpr float unseen_gain = 0.05f;
/// ...or as far as it is more than this many deviations of its own noise.
constexpr float chance_deviations = 1.5f;

}  // namespace karst
