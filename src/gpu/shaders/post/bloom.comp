// One level of the bloom's pyramid of images. On the way down, it shrinks `source` to half its size. On the
// way up, `source` is the next smaller level, which it enlarges and blends into this one.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(push_constant) uniform Constants {
    int upwards;
};

void main() {
    const ivec2 pixel = this_pixel();
    const ivec2 size = imageSize(filter_out);
    if (!inside(pixel, size)) return;
    const vec2 point = (vec2(pixel) + 0.5) / vec2(size);
    const vec2 reach = (upwards != 0 ? 0.6 : 0.9) / vec2(textureSize(source, 0));
    vec3 mean = vec3(0);
    [[unroll]] for (int i = 0; i < 4; ++i)
        mean += 0.25 * textureLod(source, point + reach * vec2(2 * (i & 1) - 1, (i & 2) - 1), 0.0).rgb;
    if (upwards != 0) mean = mix(imageLoad(filter_out, pixel).rgb, mean, 0.65);
    imageStore(filter_out, pixel, vec4(storable(mean), 1));
}
