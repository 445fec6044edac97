// The two forms of an `Image`'s pixel.
#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec4.hpp>
#include <optional>

namespace karst {

/// From 8-bit sRGB with straight alpha to linear floats with premultiplied alpha.
[[nodiscard]] glm::vec4 pixel_from_srgb8(glm::u8vec4 bytes);

/// The bytes from which `pixel_from_srgb8` gives this pixel bit for bit, if there are any.
[[nodiscard]] std::optional<glm::u8vec4> exact_srgb8(glm::vec4 pixel);

}  // namespace karst
