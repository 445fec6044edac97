// `karst::Finish` for one pixel, which the CPU and the GPU share.
#ifndef KARST_RENDER_SHADING_TONE_H
#define KARST_RENDER_SHADING_TONE_H

#include "render/shading/prelude.h"

KARST_SHADING_BEGIN

/// A filmic curve: a short toe, a straight middle that keeps a palette's colours, and a long shoulder.
/// The very brightest colours bleed towards white, as on film.
inline vec3 filmic(vec3 radiance) {
    const float toe = 0.012f;
    const float shoulder = 0.5f;
    const vec3 bled = radiance + 0.01f * max(largest(radiance) - 1.5f, 0.0f);
    const vec3 straight = bled * (bled / (bled + toe));
    const vec3 excess = max(straight - shoulder, 0.0f) / (1.0f - shoulder);
    return min(straight, shoulder) + (1.0f - shoulder) * (1.0f - exp(-excess));
}

// The values of `ToneCurve`.
const int filmic_curve = 0, aces_curve = 1, reinhard_curve = 2;

/// The glare is a pyramid of ever smaller pictures. Each level passes on this share of its light to the next.
const float glare_spread = 0.65f;
const int glare_levels = 6;

/// How many of those a picture uses. The last is still some pixels high.
inline int glare_levels_for(int height) {
    int levels = 1;
    while (levels < glare_levels && height > 8 << levels) ++levels;
    return levels;
}

struct Grade {
    float exposure;  ///< A factor.
    float bloom, vignette, contrast;
    int curve;
};

/// Exposed light as a screen shows it: linear, from 0 to 1.
inline vec3 toned(vec3 exposed, Grade grade) {
    const float middle_grey = 0.18f;
    vec3 light = clamp(exposed, 0.0f, 1e9f);
    if (grade.contrast != 1.0f)
        light = min(middle_grey * pow(light / middle_grey + 1e-20f, vec3(grade.contrast)), 1e9f);
    if (grade.curve == filmic_curve) return filmic(light);
    if (grade.curve == reinhard_curve) return light / (1.0f + largest(light));
    if (grade.curve != aces_curve) return min(light, 1.0f);
    // The rational fit is Narkowicz's, "ACES filmic tone mapping curve" (2016).
    const vec3 x = 0.6f * light;
    return min(x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f), 1.0f);
}

/// `value` and `glare` are radiance, premultiplied by alpha, and so is the result. `offset` is the pixel's
/// from the middle of the picture, over the distance to a corner.
inline vec4 finished(vec4 value, vec4 glare, vec2 offset, Grade grade) {
    const float gain = grade.exposure * (1.0f - grade.vignette * smoothstep(0.1f, 1.0f, length(offset)));
    const vec3 own = min(vec3(value) / max(value.w, 1e-6f), 1e30f);
    if (grade.bloom == 0.0f) return vec4(toned(gain * own, grade) * value.w, value.w);
    // What is clear takes no light away from its neighbours.
    const vec3 spread = vec3(glare) + (1.0f - glare.w) * own;
    const vec3 shown = toned(gain * mix(own, spread, grade.bloom), grade);
    // Only light that is far over white glows out into the clear, so an outline stays sharp.
    const float over_white = 2.0f;
    const vec3 excess = max(gain * vec3(glare) - over_white * glare.w, 0.0f);
    const vec3 halo = toned(grade.bloom * excess, grade);
    return mix(vec4(halo, largest(halo)), vec4(shown, 1.0f), value.w);
}

KARST_SHADING_END
#endif
