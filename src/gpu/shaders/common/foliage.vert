// Makes a billboard for each tuft that "plant.comp" listed. It faces the eye, sways in the wind, and shrinks
// to nothing with distance.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "render/shading/foliage.h"

layout(binding = tufts_slot, std430) readonly buffer Tufts {
    // The voxel under it; its material, its spot there << 16, its kind << 19, and how far it stands over the
    // voxel's top, in 512ths, << 21.
    ivec4 tufts[];
};

layout(location = 0) out vec2 on_board;  // From -1 to 1 across, and from 0 to 1 up.
layout(location = 1) out vec3 from_eye;
layout(location = 2) flat out vec3 root;
layout(location = 3) flat out vec3 ground_color;
layout(location = 4) flat out uint random_bits;  // As `Tuft::bits`.

void main() {
    const ivec4 listed = tufts[min(gl_InstanceIndex, max_tufts - 1)];
    const Tuft tuft = tuft_at(listed.xyz, listed.w >> 16 & 7, listed.w >> 19 & 3, frame.wind_phase);
    root = vec3(listed.xyz - frame.anchor) + tuft.root;
    root.y += float(listed.w >> 21) / 512.0;
    random_bits = tuft.bits;
    ground_color = color_at(optics_of(listed.w & 0xFFFF, 0), listed.xyz, tuft.root, 3, 1.0);

    const vec3 to_root = root - frame.lens.eye;
    const float fade = 1.0 - smoothstep(0.5, 0.9, length(to_root) / float(frame.meadow_radius));
    const vec2 size = vec2(tuft_half_width, tuft_height) * (tuft.scale * fade / frame.voxel_size);
    on_board = vec2(2 * (gl_VertexIndex & 1) - 1, gl_VertexIndex >> 1);
    const vec3 across = normalize(vec3(frame.lens.right.x, 0, frame.lens.right.z));
    from_eye = to_root + across * (on_board.x * size.x) + tuft.stem * (on_board.y * size.y);
    gl_Position = clip_position(from_eye);
}
