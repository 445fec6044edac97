// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "karst/core/result.h"

namespace karst {

/// A recording, as a plain value.
struct Sound {
    /// Frame after frame, with a sample for each channel. Full scale is 1. There may be up to 2^27.
    std::vector<float> samples{};
    int rate = 48000;  ///< Frames a second, from 1,000 to 768,000.
    int channels = 1;  ///< From 1 to 255. Of two, the left comes first.

    [[nodiscard]] std::size_t frames() const { return channels > 0 ? samples.size() / channels : 0; }
    [[nodiscard]] double seconds() const { return static_cast<double>(frames()) / rate; }
};

/// Reads WAV, or Ogg with Vorbis or Opus, by its content. Fails if it is empty or damaged, or is a WAV
/// file that is cut short. Of an Ogg file that is cut short, it may give the part that is left.
[[nodiscard]] Result<Sound> read_sound_file(const std::filesystem::path& path);

/// Writes 32-bit floats. The file appears whole or not at all.
[[nodiscard]] Result<> write_wav_file(const std::filesystem::path& path, const Sound& sound);

}  // namespace karst
