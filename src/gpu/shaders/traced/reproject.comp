// Finds each pixel's surface in the last frame, and copies the light that it had there into this frame's
// images, where "accumulate.comp" adds to it. It runs before the rays, so that they can tell which pixels
// are new.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"

/// The weight of a tap that is outside the bilinear filter. It counts where jitter has put another face in
/// the inner ones.
const float spare_weight = 1e-3;

bool showed(ivec2 tap, SurfacePoint position, float slack) {
    const SurfacePoint old = unpack_point(imageLoad(old_positions, on_screen(tap)));
    return shares_plane(position, unpack_direction(position.facing), old, slack) && tap == on_screen(tap);
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const float risen = with_models ? unpackHalf2x16(imageLoad(view_directions, pixel).w).x : 0.0;
    position.point += frame.anchor_step - risen * unpack_direction(position.facing);
    const vec4 moved = imageLoad(motion, pixel);
    const float slack = 0.3 + 1.5 * footprint(moved.z);
    const vec2 at = vec2(pixel) + moved.xy * vec2(frame.size);
    const ivec2 nearest = ivec2(round(at));
    // Rounding must not choose the side for a camera that stands still.
    const vec2 offset = at - vec2(nearest) + 1e-3 * vec2((pixel + frame.sample_index & 1) * 2 - 1);
    const ivec2 side = 2 * ivec2(greaterThan(offset, vec2(0))) - 1;

    vec4 bounced = vec4(0), direct = vec4(0), spread = vec4(0);
    float total = 0.0;
    // Each of the four bilinear taps gives way to another of the 3x3 if it showed a different surface.
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const ivec2 inner = nearest + side * ivec2(i & 1, i >> 1);
        ivec2 spare = i == 0 ? nearest + ivec2(side.x, -side.y) : 2 * nearest - inner;
        if (i == 0 && !showed(spare, position, slack)) spare = 2 * nearest - spare;
        const bool fits = showed(inner, position, slack);
        const vec2 tent = max(1.0 - abs(vec2(inner) - at), 0.0);
        const float weight = fits                             ? tent.x * tent.y + spare_weight
                             : showed(spare, position, slack) ? spare_weight
                                                              : 0.0;
        const ivec2 texel = on_screen(fits ? inner : spare);
        bounced += weight * imageLoad(old_light, texel);
        if (with_lamp_light) direct += weight * uintBitsToFloat(imageLoad(old_lamp_mean, texel));
        spread += weight * imageLoad(old_moments, texel);
        total += weight;
    }
    const float scale = total > 0.0 && frame.sample_index > 0 ? 1.0 / total : 0.0;
    imageStore(light, pixel, scale * bounced);
    if (with_lamp_light) imageStore(lamp_mean, pixel, floatBitsToUint(scale * direct));
    imageStore(moments, pixel, scale * spread);
}
