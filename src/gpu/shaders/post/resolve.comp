// Temporal anti-aliasing and upscaling. Each frame samples its pixels at another offset. This pass finds each
// output pixel in the last picture by its motion vector, and blends the new sample in. While things change,
// the old colour is first clamped to the range of the new 3x3 neighbourhood, which prevents ghosts.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(binding = overlay_motion_slot, rgba16f) uniform image2D overlay_motion;  // Alpha: a solid was drawn.
layout(binding = voxel_color_slot, rgba16f) uniform image2D voxel_color;        // From before the overlay.

// While there is an overlay, its depth is bound as `source`.

/// The most frames that a pixel averages while it moves, and on debris, whose tumbling has no motion vectors.
const float moving_limit = 12.0, tumbling_limit = 3.0;
/// The same for a moving outline of a lamp. It is smooth already, and each resampling would make the lamp
/// wider.
const float outline_limit = 2.0;

/// How much of a pixel's light was blended over it, from 0 to 1. Sparks and smoke have no motion vectors,
/// so their pixels must keep little history.
float blended_share(ivec2 pixel) {
    if (imageLoad(overlay_motion, pixel).a > 0.5) return 0.0;
    const vec3 before = imageLoad(voxel_color, pixel).rgb;
    const vec3 after = imageLoad(color, pixel).rgb;
    return largest(abs(after - before)) / (largest(max(after, before)) + 1e-9);
}

/// The most of that in a pixel's neighbourhood, where a spark widens the range that history is clamped to.
float blended_share_around(ivec2 pixel) {
    float share = 0.0;
    [[unroll]] for (int i = 0; i < 9; ++i)
        share = max(share, blended_share(on_screen(pixel + ivec2(i % 3 - 1, i / 3 - 1))));
    return share;
}

/// What the overlay has for the nearest thing at a pixel and its four corners. Alpha is 0 if that is a voxel.
vec4 nearest_drawn(ivec2 pixel) {
    ivec2 nearest = pixel;
    float nearness = -1.0;
    [[unroll]] for (int i = 0; i < 9; i += 2) {
        const ivec2 tap = on_screen(pixel + ivec2(i % 3 - 1, i / 3 - 1));
        const float depth = texelFetch(source, tap, 0).x;
        nearest = depth > nearness ? tap : nearest;
        nearness = max(nearness, depth);
    }
    return imageLoad(overlay_motion, nearest);
}

/// Catmull-Rom from five bilinear taps, which keeps a moving picture sharp.
vec4 history_at(vec2 point) {
    const vec2 size = vec2(frame.output_size);
    const vec2 corner = floor(point - 0.5) + 0.5;
    const vec2 t = point - corner;
    const vec2 before = t * (t * (1.0 - 0.5 * t) - 0.5);
    const vec2 after = 0.5 * t * t * (t - 1.0);
    const vec2 inner = 1.0 - before - after;
    const vec2 middle = (corner + t * (0.5 + t * (2.0 - 1.5 * t)) / inner) / size;
    const vec2 low = (corner - 1.0) / size;
    const vec2 high = (corner + 2.0) / size;
    const vec4 sides = vec4(before.x, after.x, before.y, after.y) * inner.yyxx;
    const vec4 sum = textureLod(old_picture, middle, 0.0) * (inner.x * inner.y) +
                     textureLod(old_picture, vec2(low.x, middle.y), 0.0) * sides.x +
                     textureLod(old_picture, vec2(high.x, middle.y), 0.0) * sides.y +
                     textureLod(old_picture, vec2(middle.x, low.y), 0.0) * sides.z +
                     textureLod(old_picture, vec2(middle.x, high.y), 0.0) * sides.w;
    return max(sum / (inner.x * inner.y + dot(sides, vec4(1))), 0.0);
}

