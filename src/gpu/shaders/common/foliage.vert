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

/// How much of the way from the root to a corner a tuft may take. It ends inside a wall that it would
/// otherwise reach through, since its far side would show there in the root's light.
float share_before_wall(vec3 reach) {
    const Tree tree = frame.view_tree;
    const int steps = min(int(1.5 * length(reach)) + 1, 24);
    float solid = 0.0;
    for (int i = 1; i <= steps; ++i) {
        const float share = float(i) / float(steps);
        const ivec3 p = ivec3(floor(root + share * reach)) - tree.origin;
        const bool in_tree = all(greaterThanEqual(p, tree.low)) && all(lessThan(p, tree.high));
        const int entry = in_tree ? material_at(find_cell(grid_of(tree), p, with_deep_trees), p) : 0;
        // Smooth ground cuts through the cells around the root, so those are no wall.
        if ((entry & material_bits) != 0 && (entry < shell_flag || share * reach.y > 1.0)) {
            solid = share;
        } else if (solid > 0.0) {
            return solid;
        }
    }
    return 1.0;
}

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
    const vec3 reach = across * (on_board.x * size.x) + tuft.stem * (on_board.y * size.y);
    from_eye = to_root + reach * share_before_wall(reach);
    gl_Position = clip_position(from_eye);
}
