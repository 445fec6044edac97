// Reads materials and their textures, from the records that "gpu/scene/material_store.cpp" writes. The
// compiler drops the reads of fields that go unused.
#ifndef KARST_GPU_SHADERS_OPTICS_GLSL
#define KARST_GPU_SHADERS_OPTICS_GLSL

#include "render/shading/ripples.h"

/// As `karst::Optics`.
struct Optics {
    vec3 color;
    float metallic;
    vec3 emission;
    float roughness;
    vec3 absorption;
    float transmission;
    float ior;
    float cloudiness;
    float variation;
    int texture_span;
    ivec3 layers;  ///< For each pair of faces, 16 bits each: 1 + the number of a picture in the atlas, or 0.
    bool translucent;
    bool cut_out;
    float grass;
    float flowers;
    float ripples;
    int ripple_length;
    bool backlit;
    float texture_glow;
};

/// The first texel of a material's record.
int record_of(int material, int model) {
    int first = 0;
    int count = frame.terrain_materials;
    if (with_models && model != 0) {
        first = part_words(model, 5).w;
        count = texelFetch(materials, first * material_texels + 5).z;
    }
    return (first + clamp(material, 0, count)) * material_texels;
}

Optics optics_at(int texel) {
    const vec4 a = intBitsToFloat(texelFetch(materials, texel));
    const vec4 b = intBitsToFloat(texelFetch(materials, texel + 1));
    const vec4 c = intBitsToFloat(texelFetch(materials, texel + 2));
    const vec4 d = intBitsToFloat(texelFetch(materials, texel + 3));
    const ivec4 e = texelFetch(materials, texel + 4);
    const vec2 f = intBitsToFloat(texelFetch(materials, texel + 5).xy);
    const ivec3 g = texelFetch(materials, texel + 6).xyz;
    return Optics(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.x, d.y, d.z, int(d.w), e.xyz, (e.w & 1) != 0,
                  (e.w & 2) != 0, f.x, f.y, intBitsToFloat(g.x), g.y, (e.w & 4) != 0,
                  with_glow ? intBitsToFloat(g.z) : 0.0);
}

Optics optics_of(int material, int model) {
    return optics_at(record_of(material, model));
}

/// What the eye sees a material emit, where its textured colour is `color`.
vec3 seen_emission(Optics optics, vec3 color) {
    return optics.texture_glow > 0.0 ? optics.texture_glow * color : optics.emission;
}

int layer_of(Optics optics, int face) {
    const int pair = face < 2 ? optics.layers.x : face < 4 ? optics.layers.y : optics.layers.z;
    return pair >> 16 * (face & 1) & 0xFFFF;
}

int atlas_shift() {
    return with_faces ? frame.atlas_shift : 0;
}

/// The width of each picture in the atlas, in texels.
float picture_side() {
    return float(textureSize(atlas, 0).x >> atlas_shift());
}

/// The column and the row of a picture in its layer of the atlas, and that layer.
ivec3 tile_of(int picture) {
    const int shift = atlas_shift();
    return ivec3(ivec2(picture, picture >> shift) & (1 << shift) - 1, picture >> 2 * shift);
}

/// `point` is from 0 to just under 1.
float alpha_in(int picture, vec2 point) {
    const ivec3 tile = tile_of(picture);
    const ivec2 texel = ivec2(point * picture_side()) + tile.xy * int(picture_side());
    return texelFetch(atlas, ivec3(texel, tile.z), 0).a;
}

/// The mean over a patch that is `width` of the picture across.
vec3 tint_in(int picture, vec2 point, float width) {
    const float level = log2(max(width * picture_side(), 0.5));
    const ivec3 tile = tile_of(picture);
    if (atlas_shift() > 0) {
        // The filter must not reach the next picture.
        const float margin = min(0.5 * exp2(ceil(max(level, 0.0))) / picture_side(), 0.5);
        point = (vec2(tile.xy) + clamp(point, margin, 1.0 - margin)) / float(1 << atlas_shift());
    }
    return textureLod(atlas, vec3(point, tile.z), level).rgb;
}

/// Whether a cut-out material is open at a point.
bool is_hole(Optics optics, ivec3 voxel, vec3 within, int face) {
    const int layer = layer_of(optics, face);
    if (!with_patterns || !optics.cut_out || layer == 0) return false;
    const vec2 point = clamp(texture_point(voxel, within, face, optics.texture_span), 0.0, 0.99999);
    return alpha_in(layer - 1, point) < 0.5;
}

/// The normal of a face of `water` at a point. `view` points back along the ray.
vec3 rippled(Optics water, vec3 point, vec3 normal, vec3 view) {
    if (!with_ripples || water.ripples == 0.0) return normal;
    const vec2 slope = ripple_slope(noise_table, ivec3(floor(point)) + frame.anchor, fract(point),
                                    water.ripple_length, frame.ripple_phase);
    return rippled_normal(normal, view, water.ripples * slope);
}

/// The mean colour over a patch that is `width` voxels wide.
vec3 color_at(Optics optics, ivec3 voxel, vec3 within, int face, float width) {
    if (!with_patterns) return optics.color;
    vec3 color = optics.color * voxel_shade(voxel, optics.variation / max(width, 1.0));
    const int layer = layer_of(optics, face);
    if (layer != 0) {
        const vec2 point = min(texture_point(voxel, within, face, optics.texture_span), 0.99999);
        color *= tint_in(layer - 1, point, width / float(optics.texture_span));
    }
    return min(color, 1.0);
}

#endif
