// The tone mapping curve, which the CPU and the GPU share.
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

KARST_SHADING_END
#endif
