// The last pass. It exposes and finishes the picture, with the glare that is bound as `source`,
// and encodes sRGB if the target does not.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "render/shading/tone.h"

/// With a dither of one 8-bit step, which hides bands in the sky.
vec3 to_srgb(vec3 linear, ivec2 pixel) {
    const float dither = fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5;
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear,
               lessThan(linear, vec3(0.0031308))) +
           0.99 * dither / 255.0;
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.output_size)) return;
    const vec4 value = imageLoad(picture, pixel);
    const vec2 size = vec2(frame.output_size);
    const vec2 center = vec2(pixel) + 0.5;
    const Grade grade =
        Grade(imageLoad(exposure, ivec2(0)).x, frame.bloom, frame.vignette, frame.contrast, frame.tone_curve);
    const bool false_colors = frame.view >= levels_view && frame.view <= history_view;
    const vec4 shown = false_colors ? value
                                    : finished(value, textureLod(source, center / size, 0.0),
                                               (2.0 * center - size) / length(size), grade);
    imageStore(display, pixel,
               vec4(frame.encodes_srgb != 0 ? to_srgb(shown.rgb, pixel) : shown.rgb, shown.a));
}
