// Smooths sunlight where a penumbra is wider than the filter, and leaves sharp shadows alone.
#version 460

#include "gpu/shaders/resources.glsl"
#include "gpu/shaders/lens.glsl"
#include "gpu/shaders/place.glsl"
#include "gpu/shaders/screen.glsl"

layout(push_constant) uniform Constants {
    int stride;
};

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const Place place = place_in(imageLoad(places, pixel));
    const vec3 normal = unpack_direction(place.facing);
    const float slack = 0.3 + footprint(imageLoad(motion, pixel).z) * float(stride);
    const vec4 own = imageLoad(filter_in, pixel);
    vec4 sum = vec4(own.rgb, 1);
    vec2 penumbra = vec2(own.a, own.a > 0.0);
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const ivec2 across = stride == 1 ? ivec2(1, 0) : ivec2(stride, 1);
        const ivec2 other =
            on_screen(pixel + (i < 2 ? across : ivec2(-across.y, across.x)) * (1 - 2 * (i & 1)));
        const vec4 tap = imageLoad(filter_in, other);
        const float weight = float(shares_plane(place, normal, place_in(imageLoad(places, other)), slack));
        sum += weight * vec4(tap.rgb, 1);
        penumbra += weight * vec2(tap.a, tap.a > 0.0);
    }
    const float width = penumbra.x / max(penumbra.y, 1.0);
    const float amount = smoothstep(1.0, 4.0, width / float(stride));
    imageStore(filter_out, pixel, vec4(mix(own.rgb, sum.rgb / sum.a, amount), width));
}
