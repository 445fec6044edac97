// The daylight sky: gradients between colours that follow the sun. They were chosen by eye.
#ifndef KARST_RENDER_SHADING_DAYLIGHT_H
#define KARST_RENDER_SHADING_DAYLIGHT_H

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

KARST_SHADING_END
#endif
