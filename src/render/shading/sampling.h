// Directions from pairs of uniform numbers. Densities are per steradian.
#ifndef KARST_RENDER_SHADING_SAMPLING_H
#define KARST_RENDER_SHADING_SAMPLING_H

#include "render/shading/prelude.h"

KARST_SHADING_BEGIN

/// A uniform point on the unit circle. Series on a quarter turn are several times faster than libm's.
inline vec2 on_circle(float u) {
    const float a = (u - 0.5f) * (pi / 2.0f);
    const float q = a * a;
    const float sine = a * (1.0f - q * (1.0f / 6.0f - q * (1.0f / 120.0f - q * (1.0f / 5040.0f))));
    const float cosine = sqrt(1.0f - sine * sine);
    const vec2 twice = vec2(1.0f - 2.0f * sine * sine, 2.0f * sine * cosine);
    return vec2(1.0f - 2.0f * twice.y * twice.y, 2.0f * twice.x * twice.y);
}

inline vec2 in_disc(vec2 u) {
    return sqrt(u.x) * on_circle(u.y);
}

/// Around +Z, with density z / pi. z is above 0.
inline vec3 cosine_direction(vec2 u) {
    return vec3(in_disc(u), sqrt(1.0f - u.x));
}

/// Uniform over the cap of the unit sphere from z = 1 down to z = 1 - depth, whose area is 2 pi depth.
inline vec3 cap_direction(vec2 u, float depth) {
    const float drop = u.x * depth;
    return vec3(sqrt(max(drop * (2.0f - drop), 0.0f)) * on_circle(u.y), 1.0f - drop);
}

/// Veach's power heuristic: the weight of a sample drawn with `density`, which is above 0.
inline float mis_weight(float density, float other_density) {
    const float ratio = other_density / density;
    return 1.0f / (1.0f + ratio * ratio);
}

KARST_SHADING_END
#endif
