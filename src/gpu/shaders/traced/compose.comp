// Puts the traced frame together: the albedo times sunlight and blurred light, plus emission, reflections and
// fog. The blurred light is bound as `filter_in`, or with lamps or a panorama as `wide_filter_in`.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/filtered.glsl"
#include "gpu/shaders/traced/cache.glsl"
#include "gpu/shaders/common/sky.glsl"

vec4 reflection_at(ivec2 pixel) {
    const ivec2 texel = pixel + ivec2(0, frame.mirror_row);
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    const Entry entry = find_entry(landing.key, unpack_point(imageLoad(hit_positions, texel)).point);
    return imageLoad(hit_light, texel) + vec4(landing.key != 0 ? landing.weight * entry.rest : vec3(0), 0);
}

/// The radiance of the fog in a pixel that has this share of it. Of the four nearest texels, those with about
/// as much fog count most, which keeps a thing's outline sharp.
vec3 fog_radiance(ivec2 pixel, float share) {
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const ivec2 step = ivec2(i & 1, i >> 1);
        const vec4 tap = imageLoad(old_fog_light, clamp((pixel - 1 >> 1) + step, ivec2(0), fog_size() - 1));
        const vec2 near = mix(vec2(1), vec2(3), notEqual(step, pixel & 1));
        const float unlike = (tap.a - share) / (tap.a + share + 0.01);
        sum += tap * (near.x * near.y / (0.003 + unlike * unlike));
    }
    return sum.rgb / max(sum.a, 1e-9);
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const vec4 surface = imageLoad(albedo, pixel);
    const vec4 in_view = imageLoad(emission, pixel);
    const float open = imageLoad(moments, pixel).z;
    const vec3 sun = frame.sun_gain * imageLoad(sunlight, pixel).rgb * full_sunlight();
    const vec4 mirrored = with_mirrors && (imageLoad(view_directions, pixel).x & reflects_flag) != 0
                              ? reflection_at(pixel)
                              : vec4(0);
    const Filtered filtered = load_filtered(pixel);
    const vec3 blurred = filtered.bounced.rgb + filtered.direct.rgb;
    vec3 radiance = surface.rgb * (sun + open * blurred) + frame.mirror_gain * mirrored.rgb;
    if (frame.view == 0) radiance += in_view.rgb;
    if (has_fog() && frame.view == 0) {
        // The share is that of green light, and gives those of the other colours.
        const float depth = -log(max(1.0 - in_view.a - mirrored.a, 1e-6));
        radiance += (1.0 - kept_by_fog(depth)) * fog_radiance(pixel, in_view.a);
    }
    if (frame.view >= levels_view && frame.view <= albedo_view) radiance = in_view.rgb;
    if (frame.view == occlusion_view) radiance = vec3(open * open);
    if (frame.view == history_view) radiance = vec3(imageLoad(light, pixel).a / 96.0);
    imageStore(color, pixel, vec4(storable(radiance), surface.a));
}
