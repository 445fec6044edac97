// Plain values, for any thread.
#pragma once

#include <cstdint>

#include "karst/core/result.h"

namespace karst {

/// How unbounded light is fitted into what a screen can show.
enum class ToneCurve : std::uint8_t {
    filmic,    ///< Keeps a palette's middle tones as they are, and rolls bright ones off towards white.
    aces,      ///< The film industry's look: deeper shadows and stronger colours.
    reinhard,  ///< Soft, and keeps the hue of even the brightest light.
    linear,    ///< Changes nothing, and clips at white.
};

/// What turns exposed light into a picture, in this order. It is the same in every lit renderer.
struct Finish {
    float bloom = 0.03f;  ///< From 0 to 1: the share of light that spreads as glare.
    float vignette = 0;   ///< From 0 to 1: the share of light that the picture's corners lose.
    float contrast = 1;   ///< From 0.25 to 4: a power of the light, which leaves middle grey as it is.
    ToneCurve curve = ToneCurve::filmic;

    /// Fails on a value that is out of range or not a number.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Finish&, const Finish&) = default;
};

}  // namespace karst
