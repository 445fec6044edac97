// Races two renderers to the same error. A renderer's error is told by two pictures that differ only in their
// seeds.
#pragma once

#include <array>
#include <functional>

#include "karst/core/image.h"
#include "measure.h"

namespace karst::bench {

struct PicturePair {
    std::array<Image, 2> pictures;  ///< Of radiance, unbiased.
    Timing time;                    ///< For one.
    float exposure = 0;

    /// The RMS error of one picture as a screen shows it, against the renderer's own limit.
    [[nodiscard]] double error() const;
    [[nodiscard]] double brightness() const;
};

/// Times `render(seed)` for two seeds.
[[nodiscard]] PicturePair render_pair(const std::function<Image(std::uint32_t)>& render, float exposure);

/// Throws unless their means are within 1%, and they differ by less than `most_apart` times their noise. With
/// the same light they differ by their noise and nothing more. It prints both figures.
void require_same_light(const PicturePair& ours, const PicturePair& theirs, double most_apart);

struct EqualError {
    Timing time;
    PicturePair better;  ///< The quickest that was rendered with no more than that error.
};

/// The time that `render(samples)` takes to reach an error. It halves or doubles `samples` until it has been
/// on both sides, and interpolates. Throws if the error is not reached with eight times as many.
[[nodiscard]] EqualError time_to_error(double error, int samples,
                                       const std::function<PicturePair(int)>& render);

}  // namespace karst::bench
