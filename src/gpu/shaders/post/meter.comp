// Automatic exposure. One workgroup takes the mean logarithm of the luminance at 32x32 points of the picture,
// and moves the exposure a little towards the value that would bring it into a comfortable range.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

/// The eye adapts to bring the mean into this range, which daylight is in already.
const vec2 comfortable = vec2(0.1, 0.5);

shared float sums[group_side * group_side];

void main() {
    float sum = 0.0;
    for (int i = 0; i < 16; ++i) {
        const vec2 point = (vec2(this_pixel() * 4 + ivec2(i % 4, i / 4)) + 0.5) / 32.0;
        const vec4 value = imageLoad(picture, ivec2(point * vec2(frame.output_size)));
        sum += mix(log2(0.2), log2(max(luminance(value.rgb) * exp2(frame.exposure), 1e-4)), value.a);
    }
    sums[gl_LocalInvocationIndex] = sum;
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    for (int i = 1; i < group_side * group_side; ++i) sum += sums[i];
    const float mean = sum / 1024.0;
    const float wanted = clamp(clamp(mean, log2(comfortable.x), log2(comfortable.y)) - mean,
                               frame.least_adaptation, frame.most_adaptation);
    imageStore(exposure, ivec2(0), vec4(mix(imageLoad(exposure, ivec2(0)).x, wanted, frame.adaptation_rate)));
}
