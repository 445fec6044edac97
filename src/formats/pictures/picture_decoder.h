// Decodes PNG, JPEG, WebP, BMP and TGA pictures from bytes. All of it throws on bad input.
#pragma once

#include <span>

#include "formats/images/encoders.h"
#include "karst/formats/voxel_file.h"

namespace karst {

/// A number from 0 to 65,535 for each pixel, the top row first.
struct GreyPicture {
    int width = 0, height = 0;
    std::vector<std::uint16_t> levels;
};

[[nodiscard]] bool is_png(std::span<const std::uint8_t> bytes);
[[nodiscard]] bool is_jpeg(std::span<const std::uint8_t> bytes);

/// A picture in any of those formats, with no side longer than `max_side` and within `limits::pixels`. Here
/// and below, `options` are asked for the memory.
[[nodiscard]] BytePicture decode_picture(std::span<const std::uint8_t> bytes, const ReadOptions& options = {},
                                         int max_side = 1 << 20);

/// The mean of red, green and blue as they are stored, with all 16 bits if the PNG has them.
[[nodiscard]] GreyPicture decode_grey_png(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst
