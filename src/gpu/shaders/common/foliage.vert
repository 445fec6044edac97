// Makes a billboard for each tuft that "plant.comp" listed. It faces the eye, sways in the wind, and shrinks
// to nothing with distance.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/optics.glsl"

layout(binding = tufts_slot, std430) readonly buffer Tufts {
    ivec4 tufts[];
};

layout(location = 0) out vec2 on_board;  // From -1 to 1 across, and from 0 to 1 up.
layout(location = 1) out vec3 from_eye;
layout(location = 2) flat out vec3 root;
layout(location = 3) flat out vec3 ground_color;
layout(location = 4) flat out uint random_bits;  // Random bits; the lowest marks a flower.

/// In metres.
const vec2 tuft_size = vec2(0.2, 0.36);

void main() {
    const ivec4 tuft = tufts[min(gl_InstanceIndex, max_tufts - 1)];
    const uint bits = mix_bits(hash_voxel(tuft.xyz) + uint(tuft.w >> 16));
    const vec2 spot = 0.1 + 0.8 * random_pair(0, bits);
    const vec3 within = vec3(spot.x, 1.002, spot.y);
    root = vec3(tuft.xyz - frame.anchor) + within;
    random_bits = bits & ~1u | uint(tuft.w >> 24);
    ground_color = color_at(optics_of(tuft.w & 0xFFFF, 0), tuft.xyz, within, 3, 1.0);

    const vec3 to_root = root - frame.lens.eye;
    const float fade = 1.0 - smoothstep(0.5, 0.9, length(to_root) / float(frame.meadow_radius));
    const vec2 size = tuft_size / frame.voxel_size * fade * (0.6 + 0.6 * unit_float(bits));
    on_board = vec2(2 * (gl_VertexIndex & 1) - 1, gl_VertexIndex >> 1);
    const vec3 across = normalize(vec3(frame.lens.right.x, 0, frame.lens.right.z));
    // Whole waves fit in 256 voxels, so that the phase needs no large numbers.
    const float wave = frame.wind_phase + float((tuft.x * 7 + tuft.z * 3) & 255) * (pi / 128.0);
    const float lean = 0.14 * sin(wave) + 0.06 * sin(3.0 * wave + 6.0 * spot.x);
    from_eye = to_root + across * (on_board.x * size.x) + vec3(lean, 1, 0.4 * lean) * (on_board.y * size.y);
    gl_Position = clip_position(from_eye);
}
