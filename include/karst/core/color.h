// Karst computes in linear RGB. Files and people use 8-bit sRGB.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string_view>

#include "karst/core/result.h"

namespace karst {

/// As "#rrggbb" gives it.
struct Srgb8 {
    std::uint8_t r = 0, g = 0, b = 0;
    friend constexpr bool operator==(Srgb8, Srgb8) = default;
};

/// Each channel is from 0 to 1.
[[nodiscard]] glm::vec3 to_linear(Srgb8 color);

/// Clamps to [0, 1]. `to_srgb8(to_linear(c)) == c` for every c.
[[nodiscard]] Srgb8 to_srgb8(glm::vec3 linear);

/// Reads "#rrggbb" or "rrggbb", in either case.
[[nodiscard]] Result<Srgb8> parse_srgb8(std::string_view text);

}  // namespace karst
