#pragma once

#include <cstdint>
#include <glm/ext/vector_uint4_sized.hpp>
#include <vector>

#include "formats/images/render_mark.h"
#include "karst/core/image.h"

namespace karst {

/// sRGB with straight alpha, the top row first.
struct BytePicture {
    int width = 0, height = 0;
    std::vector<glm::u8vec4> pixels;
};

[[nodiscard]] BytePicture to_bytes(const Image& image);

/// The bytes of an `ImageFormat::png` file. Empty on failure.
[[nodiscard]] FileBytes encode_png(const BytePicture& picture);
[[nodiscard]] FileBytes encode_png(const Image& image);

}  // namespace karst
