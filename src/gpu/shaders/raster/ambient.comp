// Averages the sky over the upper hemisphere, once a frame, in one workgroup. That is the colour of full sky
// light in the mesh method.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/group_sum.glsl"
#include "gpu/shaders/common/sky.glsl"
#include "render/shading/sampling.h"

layout(binding = ambient_slot, rgba32f) uniform image2D ambient;

const uint samples = 512;

void main() {
    vec4 sum = vec4(0);
    for (uint i = gl_LocalInvocationIndex; i < samples; i += group_size) {
        const vec2 u = fract((float(i) + 0.5) * vec2(1.0 / float(samples), 0.618034));
        sum += sky_towards(cosine_direction(u).xzy);
    }
    sum = group_sum(sum);
    if (gl_LocalInvocationIndex == 0) imageStore(ambient, ivec2(0), sum / float(samples));
}
