// Writes a fragment of a smooth mesh to the G-buffer. Near the eye its colour is a blend of up to three
// materials, each textured by triplanar mapping.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/raster/common.glsl"
#include "gpu/shaders/raster/fragment_out.glsl"

layout(location = 0) in vec3 cell;
layout(location = 1) flat in ivec4 chunk;
layout(location = 2) flat in ivec3 corner_materials;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec3 from_eye;
layout(location = 5) in vec4 levels;
layout(location = 6) in vec3 mixture;
layout(location = 7) in vec3 turned_normal;
layout(location = 8) flat in ivec2 placing;

/// The textures of the three faces that a normal points through, each as far as it does.
vec3 triplanar(int material, vec3 facing, float width) {
    Optics optics = optics_of(material, placing.x);
    optics.variation = 0.0;
    const vec3 p = cell * float(1 << chunk.w);
    const ivec3 voxel = chunk.xyz + ivec3(floor(p));
    const vec3 weights = facing * facing * facing * facing;
    const ivec3 faces = ivec3(0, 2, 4) + ivec3(greaterThan(facing, vec3(0)));
    return (weights.x * color_at(optics, voxel, fract(p), faces.x, width) +
            weights.y * color_at(optics, voxel, fract(p), faces.y, width) +
            weights.z * color_at(optics, voxel, fract(p), faces.z, width)) /
           (weights.x + weights.y + weights.z);
}

void main() {
    const vec3 facing = normalize(normal + vec3(0, 1e-5, 0));
    const int model = with_models ? placing.x : 0;
    const vec3 outwards = model != 0 ? normalize(turned_normal) : facing;
    vec3 color = mixture;
    int material = corner_materials.x;
    if (blends) {
        const ivec3 m = corner_materials;
        const float zoom = model != 0 ? length(vec4(outwards, 0) * into_part(model)) : 1.0;
        const float width = zoom * patch_width(from_eye, outwards);
        // Corners of one material add up, and a squared weight keeps the border narrow.
        vec3 shares =
            max(mixture, 0.0) + vec3(equal(m, m.yzx)) * mixture.yzx + vec3(equal(m, m.zxy)) * mixture.zxy;
        material = shares.x >= max(shares.y, shares.z) ? m.x : shares.y >= shares.z ? m.y : m.z;
        shares *= max(mixture, 0.0);
        color = triplanar(m.x, facing, width);
        if (m != m.xxx)
            color = (shares.x * color + shares.y * triplanar(m.y, facing, width) +
                     shares.z * triplanar(m.z, facing, width)) /
                    (shares.x + shares.y + shares.z);
    }
    write(Fragment(distance_of(from_eye), max(color, 0.0), outwards, levels, 1.0, material, model, chunk.w,
                   gl_FrontFacing == (with_models && placing.y != 0)));
}
