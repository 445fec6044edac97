// Automatic exposure. One workgroup takes the mean logarithm of the luminance at 32x32 points of the picture,
// and moves the exposure a little towards the value that would bring it into a comfortable range.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/group_sum.glsl"

/// The eye adapts to bring the mean into this range, which daylight is in already.
const vec2 comfortable = vec2(0.1, 0.5);

void main() {
    float sum = 0.0;
    for (int i = 0; i < 16; ++i) {
        const vec2 point = (vec2(this_pixel() * 4 + ivec2(i % 4, i / 4)) + 0.5) / 32.0;
        const vec4 value = imageLoad(picture, ivec2(point * vec2(frame.output_size)));
        sum += mix(log2(0.2), log2(max(luminance(value.rgb) * exp2(frame.exposure), 1e-4)), value.a);
    }
    const float mean = group_sum(vec4(sum)).x / 1024.0;
    if (gl_LocalInvocationIndex != 0) return;
    const float wanted = clamp(clamp(mean, log2(comfortable.x), log2(comfortable.y)) - mean,
                               frame.least_adaptation, frame.most_adaptation);
    const float adaptation = mix(imageLoad(exposure, ivec2(0)).y, wanted, frame.adaptation_rate);
    imageStore(exposure, ivec2(0), vec4(exp2(frame.exposure + adaptation), adaptation, 0, 0));
}
