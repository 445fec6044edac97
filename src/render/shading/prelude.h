// The headers in this folder compile as C++ and as GLSL. This one hides the differences.
#ifndef KARST_RENDER_SHADING_PRELUDE_H
#define KARST_RENDER_SHADING_PRELUDE_H

#ifdef __cplusplus
#include <cmath>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#define KARST_SHADING_BEGIN namespace karst::shading {
#define KARST_SHADING_END }

namespace karst::shading {

using uint = std::uint32_t;
// NOLINTBEGIN(misc-unused-using-decls)
using glm::clamp, glm::ivec3, glm::max, glm::min, glm::mix, glm::smoothstep, glm::vec2, glm::vec3, glm::vec4;
using std::abs, std::exp, std::floor, std::log, std::sin, std::sqrt;
// NOLINTEND(misc-unused-using-decls)

inline uint reverse_bits(uint x) {
    x = (x >> 1 & 0x55555555u) | (x & 0x55555555u) << 1;
    x = (x >> 2 & 0x33333333u) | (x & 0x33333333u) << 2;
    x = (x >> 4 & 0x0F0F0F0Fu) | (x & 0x0F0F0F0Fu) << 4;
    return x >> 24 | (x >> 8 & 0xFF00u) | (x & 0xFF00u) << 8 | x << 24;
}

}  // namespace karst::shading
#else
#define KARST_SHADING_BEGIN
#define KARST_SHADING_END
#define inline
#define reverse_bits bitfieldReverse
#endif

KARST_SHADING_BEGIN

const float pi = 3.14159265f;

inline float luminance(vec3 color) {
    return dot(color, vec3(0.2126f, 0.7152f, 0.0722f));
}

inline float largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

KARST_SHADING_END
#endif
