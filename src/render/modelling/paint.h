// The modelling view works in 8-bit sRGB, so that shades are evenly spaced to the eye and a pixel needs no
// conversion.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace karst::modelling {

/// A colour in full light and in none, with red in the lowest byte.
struct Paint {
    std::int32_t lit = 0, unlit = 0;

    /// `tint` is as `Ghost::tint`. Without one, `lit` is exact for a colour that came from 8-bit sRGB.
    [[nodiscard]] static Paint of(glm::vec3 linear, glm::vec4 tint);
};

}  // namespace karst::modelling
