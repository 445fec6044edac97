// Blends in the bloom, which is `source`, then exposes and tone maps.
#version 460

#include "gpu/shaders/resources.glsl"
#include "gpu/shaders/screen.glsl"
#include "render/shading/tone.h"

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.output_size)) return;
    const vec4 value = imageLoad(picture, pixel);
    const vec3 glare = textureLod(source, (vec2(pixel) + 0.5) / vec2(frame.output_size), 0.0).rgb;
    const vec3 radiance = mix(value.rgb / max(value.a, 1e-6), glare, frame.bloom);
    const float stops = frame.exposure + imageLoad(exposure, ivec2(0)).x;
    const bool false_colors = frame.view >= levels_view && frame.view <= history_view;
    const vec3 shown = false_colors ? radiance : filmic(min(radiance * exp2(stops), 1e9));
    imageStore(display, pixel, vec4(shown * value.a, value.a));
}
