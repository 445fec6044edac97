// Ripples on water. They tilt the normal of a level face, and leave the face where it is.
#ifndef KARST_RENDER_SHADING_RIPPLES_H
#define KARST_RENDER_SHADING_RIPPLES_H

#include "render/shading/pattern.h"
#include "render/shading/table.h"

KARST_SHADING_BEGIN

/// The slope along x and z at a point, which is `within` a voxel. Two sheets of waves cross, and gusts
/// roughen them in patches. They move as `phase` goes from 0 to 1, and are then back where they began.
inline vec2 ripple_slope(TableRef noise, ivec3 voxel, vec3 within, int ripple_length, float phase) {
    const int period = 64 * ripple_length;
    const vec2 p =
        vec2(float(wrapped(voxel.x, period)) + within.x, float(wrapped(voxel.z, period)) + within.z) /
        float(period);
    const vec4 first = look_up(noise, vec2(3.0f * p.x + phase, 5.0f * p.y + phase));
    const vec4 second = look_up(noise, vec2(3.0f * p.x + 2.0f * p.y - phase, 3.0f * p.y - 2.0f * p.x));
    const float gust = 0.35f + look_up(noise, p).x;
    return 0.07f * gust * vec2(0.6f * first.z + second.z, first.w + second.w);
}

/// A normal that is tilted by a slope, if its face is level. `view` points back along the ray. At a glancing
/// view the tilt is limited, so that a reflection stays above the face.
inline vec3 rippled_normal(vec3 normal, vec3 view, vec2 slope) {
    if (abs(normal.y) < 0.9f) return normal;
    const float most = 0.4f * max(dot(normal, view), 1e-6f);
    const float scale = most / sqrt(most * most + dot(slope, slope));
    return normalize(normal - vec3(slope.x, 0.0f, slope.y) * (scale * normal.y));
}

/// A direction that left a rippled face, mirrored if need be to the side that it was meant for.
inline vec3 on_side(vec3 direction, vec3 normal, bool crosses) {
    const float out_of = dot(direction, normal);
    return (out_of < 0.0f) == crosses ? direction : direction - 2.0f * out_of * normal;
}

KARST_SHADING_END
#endif
