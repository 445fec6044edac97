// Averages the sky over the upper hemisphere, once a frame, into the first texel of `probes`. That is the
// colour of full sky light in the mesh method.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/sky.glsl"
#include "render/shading/sampling.h"

const int samples = 512;

void main() {
    if (this_pixel() != ivec2(0)) return;
    vec3 sum = vec3(0);
    for (int i = 0; i < samples; ++i)
        sum +=
            sky_towards(cosine_direction(fract((float(i) + 0.5) * vec2(1.0 / float(samples), 0.618034))).xzy)
                .rgb;
    imageStore(probes, ivec2(0), vec4(sum / float(samples), 0));
}
