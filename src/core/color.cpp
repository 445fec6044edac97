// Converts colours and pixels between 8-bit sRGB and linear floats. Pixels go through lookup tables, since
// whole pictures are converted.
#include "karst/core/color.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/fail.h"
#include "core/srgb8_pixel.h"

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

namespace {

/// Half of one such step is less than half the gap between the linear values of any two bytes. So rounding a
/// byte's value to a step never leads to another byte.
constexpr int linear_steps = 8191;

struct Srgb8Tables {
    Srgb8Tables() {
        for (int byte = 0; byte < 256; ++byte) linear[byte] = to_linear({static_cast<std::uint8_t>(byte)}).r;
        for (int step = 0; step <= linear_steps; ++step)
            bytes[step] = to_srgb8({static_cast<float>(step) / linear_steps, 0, 0}).r;
    }

    std::array<float, 256> linear{};
    std::array<std::uint8_t, linear_steps + 1> bytes{};
};

const Srgb8Tables& srgb8_tables() {
    static const Srgb8Tables tables;
    return tables;
}

/// The nearest whole number from 0 to `last`. NaN gives 0.
int nearest_step(float value, int last) {
    const auto top = static_cast<float>(last);
    return value > 0 ? (static_cast<int>(2 * (value < 1 ? value * top : top)) + 1) / 2 : 0;
}

}  // namespace

glm::vec4 pixel_from_srgb8(glm::u8vec4 bytes) {
    const auto& linear = srgb8_tables().linear;
    return glm::vec4(linear[bytes.r], linear[bytes.g], linear[bytes.b], 1) *
           (static_cast<float>(bytes.a) / 255);
}

std::optional<glm::u8vec4> exact_srgb8(glm::vec4 pixel) {
    const auto& table = srgb8_tables().bytes;
    const glm::vec4 straight = pixel.a > 0 ? pixel / pixel.a : glm::vec4(0);
    const auto byte = [&](float linear) { return table[nearest_step(linear, linear_steps)]; };
    const glm::u8vec4 bytes(byte(straight.r), byte(straight.g), byte(straight.b), nearest_step(pixel.a, 255));
    using Bits = std::array<std::uint32_t, 4>;
    if (std::bit_cast<Bits>(pixel_from_srgb8(bytes)) != std::bit_cast<Bits>(pixel)) return std::nullopt;
    return bytes;
}

}  // namespace karst