vec4 color_at(ivec2 pixel) {
    const vec4 value = imageLoad(color, pixel);
    return vec4(value.rgb, min(value.a, 1.0));
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.output_size)) return;
    const vec2 scale = vec2(frame.size) / vec2(frame.output_size);
    const vec2 at = (vec2(pixel) + 0.5) * scale - frame.jitter;
    const bool upscales = frame.size != frame.output_size;
    const ivec2 nearest = upscales ? on_screen(ivec2(floor(at))) : pixel;

    const vec4 own = color_at(nearest);
    vec4 low = own;
    vec4 high = own;
    vec4 smooth_sum = vec4(0);
    vec3 moved = vec3(0, 0, 1e30);
    ivec2 nearest_thing = nearest;
    const bool overlaid = with_overlay && frame.has_overlay != 0;
    [[unroll]] for (int i = 0; i < 9; ++i) {
        const ivec2 tap = nearest + ivec2(i % 3 - 1, i / 3 - 1);
        const vec4 value = color_at(on_screen(tap));
        const vec2 tent = max(1.0 - abs(vec2(tap) + 0.5 - clamp(at, vec2(nearest), vec2(nearest + 1))), 0.0);
        low = min(low, value);
        high = max(high, value);
        smooth_sum += tent.x * tent.y * value;
        if (i % 2 != 0) continue;
        // An edge moves with the nearer thing.
        const vec3 other = imageLoad(motion, on_screen(tap)).xyz;
        if (other.z >= moved.z) continue;
        moved = other;
        nearest_thing = on_screen(tap);
    }

    const vec4 drawn = overlaid ? nearest_drawn(nearest) : vec4(0);
    const bool on_overlay = drawn.a > 0.5;
    vec2 shift = (on_overlay ? drawn.xy : moved.xy) * vec2(frame.output_size);
    const bool still = dot(shift, shift) < 1e-4;
    if (still) shift = vec2(0);
    const vec2 before = vec2(pixel) + 0.5 + shift;
    const float old_age = imageLoad(old_ages, clamp(ivec2(before), ivec2(0), frame.output_size - 1)).x;
    const bool on_model =
        on_overlay || (with_models && (imageLoad(view_directions, nearest_thing).x & moved_flag) != 0);
    const bool uncovered = old_age < 0.0 && !on_model;
    const bool known =
        frame.sample_index > 0 && inside(ivec2(floor(before)), frame.output_size) && !uncovered;
    vec4 old = history_at(before);
    const float fresh_frames = float(frame.index - frame.stale_index);
    if (frame.clamps_history != 0 || fresh_frames < 16.0) old = clamp(old, low, high);

    // At the output size a pixel is a box, as it is for the path tracer.
    const vec2 miss = (vec2(nearest) + 0.5 - at) / scale;
    const float weight = upscales ? exp(-3.0 * dot(miss, miss)) : 1.0;
    const float blended = !overlaid ? 0.0 : upscales ? blended_share_around(nearest) : blended_share(nearest);
    // The light near a moving model keeps changing.
    const float moving_share = max(with_models && !on_model ? imageLoad(moments, nearest).y : 0.0, blended);
    const bool on_outline = imageLoad(color, nearest).a == outline_alpha;
    const float longest = on_overlay && drawn.a < 1.0 ? tumbling_limit
                          : still && !on_overlay      ? min(frame.picture_limit, 4.0 + fresh_frames)
                          : on_outline                ? outline_limit
                                                      : moving_limit;
    const float frames = min(longest, 1.0 + 0.3 / (moving_share + 1e-4));
    const float limit = max(frames * scale.x * scale.y, 1.5);
    const float age = min((known ? abs(old_age) : upscales ? 0.2 : 0.0) + weight, limit);
    // Later frames have better light, and count for more.
    const vec4 mean = mix(known ? old : smooth_sum, own, min(1.5 * weight / (age + 0.5 * weight), 1.0));
    // Upscaling takes several frames to reach every pixel, and a spark does not stay for them.
    imageStore(picture, pixel, upscales && overlaid ? mix(mean, smooth_sum, blended * blended) : mean);
    imageStore(ages, pixel, vec4(on_model ? -age : age));
}
