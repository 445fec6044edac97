// How the real-time light follows a changing world. The tests use these too.
#pragma once

#include <span>

#include "light_lab.h"

namespace karst::bench {

enum class Enclosure : std::uint8_t {
    room,    ///< With walls one voxel thick.
    cavern,  ///< 200 voxels wide, under a crust two voxels thick.
};

/// The brightest pixel ever seen from inside, as a share of the sunlit ground outside. The world streams in,
/// slowly and in fog, and then the sun takes each of the heights, in degrees.
[[nodiscard]] double worst_leak(Renderer& renderer, Enclosure enclosure, std::span<const double> sun_heights);

/// The share of the change in mean luminance that has arrived, 24 frames after a roof is taken off or put on.
[[nodiscard]] double roof_response(Renderer& renderer, bool opens);

/// How far the pixels that a passing model uncovered four frames ago are from their settled value, as a share
/// of it: the 95th percentile.
[[nodiscard]] double uncovered_error(Renderer& renderer);

}  // namespace karst::bench
