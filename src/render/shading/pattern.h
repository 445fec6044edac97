// What varies over a material: where its textures lie, and the shade of each voxel.
#ifndef KARST_RENDER_SHADING_PATTERN_H
#define KARST_RENDER_SHADING_PATTERN_H

#include "render/shading/random.h"

KARST_SHADING_BEGIN

/// From 0 to `period` - 1, for negative numbers too.
inline int wrapped(int value, int period) {
    if (period == 1) return 0;  // The usual case, which needs no division.
    return value >= 0 ? value % period : period - 1 - (-1 - value) % period;
}

/// From 0 to 1 across and down the picture, which stands upright and unmirrored on a side and has -Z at the
/// top when seen from above. `within` is the point's place in its voxel, and `face` a `Face`.
inline vec2 texture_point(ivec3 voxel, vec3 within, int face, int texture_span) {
    const ivec3 in_tile =
        ivec3(wrapped(voxel.x, texture_span), wrapped(voxel.y, texture_span), wrapped(voxel.z, texture_span));
    const vec3 p = (vec3(in_tile) + within) / float(texture_span);
    if (face < 2) return vec2(face == 0 ? p.z : 1.0f - p.z, 1.0f - p.y);
    if (face < 4) return vec2(p.x, face == 3 ? p.z : 1.0f - p.z);
    return vec2(face == 5 ? p.x : 1.0f - p.x, 1.0f - p.y);
}

inline uint hash_voxel(ivec3 voxel) {
    return mix_bits(mix_bits(mix_bits(uint(voxel.x)) + uint(voxel.y)) + uint(voxel.z));
}

/// A factor for the colour, whose mean is 1.
inline float voxel_shade(ivec3 voxel, float variation) {
    return 1.0f + variation * (2.0f * unit_float(hash_voxel(voxel)) - 1.0f);
}

KARST_SHADING_END
#endif
