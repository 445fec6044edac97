// The mean colour of a picture. Each pixel counts by its alpha, so a picture that is all clear has none.
#pragma once

#include <cstdint>
#include <optional>

#include "karst/core/image.h"

namespace karst {

/// Over all pixels.
[[nodiscard]] inline std::optional<glm::vec3> mean_color(const Image& picture) {
    glm::dvec4 sum(0);
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) sum += picture.at(x, y);
    }
    return sum.a > 0 ? std::optional(glm::vec3(sum / sum.a)) : std::nullopt;
}

/// Over an even grid of 16x16 pixels, so that its time does not depend on the picture's size.
[[nodiscard]] inline std::optional<glm::vec3> sampled_mean_color(const Image& picture) {
    constexpr int samples = 16;
    glm::vec4 sum(0);
    for (std::int64_t y = 0; y < samples && !picture.empty(); ++y) {
        for (std::int64_t x = 0; x < samples; ++x)
            sum += picture.at(static_cast<int>(x * picture.width() / samples),
                              static_cast<int>(y * picture.height() / samples));
    }
    return sum.a > 0 ? std::optional(glm::vec3(sum) / sum.a) : std::nullopt;
}

}  // namespace karst
