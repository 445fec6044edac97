// Encodes pictures in memory as PNG, GIF, OpenEXR or PFM.
#pragma once

#include <glm/ext/vector_uint4_sized.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "formats/images/render_mark.h"
#include "karst/core/image.h"
#include "karst/formats/image_file.h"

namespace karst {

class FileSet;

/// sRGB with straight alpha, the top row first.
struct BytePicture {
    int width = 0, height = 0;
    std::vector<glm::u8vec4> pixels;
};

[[nodiscard]] BytePicture to_bytes(const Image& image);

/// The bytes of an `ImageFormat::png` file. Empty on failure.
[[nodiscard]] FileBytes encode_png(const BytePicture& picture);
[[nodiscard]] FileBytes encode_png(const Image& image);

/// A GIF that loops, from one or more frames of one size. Empty on failure. All share one palette, so that
/// nothing flickers, and colours stay exact if they fit in it. An alpha under a half is clear.
[[nodiscard]] std::vector<std::uint8_t> encode_gif(std::span<const BytePicture> frames, double fps,
                                                   bool dither, Mark mark);

/// The bytes of a picture in the format that `path` names. An error starts with that name.
[[nodiscard]] Result<FileBytes> encode_image(const std::filesystem::path& path, const Image& image,
                                             Mark mark);

/// Commits a set that holds the still picture `path`, under the rule. If that replaces a sheet, the sheet's
/// other files go.
[[nodiscard]] Result<> commit_picture(FileSet& files, const std::filesystem::path& path,
                                      const OutputRule& rule);

}  // namespace karst
