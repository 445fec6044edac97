// `karst::Clouds`: a slab in which a table of noise says how tall the cloud over each spot is. Points are in
// cloud space, whose unit is the size of a cloud and whose y is 0 at the slab's underside.
#ifndef KARST_RENDER_SHADING_CLOUDS_H
#define KARST_RENDER_SHADING_CLOUDS_H

#include "render/shading/table.h"

KARST_SHADING_BEGIN

/// The clouds repeat after this distance along x and z.
const float cloud_period = 12.0f;
const float cloud_thickness = 0.5f;
/// The share of sunlight that comes through a thick cloud.
const float deepest_cloud_shade = 0.12f;

/// Above 0 under a cloud, and about 1 under the tallest.
inline float cloud_mass(TableRef noise, float cover, vec3 p) {
    const float rank = look_up(noise, vec2(p.x, p.z) * (1.0f / cloud_period)).x;
    return (rank - 1.0f + cover) / (0.3f + 0.7f * cover) + 0.3f * cover * cover * cover * cover;
}

/// Above 0 within a smooth dome that has a flat underside.
inline float cloud_dome(TableRef noise, float cover, vec3 p) {
    const float up = p.y * (1.0f / cloud_thickness);
    return min(cloud_mass(noise, cover, p), 0.9f) - up * up * up * 0.3f - up * 0.6f + 0.16f -
           max(0.25f - 3.0f * up, 0.0f);
}

/// From 0 to 1. Billows are carved out of the dome by two planes of noise that lean different ways.
inline float cloud_density(TableRef noise, float cover, vec3 p) {
    const float dome = cloud_dome(noise, cover, p);
    if (dome <= 0.0f) return 0.0f;
    const float scale = 2.0f / cloud_period;
    const float billows = look_up(noise, vec2(p.x + p.y, p.z) * scale).y +
                          look_up(noise, vec2(p.z - p.y, p.x - 0.6f * p.y) * (1.5f * scale)).y;
    return clamp((dome - 0.27f * billows * billows) * 10.0f, 0.0f, 1.0f);
}

/// The share of sunlight that the clouds let through to a point.
inline float cloud_shade(TableRef noise, float cover, vec3 p, vec3 sun) {
    const float below = 0.2f * cloud_thickness - p.y;
    if (below <= 0.0f) return 1.0f;
    const float mass = cloud_mass(noise, cover, p + sun * min(below / max(sun.y, 0.02f), 1e4f));
    return mix(1.0f, deepest_cloud_shade, smoothstep(0.0f, 0.2f, mass));
}

/// About the mean of `cloud_shade` over the ground.
inline float mean_cloud_shade(float cover) {
    return mix(1.0f, deepest_cloud_shade, cover);
}

/// How much of the clouds shows at a height in the sky. Near the horizon they are lost in haze.
inline float cloud_presence(float rise) {
    return smoothstep(0.02f, 0.22f, rise);
}

/// The light of the clouds along a ray, and in w how much they hide. `u` staggers the steps, and `ambient`
/// is the mean radiance of the sky. The light inside a cloud is no physical model: it was chosen by eye.
inline vec4 cloud_light(TableRef noise, float cover, vec3 origin, vec3 direction, float u, vec3 sun,
                        vec3 irradiance, vec3 ambient) {
    const int steps = 28;
    const float extinction = 30.0f;
    const float presence = cloud_presence(direction.y);
    if (presence == 0.0f || origin.y >= cloud_thickness) return vec4(0.0f);
    const float near = min(max(-origin.y, 0.0f) / direction.y, 1e4f);
    const float stride = min((cloud_thickness - max(origin.y, 0.0f)) / direction.y, 2.5f) / float(steps);
    const vec3 entry =
        vec3(origin.x + near * direction.x, max(origin.y, 0.0f), origin.z + near * direction.z);
    const vec3 first = entry + direction * (u * stride);
    float kept = 1.0f;
    vec3 sums = vec3(0.0f);  // Of sunlight that is scattered once and many times, and of the sky's light.
    for (int i = 0; i < steps && kept > 0.01f; ++i) {
        const vec3 p = first + direction * (float(i) * stride);
        const float density = cloud_density(noise, cover, p);
        if (density == 0.0f) continue;
        const float inside = max(cloud_dome(noise, cover, p + 0.16f * sun), 0.0f);
        const float shade =
            extinction * (0.06f * cloud_density(noise, cover, p + 0.05f * sun) + 0.4f * inside);
        const float hidden = kept * (1.0f - exp(-extinction * density * stride));
        sums += hidden * vec3(exp(-shade), 1.0f / (1.0f + 0.4f * shade), 1.1f + p.y - 0.45f * density);
        kept -= hidden;
    }
    const float forward = 1.0f / (1.12f - dot(direction, sun));
    const vec3 light = irradiance * (0.05f * forward * sums.x + 0.27f * sums.y) + ambient * sums.z;
    return vec4(light, min((1.0f - kept) * 1.011f, 1.0f)) * presence;
}

KARST_SHADING_END
#endif
