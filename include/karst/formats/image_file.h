// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <filesystem>

#include "karst/core/image.h"
#include "karst/core/result.h"
#include "karst/formats/output_rule.h"

namespace karst {

enum class ImageFormat : std::uint8_t {
    png,  ///< 8-bit sRGB, clamped. Has alpha if any pixel needs it.
    exr,  ///< 32-bit floats. Has premultiplied alpha if any pixel needs it.
    pfm,  ///< 32-bit floats, with no alpha.
};

/// By the extension, in either case. Fails on any other.
[[nodiscard]] Result<ImageFormat> image_format_of(const std::filesystem::path& path);

/// Writes in the format that the extension names. The file appears whole or not at all, and
/// replaces any but a read-only one. An error starts with the file's name.
[[nodiscard]] Result<> write_image(const std::filesystem::path& path, const Image& image);
/// The same, but it replaces only what the rule allows, and marks the picture as a render.
[[nodiscard]] Result<> write_image(const std::filesystem::path& path, const Image& image,
                                   const OutputRule& rule);

/// The pixels that a `.png` file of the picture has: rows of sRGB bytes with straight alpha, top row first.
[[nodiscard]] std::vector<std::uint8_t> to_rgba8(const Image& image);
/// That file itself, in memory. Fails unless the picture has from 1 to 2^26 pixels.
[[nodiscard]] Result<std::vector<std::uint8_t>> png_bytes(const Image& image);

/// Fails if `path` could not be written now. Call it before long work.
[[nodiscard]] Result<> check_image_path(const std::filesystem::path& path);

/// Reads a `.png` picture of any colour type, as 8-bit sRGB, which takes 4 bytes a pixel. It may be up to
/// 4096 pixels on a side. An error starts with the file's name.
[[nodiscard]] Result<Image> read_png(const std::filesystem::path& path);

/// Reads a Radiance `.hdr` picture. An error starts with the file's name.
[[nodiscard]] Result<Image> read_hdr(const std::filesystem::path& path);

}  // namespace karst
