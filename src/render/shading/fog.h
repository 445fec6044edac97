// `karst::Fog`, along a stretch of a ray.
#ifndef KARST_RENDER_SHADING_FOG_H
#define KARST_RENDER_SHADING_FOG_H

#include "render/shading/prelude.h"

KARST_SHADING_BEGIN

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
