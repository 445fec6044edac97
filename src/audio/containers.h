// The containers are checked here, because libsndfile reads what is left of a file that was cut short,
// skips damaged pages, and leaks memory on damaged Vorbis headers.
#pragma once

#include <cstdint>
#include <span>
#include "audio/sound_check.h"

namespace karst::audio {

inline constexpr std::size_t max_file_bytes = 8 * max_samples;

/// Fails unless the bytes are a whole WAV or Ogg file.
[[nodiscard]] Result<> check_container(std::span<const std::uint8_t> bytes);

}  // namespace karst::audio
