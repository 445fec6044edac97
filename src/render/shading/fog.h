// `karst::Fog` along a stretch of a ray: how much it hides, and the light that it scatters towards the eye.
// Light scatters once, and is not dimmed on its way to the fog.
#ifndef KARST_RENDER_SHADING_FOG_H
#define KARST_RENDER_SHADING_FOG_H

#include "render/shading/sampling.h"

KARST_SHADING_BEGIN

/// How far a ray to the sky goes through fog that thins with height.
const float fog_to_sky = 1e6f;

/// The part of a ray that is in fog.
struct FogSpan {
    float fog_distance, falloff;  ///< As in `Fog`.
    float above;                  ///< How far the ray starts above the fog's height.
    float rise;                   ///< The y of its unit direction.
    float near, far;
};

/// The mean of exp(-max(u, 0)) for u from `first` to `last`.
inline float mean_thinning(float first, float last) {
    if (abs(last - first) < 0.01f) return exp(-max(0.5f * (first + last), 0.0f));
    const float below = min(last, 0.0f) - min(first, 0.0f);
    return (below + exp(-max(first, 0.0f)) - exp(-max(last, 0.0f))) / (last - first);
}

/// The optical depth, for green light.
inline float fog_depth(FogSpan s) {
    const float thinning = s.falloff > 0.0f ? mean_thinning((s.above + s.rise * s.near) / s.falloff,
                                                            (s.above + s.rise * s.far) / s.falloff)
                                            : 1.0f;
    return max(s.far - s.near, 0.0f) * thinning / s.fog_distance;
}

/// The share of each colour that gets through. Air scatters about twice as much blue as green, and half as
/// much red.
inline vec3 fog_kept(float depth, float blueness) {
    if (blueness == 0.0f) return vec3(exp(-depth));
    return vec3(exp(-depth * (1.0f - 0.5f * blueness)), exp(-depth), exp(-depth * (1.0f + blueness)));
}

/// A distance within a span of that `depth`, chosen by how much of the fog there is seen.
inline float fog_probe(FogSpan s, float depth, float u) {
    const float share = depth < 0.01f ? u : -log(1.0f - u * (1.0f - exp(-depth))) / depth;
    float distance = mix(s.near, s.far, share);
    if (s.falloff > 0.0f && abs(s.rise) * (s.far - s.near) > 0.01f * s.falloff) {
        // The amount of fog overhead falls by the same step for each unit of optical depth.
        const float start = (s.above + s.rise * s.near) / s.falloff;
        const float overhead =
            (start > 0.0f ? exp(-start) : 1.0f - start) - share * depth * s.fog_distance * s.rise / s.falloff;
        const float end = overhead < 1.0f ? -log(max(overhead, 1e-30f)) : 1.0f - overhead;
        distance = s.near + (end - start) * s.falloff / s.rise;
    }
    // Kept off the surface at the far end, which rounding could otherwise carry it across.
    return min(max(distance, s.near), 0.999f * s.far);
}

/// The share of light, per steradian, that fog turns by the angle with this cosine. It is Henyey and
/// Greenstein's function with g = 1/2, so fog is brightest towards a light.
inline float fog_phase(float cosine) {
    const float spread = 1.25f - cosine;
    return 0.75f / (4.0f * pi * spread * sqrt(spread));
}

/// Where the sky has the colour of the fog that is seen in a direction.
inline vec3 fog_lookup(vec3 direction) {
    return normalize(vec3(direction.x, max(direction.y, 0.06f), direction.z));
}

/// The light that fog takes from an open sky. The horizon's colour holds sunlight that air has scattered, and
/// fog takes that part from the sun itself. So fog in full light still has the colour of the horizon.
inline vec3 fog_skylight(vec3 horizon, vec3 from_sun) {
    return horizon - from_sun / max(largest(from_sun / (0.6f * horizon + 1e-20f)), 1.0f);
}

/// A direction in which fog looks for the sky: within 60 degrees of straight up.
inline vec3 fog_sky_direction(vec2 u) {
    const vec3 local = cap_direction(u, 0.5f);
    return vec3(local.x, local.z, local.y);
}

/// What the eye sees of the sky, whose radiance is `beyond`, if the fog on the way is in full light. Fog that
/// never thins has no `depth` here, but its glow around the sun goes on above the horizon.
inline vec3 veiled_sky(vec3 beyond, vec3 horizon, vec3 from_sun, FogSpan s, float blueness) {
    const vec3 lit = fog_skylight(horizon, from_sun) + from_sun;
    if (s.falloff > 0.0f) return mix(lit, beyond, fog_kept(fog_depth(s), blueness));
    const float low = 1.0f - abs(s.rise);
    return beyond + (lit - horizon) * (low * low * low);
}

KARST_SHADING_END
#endif
