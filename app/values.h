// Reads the values of options. Each function throws `UsageError`, saying what it expected.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string_view>
#include <vector>

#include "karst/core/box.h"
#include "karst/render/image_size.h"

namespace karst::app {

[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

[[nodiscard]] double parse_number(std::string_view text, double low, double high);
[[nodiscard]] std::int64_t parse_integer(std::string_view text, std::int64_t low, std::int64_t high);

/// Finite numbers between commas; `form`, such as "x,y,z", gives their count.
[[nodiscard]] std::vector<double> parse_list(std::string_view text, std::string_view form);
[[nodiscard]] glm::dvec3 parse_point(std::string_view text);
[[nodiscard]] Box parse_region(std::string_view text);
[[nodiscard]] ImageSize parse_size(std::string_view text);

/// sRGB as "#rrggbb" or "rrggbb", or linear as "r,g,b".
[[nodiscard]] glm::vec3 parse_color(std::string_view text);
/// A colour, or one number for all three channels. Six digits are a number.
[[nodiscard]] glm::vec3 parse_light(std::string_view text);

/// The index of `text` among choices such as "auto|cpu|gpu".
[[nodiscard]] int parse_choice(std::string_view text, std::string_view choices);

}  // namespace karst::app
