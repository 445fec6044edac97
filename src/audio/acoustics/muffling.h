#pragma once

#include "audio/acoustics/room.h"

namespace karst::audio {

/// Factors of amplitude, each above 0 and at most 1.
struct Muffling {
    float direct = 1;
    float reverb = 1;
    float treble = 1;  ///< At 5 kHz, on top of either.
};

/// What the voxels do to sound from `source`. It takes the better of two ways: straight through them, or
/// round them with one turn.
[[nodiscard]] Muffling measure_muffling(SoundRays& world, const RayProbe& listener, glm::dvec3 source);

}  // namespace karst::audio
