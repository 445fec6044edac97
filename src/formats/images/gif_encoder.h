#pragma once

#include <span>

#include "formats/images/png_encoder.h"

namespace karst {

/// A GIF that loops, from one or more frames of one size. Empty on failure. All share one palette, so that
/// nothing flickers, and colours stay exact if they fit in it. An alpha under a half is clear.
[[nodiscard]] std::vector<std::uint8_t> encode_gif(std::span<const BytePicture> frames, double fps,
                                                   bool dither, Mark mark);

}  // namespace karst
