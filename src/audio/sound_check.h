// Validates a `Sound`, whether it comes from a file or from the host.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "karst/audio/sound.h"

namespace karst::audio {

inline constexpr std::size_t max_samples = std::size_t{1} << 27;

/// Fails with `code` unless the sound can be played, or with `too_large` if it is too long.
[[nodiscard]] inline Result<> check_sound(const Sound& sound, ErrorCode code = ErrorCode::invalid_argument) {
    if (sound.rate < 1000 || sound.rate > 768000)
        return fail(code, "the sound's rate is {}, not from 1000 to 768000", sound.rate);
    if (sound.channels < 1 || sound.channels > 255)
        return fail(code, "the sound has {} channels, not from 1 to 255", sound.channels);
    if (sound.samples.empty()) return fail(code, "the sound has no samples");
    if (sound.samples.size() > max_samples)
        return fail(ErrorCode::too_large, "the sound has more than 2^27 samples");
    if (sound.samples.size() % sound.channels != 0)
        return fail(code, "the sound's last frame lacks a channel");
    // One such sample would stay in the reverb and the limiter, and spoil all that follows.
    if (!std::ranges::all_of(sound.samples, [](float sample) { return std::abs(sample) <= 1000; }))
        return fail(code, "the sound has a sample that is NaN or over 1000 times full scale");
    return {};
}

}  // namespace karst::audio
