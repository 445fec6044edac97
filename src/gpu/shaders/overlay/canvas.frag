// Readies a frame for drawing over its voxels. It turns their distances into a depth buffer, and copies their
// motion and their colour. The G-buffer's motion is bound as `source`.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"

layout(binding = color_copy_slot) uniform sampler2D color_to_copy;

layout(location = 0) out vec4 motion_out;
layout(location = 1) out vec4 color_out;

void main() {
    const ivec2 pixel = ivec2(gl_FragCoord.xy);
    const vec4 moved = texelFetch(source, pixel, 0);
    vec3 origin, direction;
    ray_through(frame.lens, sample_point(pixel), origin, direction);
    const vec4 clip = clip_position(moved.w * normalize(direction));
    gl_FragDepth = moved.w < sky_distance ? clamp(clip.z / clip.w, 0.0, 1.0) : 0.0;
    motion_out = vec4(moved.xy, 0, 0);
    color_out = texelFetch(color_to_copy, pixel, 0);
}
