// One level of an edge-avoiding a-trous filter (Dammertz et al., 2010). Alpha is the standard error, or below
// 0 for a pixel with no light yet. A level acts only as far as noise is left, so the blur narrows as history
// grows. Taps are weighed by their plane alone: weights that shun bright ones would lose light.
#version 460

#include "gpu/shaders/resources.glsl"
#include "gpu/shaders/lens.glsl"
#include "gpu/shaders/place.glsl"
#include "gpu/shaders/screen.glsl"

layout(push_constant) uniform Constants {
    int stride;
};

const float tolerated_error = 0.015;
/// The share of the variance that is left after a level.
const float variance_left = 0.3;

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const Place place = place_in(imageLoad(places, pixel));
    const vec3 normal = unpack_direction(place.facing);
    const float slack = 0.3 + footprint(imageLoad(motion, pixel).z) * (1.0 + 0.7 * float(stride));
    const vec4 own = imageLoad(filter_in, pixel);
    float total = own.a >= 0.0 ? 1.0 : 0.0;
    vec4 sum = total * vec4(own.rgb, own.a * own.a);
    [[unroll]] for (int i = 0; i < 9; ++i) {
        if (i == 4) continue;
        const ivec2 other = pixel + stride * ivec2(i % 3 - 1, i / 3 - 1);
        const ivec2 texel = on_screen(other);
        const vec4 tap = imageLoad(filter_in, texel);
        const bool fits = shares_plane(place, normal, place_in(imageLoad(places, texel)), slack);
        const float weight = fits && other == texel && tap.a >= 0.0 ? (i % 2 == 0 ? 0.36 : 0.6) : 0.0;
        sum += weight * vec4(tap.rgb, tap.a * tap.a);
        total += weight;
    }
    const vec4 mean = sum / max(total, 1e-9);
    const float tolerated = tolerated_error * luminance(mean.rgb);
    const float change = luminance(abs(mean.rgb - own.rgb));
    const float noise = max(mean.a, own.a * own.a);
    // A change far beyond the noise is an edge in the light.
    const float amount = own.a < 0.0 ? 1.0
                                     : mean.a / (mean.a + tolerated * tolerated + 1e-20) *
                                           min(1.5 * noise / (change * change + 1e-20), 1.0);
    const float variance = mix(own.a * own.a, mean.a * max(variance_left, 1.0 / max(total, 1.0)), amount);
    imageStore(filter_out, pixel, vec4(mix(own.rgb, mean.rgb, amount), total > 0.0 ? sqrt(variance) : -1.0));
}
