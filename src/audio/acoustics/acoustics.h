// Measures by ray casting how a place sounds: the reverb of the room around the listener, and how much the
// voxels muffle each source.
#pragma once

#include <vector>

#include "audio/acoustics/sound_rays.h"

namespace karst::audio {

inline constexpr float speed_of_sound = 343;  // Metres a second.

/// The space around a point, as reverb needs it.
struct Room {
    float decay_seconds = 0.1f;
    float free_path = 1;  ///< The mean metres between reflections.
    float echo = 0;       ///< The share of energy that is left after two reflections.
    float openness = 1;
};

/// Rays from one point in all directions, and the first obstacle on each.
struct RayProbe {
    glm::dvec3 position;
    std::vector<Ray> rays;
    std::vector<Obstacle> obstacles;
};

[[nodiscard]] RayProbe cast_probe(SoundRays& world, glm::dvec3 position, int ray_count, double metres);

/// Bounces the probe's rays. The same place always gives the same answer, so a still listener hears no
/// flutter.
[[nodiscard]] Room measure_room(SoundRays& world, const RayProbe& probe);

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
