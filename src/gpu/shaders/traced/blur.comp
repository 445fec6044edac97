// One level of an edge-avoiding a-trous filter (Dammertz et al., 2010). Alpha is the standard error, or below
// 0 for a pixel with no light yet. Two pixels mix only as far as noise can explain their difference, so the
// blur narrows as history grows. What one gains the other loses, so rare bright samples keep their light.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(push_constant) uniform Constants {
    int stride;
};

/// The squared difference, in variances, at which mixing has fallen to a half.
const float noise_tolerance = 5.0;

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec3 normal = unpack_direction(position.facing);
    const float slack = 0.3 + footprint(imageLoad(motion, pixel).z) * 0.4 * float(stride);
    const vec4 own = imageLoad(filter_in, pixel);
    const bool known = own.a >= 0.0;
    float on_plane = float(known);
    // Far apart, both pixels must be noisy, or a lamp's surroundings would light up the dark.
    const float lopsided =
        min(4.0 * float(frame.light_step * frame.light_step) / float(stride * stride), 1.0);
    float mixed = 0.0;
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < 9; ++i) {
        if (i == 4) continue;
        const ivec2 other = pixel + stride * ivec2(i % 3 - 1, i / 3 - 1);
        const ivec2 texel = on_screen(other);
        const vec4 tap = imageLoad(filter_in, texel);
        const bool fits = shares_plane(position, normal, unpack_point(imageLoad(positions, texel)), slack);
        const float kernel = fits && other == texel && tap.a >= 0.0 ? (i % 2 == 0 ? 0.36 : 0.6) : 0.0;
        const vec3 apart = tap.rgb - own.rgb;
        const float noise =
            noise_tolerance * mix(2.0 * own.a * tap.a, own.a * own.a + tap.a * tap.a, lopsided) + 1e-20;
        const float excess = known ? min(dot(apart, apart) / noise, 1e6) : 0.0;
        const float weight = kernel / (1.0 + excess * excess);
        // Earlier levels have made the taps alike, so their variances cancel less than others would.
        sum += weight * vec4(tap.rgb, (weight + 0.3) * tap.a * tap.a);
        on_plane += kernel;
        mixed += weight;
    }
    const float kept = on_plane - mixed;
    const vec4 total = sum + kept * vec4(own.rgb, kept * own.a * own.a);
    imageStore(filter_out, pixel,
               on_plane > 0.0 ? vec4(total.rgb, sqrt(total.a)) / on_plane : vec4(0, 0, 0, -1));
}
