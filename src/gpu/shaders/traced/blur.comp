// One level of an edge-avoiding a-trous filter (Dammertz et al., 2010), over the bounced light and the direct
// light of lamps. Two pixels mix only as far as noise can explain their difference, so the blur narrows as
// history grows. What one gains the other loses, so rare bright samples keep their light.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/filtered.glsl"

layout(push_constant) uniform Constants {
    int stride;
};

/// How freely one kind of light is mixed.
struct Tolerance {
    float noise;  ///< The squared difference, in variances, at which mixing has fallen to a half.
    /// Beyond this many rays apart, both pixels must be noisy, or a lamp's surroundings would light up the
    /// dark.
    float reach;
    float depth;  ///< How far from the pixel's plane a tap may be, over its distance across the picture.
};

const Tolerance bounce_tolerance = Tolerance(7.0, 2.5, 4.0);
const Tolerance lamp_tolerance = Tolerance(3.0, 0.7, 0.2);

struct Blend {
    vec4 own;
    vec4 sum;        ///< Of the taps' light and variance.
    float on_plane;  ///< The kernel's weight for the taps on the pixel's plane...
    float mixed;     ///< ...and how much of that they were given.
};

void add_tap(inout Blend blend, vec4 tap, float kernel, bool known, Tolerance tolerance) {
    const float reach = tolerance.reach * float(frame.light_step) / float(stride);
    const float error = blend.own.a;
    const float variance = mix(2.0 * error * tap.a, error * error + tap.a * tap.a, min(reach * reach, 1.0));
    const vec3 apart = tap.rgb - blend.own.rgb;
    const float excess = known ? min(dot(apart, apart) / (tolerance.noise * variance + 1e-20), 1e6) : 0.0;
    const float weight = kernel / (1.0 + excess * excess);
    // Earlier levels have made the taps alike, so their variances cancel less than others would.
    blend.sum += weight * vec4(tap.rgb, (weight + 0.3) * tap.a * tap.a);
    blend.on_plane += kernel;
    blend.mixed += weight;
}

vec4 result_of(Blend blend) {
    const float kept = max(blend.on_plane - blend.mixed, 0.0);
    const vec4 total = blend.sum + kept * vec4(blend.own.rgb, kept * blend.own.a * blend.own.a);
    return vec4(total.rgb, sqrt(total.a)) / max(blend.on_plane, 1e-6);
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec3 normal = unpack_direction(position.facing);
    const float across = footprint(imageLoad(motion, pixel).z) * float(stride);
    const Filtered own = load_filtered(pixel);
    const bool known = has_light(own);
    Blend bounced = Blend(own.bounced, vec4(0), float(known), 0.0);
    Blend direct = Blend(own.direct, vec4(0), float(known), 0.0);
    [[unroll]] for (int i = 0; i < 9; ++i) {
        if (i == 4) continue;
        const ivec2 other = pixel + stride * ivec2(i % 3 - 1, i / 3 - 1);
        const ivec2 texel = on_screen(other);
        const Filtered tap = load_filtered(texel);
        const SurfacePoint there = unpack_point(imageLoad(positions, texel));
        const float kernel = other == texel && has_light(tap) ? (i % 2 == 0 ? 0.36 : 0.6) : 0.0;
        const bool near = shares_plane(position, normal, there, 0.3 + bounce_tolerance.depth * across);
        add_tap(bounced, tap.bounced, near ? kernel : 0.0, known, bounce_tolerance);
        if (!with_lamp_light) continue;
        // A pixel with no light yet takes both kinds from the same taps.
        const bool level =
            known ? shares_plane(position, normal, there, 0.3 + lamp_tolerance.depth * across) : near;
        add_tap(direct, tap.direct, level ? kernel : 0.0, known, lamp_tolerance);
    }
    store_filtered(pixel,
                   bounced.on_plane > 0.0 ? Filtered(result_of(bounced), result_of(direct)) : no_light_yet);
}
