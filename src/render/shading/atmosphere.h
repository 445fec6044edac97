// The daylight sky, and `karst::Fog` along a stretch of a ray. The sky is no physical model: it has gradients
// between colours that follow the sun, which were chosen by eye.
#ifndef KARST_RENDER_SHADING_ATMOSPHERE_H
#define KARST_RENDER_SHADING_ATMOSPHERE_H

#include "render/shading/prelude.h"

KARST_SHADING_BEGIN

struct Daylight {
    vec3 sun;  ///< A unit direction.
    vec3 zenith, horizon, land, glow;
};

inline Daylight make_daylight(vec3 sun, float strength) {
    const float day = smoothstep(-0.05f, 0.45f, sun.y);
    const float twilight = smoothstep(-0.25f, 0.05f, sun.y);
    const vec3 night = vec3(0.004f, 0.006f, 0.014f);
    Daylight sky;
    sky.sun = sun;
    sky.zenith =
        strength * mix(night, mix(vec3(0.07f, 0.10f, 0.22f), vec3(0.30f, 0.42f, 0.68f), day), twilight);
    sky.horizon = strength *
                  mix(2.0f * night, mix(vec3(0.34f, 0.25f, 0.24f), vec3(0.72f, 0.79f, 0.90f), day), twilight);
    sky.land = strength *
               mix(0.5f * night, mix(vec3(0.06f, 0.055f, 0.07f), vec3(0.33f, 0.34f, 0.36f), day), twilight);
    sky.glow = strength * twilight * mix(vec3(1.3f, 0.5f, 0.12f), vec3(0.45f, 0.38f, 0.25f), day);
    return sky;
}

/// Leaves out the sun's disc.
inline vec3 daylight_radiance(Daylight sky, vec3 direction) {
    const float low = 1.0f - abs(direction.y);
    const float haze = low * low * low;
    const float towards = 0.5f + 0.5f * dot(direction, sky.sun);
    const float near = towards * towards * towards * towards;
    const bool above = direction.y > 0.0f;
    const float glowing = near * near * (above ? 0.4f + 0.6f * haze : haze * haze);
    return mix(above ? sky.zenith : sky.land, sky.horizon, haze) + sky.glow * glowing;
}

/// How far a ray to the sky goes through fog that thins with height.
const float fog_to_sky = 1e6f;

/// The mean of exp(-max(u, 0)) for u from `first` to `last`.
inline float mean_thinning(float first, float last) {
    if (abs(last - first) < 0.01f) return exp(-max(0.5f * (first + last), 0.0f));
    const float below = min(last, 0.0f) - min(first, 0.0f);
    return (below + exp(-max(first, 0.0f)) - exp(-max(last, 0.0f))) / (last - first);
}

/// The optical depth between two distances along a ray, which starts `above` the fog's height.
inline float fog_depth(float fog_distance, float falloff, float above, float rise, float near, float far) {
    const float thinning =
        falloff > 0.0f ? mean_thinning((above + rise * near) / falloff, (above + rise * far) / falloff)
                       : 1.0f;
    return max(far - near, 0.0f) * thinning / fog_distance;
}

/// The share of a stretch at which to look up for the sky. It follows the light that the fog sends back.
inline float fog_probe(float depth, float u) {
    return depth < 0.01f ? u : -log(1.0f - u * (1.0f - exp(-depth))) / depth;
}

/// Where the sky has the colour of the fog that is seen in a direction.
inline vec3 fog_lookup(vec3 direction) {
    return normalize(vec3(direction.x, max(direction.y, 0.06f), direction.z));
}

KARST_SHADING_END
#endif
