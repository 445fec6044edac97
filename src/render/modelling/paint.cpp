// Encodes colours through a table. Over the square root the curve of sRGB is nearly straight, so a small one
// is enough.
#include "render/modelling/paint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "karst/core/color.h"
#include "render/modelling/lane_math.h"

namespace karst::modelling {
namespace {

glm::vec3 encode_color(glm::vec3 linear) {
    constexpr int last = 1023;
    static const auto table = [] {
        std::array<std::uint8_t, last + 1> made{};
        for (int i = 0; i <= last; ++i)
            made[i] = to_srgb8(glm::vec3(static_cast<float>(i * i) / (last * last))).r;
        return made;
    }();
    const auto encode = [](float value) {
        return table[(static_cast<int>(std::sqrt(unit_clamp(value)) * (2 * last)) + 1) / 2];
    };
    return {encode(linear.r), encode(linear.g), encode(linear.b)};
}

}  // namespace

Paint Paint::of(glm::vec3 linear, glm::vec4 tint) {
    const glm::vec3 lit = encode_color(glm::mix(linear, glm::vec3(tint), unit_clamp(tint.a)));
    // What is nearly black has no darker shades to tell apart, so it gets lighter ones of its hue.
    const float brightest = std::max({lit.r, lit.g, lit.b});
    const glm::vec3 unlit = brightest < 32 ? lit + 48.0f * (lit + 4.0f) / (brightest + 4) : glm::vec3(0);
    return {word_of(lit.r, lit.g, lit.b, 0), word_of(unlit.r, unlit.g, unlit.b, 0)};
}

}  // namespace karst::modelling
