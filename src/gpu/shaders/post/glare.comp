// Enlarges the smaller levels of the bloom's pyramid, and blends them all into the first, which is
// `filter_out`. Where the pyramid has fewer levels, its last is bound in place of the rest.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "render/shading/tone.h"

layout(binding = bloom_slot + 1) uniform sampler2D level_1;
layout(binding = bloom_slot + 2) uniform sampler2D level_2;
layout(binding = bloom_slot + 3) uniform sampler2D level_3;
layout(binding = bloom_slot + 4) uniform sampler2D level_4;
layout(binding = bloom_slot + 5) uniform sampler2D level_5;

/// A cubic B-spline from four bilinear taps (Sigg and Hadwiger, 2005), which shows no creases however far it
/// enlarges.
vec4 enlarged(sampler2D level, vec2 point) {
    const vec2 size = vec2(textureSize(level, 0));
    const vec2 corner = floor(point * size - 0.5);
    const vec2 t = point * size - 0.5 - corner;
    const vec2 first = (1.0 - t) * (1.0 - t) * (1.0 - t) / 6.0;
    const vec2 second = 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
    const vec2 later = 1.0 - first - second;
    const vec2 low = (corner - 0.5 + second / (first + second)) / size;
    const vec2 high = (corner + 1.5 + t * t * t / 6.0 / later) / size;
    return mix(mix(textureLod(level, low, 0.0), textureLod(level, vec2(high.x, low.y), 0.0), later.x),
               mix(textureLod(level, vec2(low.x, high.y), 0.0), textureLod(level, high, 0.0), later.x),
               later.y);
}

void main() {
    const ivec2 pixel = this_pixel();
    const ivec2 size = imageSize(filter_out);
    if (!inside(pixel, size)) return;
    const vec2 point = (vec2(pixel) + 0.5) / vec2(size);
    vec4 glare = enlarged(level_5, point);
    glare = mix(enlarged(level_4, point), glare, glare_spread);
    glare = mix(enlarged(level_3, point), glare, glare_spread);
    glare = mix(enlarged(level_2, point), glare, glare_spread);
    glare = mix(enlarged(level_1, point), glare, glare_spread);
    imageStore(filter_out, pixel, mix(imageLoad(filter_out, pixel), glare, glare_spread));
}
