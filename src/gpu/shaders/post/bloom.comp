// One level of the bloom's pyramid of images. It shrinks `source` to a half or a quarter of its size, so that
// two levels can be made at once from one.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(push_constant) uniform Constants {
    int halvings;
};

vec2 corner_of(int i) {
    return vec2(2 * (i & 1) - 1, (i & 2) - 1);
}

vec4 mean_around(vec2 point, vec2 reach) {
    vec4 mean = vec4(0);
    [[unroll]] for (int i = 0; i < 4; ++i)
        mean += 0.25 * textureLod(source, point + reach * corner_of(i), 0.0);
    return mean;
}

void main() {
    const ivec2 pixel = this_pixel();
    const ivec2 size = imageSize(filter_out);
    if (!inside(pixel, size)) return;
    const vec2 point = (vec2(pixel) + 0.5) / vec2(size);
    const vec2 reach = 0.9 / vec2(textureSize(source, 0));
    const int taps = halvings == 1 ? 1 : 16;
    vec4 sum = vec4(0);
    for (int i = 0; i < taps; ++i) {
        // A second halving weighs 4x4 pixels of the first, by 0.2, 0.3, 0.3 and 0.2 along each axis.
        const vec2 offset = halvings == 1 ? vec2(0) : vec2(2 * ivec2(i & 3, i >> 2) - 3);
        const vec2 weights = halvings == 1 ? vec2(1) : 0.35 - 0.05 * abs(offset);
        sum += weights.x * weights.y * mean_around(point + offset / vec2(textureSize(source, 0)), reach);
    }
    imageStore(filter_out, pixel, vec4(storable(sum.rgb), sum.a));
}
