// Tufts of grass and flowers: where they grow, and their shapes. A tuft is a billboard that faces the eye. A
// point on it runs from -1 to 1 across, and from 0 to 1 up.
#ifndef KARST_RENDER_SHADING_FOLIAGE_H
#define KARST_RENDER_SHADING_FOLIAGE_H

#include "render/shading/pattern.h"

KARST_SHADING_BEGIN

/// In metres: the distance between the thickest tufts, and half the width and the height of a large one.
const float tuft_spacing = 0.3f, tuft_half_width = 0.24f, tuft_height = 0.432f;
/// Nothing grows on a smooth surface whose normal has a smaller y.
const float steepest_meadow = 0.6f;
const int no_tuft = 0, grass_tuft = 1, flower_tuft = 2;

/// The number of spots on the top of a voxel at which a tuft may grow...
inline int tuft_spots(float voxel_size) {
    const float across = voxel_size / tuft_spacing;
    return int(clamp(across * across, 1.0f, 8.0f));
}

/// ...and what grows at one of them.
inline int tuft_kind(ivec3 voxel, int spot, float voxel_size, float grass, float flowers) {
    const float across = voxel_size / tuft_spacing;
    const vec2 u = random_pair(uint(spot), hash_voxel(voxel)) / min(across * across * 1.5f, 1.0f);
    if (u.y < flowers) return flower_tuft;
    return u.x < grass ? grass_tuft : no_tuft;
}

struct Tuft {
    vec3 root;  ///< From the corner of its voxel.
    vec3 stem;  ///< From there to its top, for a height of 1.
    float scale;
    uint bits;  ///< Random, but the lowest marks a flower.
};

/// `wind_phase` is an angle.
inline Tuft tuft_at(ivec3 voxel, int spot, int kind, float wind_phase) {
    const uint bits = mix_bits(~hash_voxel(voxel) + uint(spot));
    const vec2 place = 0.1f + 0.8f * random_pair(0u, bits);
    // Whole waves fit in 256 voxels, so that the phase needs no large numbers.
    const float wave = wind_phase + float((uint(voxel.x) * 7u + uint(voxel.z) * 3u) & 255u) * (pi / 128.0f);
    const float lean = 0.14f * sin(wave) + 0.06f * sin(3.0f * wave + 6.0f * place.x);
    Tuft tuft;
    tuft.root = vec3(place.x, 1.002f, place.y);
    tuft.stem = vec3(lean, 1.0f, 0.4f * lean);
    tuft.scale = 0.5f + 0.5f * unit_float(bits);
    tuft.bits = (bits & ~1u) | (kind == flower_tuft ? 1u : 0u);
    return tuft;
}

inline bool is_on_blade(vec2 point, uint bits) {
    const float blade_count = 5.0f;
    const float fanned = (0.5f + 0.5f * point.x / (0.55f + 0.45f * point.y)) * blade_count;
    const float blade = floor(fanned);
    const float up = point.y / (0.5f + 0.5f * unit_float(mix_bits(bits + uint(int(blade)))));
    return fanned > 0.0f && fanned < blade_count && abs(fanned - blade - 0.5f) < 0.4f * (1.0f - up * up);
}

inline vec3 petal_color(uint bits) {
    const uint kind = bits >> 1 & 3u;
    if (kind < 2u) return kind == 0u ? vec3(0.85f) : vec3(0.85f, 0.6f, 0.04f);
    return kind == 2u ? vec3(0.7f, 0.06f, 0.05f) : vec3(0.3f, 0.2f, 0.75f);
}

/// The colour at a point of a tuft. Its w is 1 where a fan of blades or a flower covers the point, or else 0.
inline vec4 tuft_color(vec2 point, uint bits, vec3 ground) {
    const vec3 green = min(ground * mix(vec3(0.7f), vec3(1.5f, 1.4f, 1.1f), point.y), 1.0f);
    if ((bits & 1u) == 0u) return vec4(green, is_on_blade(point, bits) ? 1.0f : 0.0f);
    const vec2 from_heart = (point - vec2(0.0f, 0.82f)) * vec2(3.2f, 6.0f);
    const float reach = length(from_heart);
    // The cosine of five times the angle around the heart draws five petals.
    const float c = from_heart.y / max(reach, 1e-6f);
    if (reach < 0.8f + 0.2f * c * (5.0f + c * c * (16.0f * c * c - 20.0f)))
        return vec4(reach < 0.3f ? vec3(0.7f, 0.4f, 0.03f) : petal_color(bits), 1.0f);
    return vec4(green, abs(point.x) < 0.04f && point.y < 0.8f ? 1.0f : 0.0f);
}

KARST_SHADING_END
#endif
