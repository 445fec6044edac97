// Makes a billboard for each particle that is a puff, which is lit from all sides alike.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/overlay/particles.glsl"

layout(location = 0) out vec2 on_board;
layout(location = 1) flat out vec4 radiance;  // And opacity.
layout(location = 2) flat out vec2 depth;     // Its distance and its radius.

void main() {
    const Particle particle = this_particle();
    const vec3 from_eye = particle.position - frame.lens.eye;
    const float distance =
        frame.lens.parallel_distance > 0.0 ? dot(from_eye, frame.lens.forward) : length(from_eye);
    // One that is smaller than a pixel would flicker, so it is drawn larger and fainter.
    const float radius = max(0.5 * particle.size, footprint(distance));
    const float share = 0.5 * particle.size / radius;
    // A sphere turns a quarter of its area to the sun.
    const vec3 light = light_on(particle, 0.25, vec3(1.0 / 6.0), vec3(1.0 / 6.0));
    radiance = vec4(radiance_of(particle, light), particle.opacity * share * share);
    depth = vec2(distance, 0.5 * particle.size);
    on_board = vec2(2 * (gl_VertexIndex & 1) - 1, (gl_VertexIndex & 2) - 1);
    gl_Position =
        clip_position(from_eye + radius * (on_board.x * frame.lens.right + on_board.y * frame.lens.up));
}
