#include "karst/core/color.h"

#include <charconv>
#include <cmath>

#include "core/fail.h"

namespace karst {
namespace {

// The transfer function of IEC 61966-2-1.
float decode(std::uint8_t byte) {
    const float v = static_cast<float>(byte) / 255;
    return v <= 0.04045f ? v / 12.92f : std::pow((v + 0.055f) / 1.055f, 2.4f);
}

std::uint8_t encode(float linear) {
    if (!(linear > 0)) return 0;
    if (linear >= 1) return 255;
    const float v = linear <= 0.0031308f ? linear * 12.92f : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
    return static_cast<std::uint8_t>(std::lround(v * 255));
}

}  // namespace

glm::vec3 to_linear(Srgb8 color) {
    return {decode(color.r), decode(color.g), decode(color.b)};
}

Srgb8 to_srgb8(glm::vec3 linear) {
    return {encode(linear.r), encode(linear.g), encode(linear.b)};
}

Result<Srgb8> parse_srgb8(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
    const char* const begin = digits.data();
    const char* const end = begin + digits.size();
    std::uint32_t rgb = 0;
    if (digits.size() != 6 || std::from_chars(begin, end, rgb, 16).ptr != end) {
        return fail("'{}' is not a colour of the form #rrggbb", text);
    }
    return Srgb8{static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
                 static_cast<std::uint8_t>(rgb)};
}

}  // namespace karst
