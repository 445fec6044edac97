// Cuts a fan of blades, or a flower, out of a billboard, with no texture. It writes the tuft's root as the
// position, so that later passes light the blade as they do the ground there.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "render/shading/foliage.h"

layout(location = 0) in vec2 on_board;
layout(location = 1) in vec3 from_eye;
layout(location = 2) flat in vec3 root;
layout(location = 3) flat in vec3 ground_color;
layout(location = 4) flat in uint random_bits;

layout(location = 0) out vec4 blade;
layout(location = 1) out vec4 blade_color;

void main() {
    blade_color = tuft_color(on_board, random_bits, ground_color);
    if (blade_color.a == 0.0) discard;
    blade =
        vec4(root, frame.lens.parallel_distance > 0.0 ? dot(from_eye, frame.lens.forward) : length(from_eye));
}
