// Cuts a fan of blades, or a flower, out of a billboard, with no texture. It writes the tuft's root as the
// position, so that later passes light the blade as they do the ground there.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "render/shading/random.h"

layout(location = 0) in vec2 on_board;
layout(location = 1) in vec3 from_eye;
layout(location = 2) flat in vec3 root;
layout(location = 3) flat in vec3 ground_color;
layout(location = 4) flat in uint random_bits;

layout(location = 0) out vec4 blade;
layout(location = 1) out vec4 blade_color;

const float blade_count = 5.0;

bool on_blade() {
    const float fanned = (0.5 + 0.5 * on_board.x / (0.55 + 0.45 * on_board.y)) * blade_count;
    const float height = 0.5 + 0.5 * unit_float(mix_bits(random_bits + uint(int(floor(fanned)))));
    const float up = on_board.y / height;
    return fanned > 0.0 && fanned < blade_count && abs(fract(fanned) - 0.5) < 0.4 * (1.0 - up * up);
}

vec3 petal_color() {
    const uint kind = random_bits >> 1 & 3u;
    return kind == 0   ? vec3(0.85)
           : kind == 1 ? vec3(0.85, 0.6, 0.04)
           : kind == 2 ? vec3(0.7, 0.06, 0.05)
                       : vec3(0.3, 0.2, 0.75);
}

void main() {
    vec3 shade = ground_color * mix(vec3(0.7), vec3(1.5, 1.4, 1.1), on_board.y);
    bool covered = on_blade();
    if ((random_bits & 1u) != 0) {
        const vec2 from_heart = (on_board - vec2(0, 0.82)) * vec2(3.2, 6.0);
        const float reach = length(from_heart);
        const bool head = reach < 0.8 + 0.2 * cos(5.0 * atan(from_heart.x, from_heart.y + 1e-6));
        covered = head || (abs(on_board.x) < 0.04 && on_board.y < 0.8);
        if (head) shade = reach < 0.3 ? vec3(0.7, 0.4, 0.03) : petal_color();
    }
    if (!covered) discard;
    blade =
        vec4(root, frame.lens.parallel_distance > 0.0 ? dot(from_eye, frame.lens.forward) : length(from_eye));
    blade_color = vec4(min(shade, 1.0), 1);
}
