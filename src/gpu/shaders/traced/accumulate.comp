// Temporal accumulation of all light but the sun's. It completes each bounce ray with the cached light where
// it landed, finds the pixel's surface in the last frame, and blends the two. It also estimates the standard
// error, which guides "blur.comp". The light for the blur is divided by the ambient occlusion.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/cache.glsl"
#include "gpu/shaders/common/sky.glsl"

struct History {
    vec4 light, moments;
};

History history_of(ivec2 pixel, SurfacePoint position, vec3 normal, vec2 moved, float slack) {
    const vec2 at = vec2(pixel) + moved * vec2(frame.size);
    const ivec2 nearest = ivec2(round(at));
    const float risen = with_models ? unpackHalf2x16(imageLoad(view_directions, pixel).w).x : 0.0;
    position.point += frame.anchor_step - risen * normal;
    History sum = History(vec4(0), vec4(0));
    float total = 0.0;
    [[unroll]] for (int i = 0; i < 9; ++i) {
        const ivec2 tap = nearest + ivec2(i % 3 - 1, i / 3 - 1);
        const vec2 tent = max(1.0 - abs(vec2(tap) - at), 0.0);
        const ivec2 texel = on_screen(tap);
        const bool fits =
            shares_plane(position, normal, unpack_point(imageLoad(old_positions, texel)), slack);
        // The outer taps count where jitter has put another face in the inner ones.
        const float weight = fits && tap == texel ? tent.x * tent.y + 1e-3 : 0.0;
        sum.light += weight * imageLoad(old_light, texel);
        sum.moments += weight * imageLoad(old_moments, texel);
        total += weight;
    }
    const float scale = total > 0.0 && frame.sample_index > 0 ? 1.0 / total : 0.0;
    return History(sum.light * scale, sum.moments * scale);
}

/// The light that a block's rays found on their way. Alpha is 1 if one of them met a moving model.
vec4 found_by_rays(ivec2 block) {
    const vec4 bounce = imageLoad(hit_light, block);
    const vec4 direct = has_lamps() || has_panorama() ? imageLoad(lamp_light, block) : vec4(0);
    return vec4(bounce.rgb + direct.rgb, max(bounce.a, direct.a));
}

/// Alpha is 0 if the ray's entry lost its slot to another.
vec4 light_of_ray(ivec2 block) {
    const Landing landing = landing_in(imageLoad(hit_weights, block));
    const Entry entry = find_entry(landing.key, unpack_point(imageLoad(hit_positions, block)).point);
    const vec3 bounced =
        landing.key != 0 ? landing.weight * (entry.rest + entry.sun * full_sunlight()) : vec3(0);
    return vec4(storable(found_by_rays(block).rgb + bounced), landing.key == 0 || entry.samples > 0);
}

/// The share of the rays around a pixel that met a moving model.
float moving_share_at(ivec2 block) {
    float sum = 0.0;
    [[unroll]] for (int i = 0; i < 5; ++i)
        sum += found_by_rays(clamp(block + ivec2(i - 2, (2 * i + 3) % 5 - 2), ivec2(0), light_size() - 1)).a;
    return sum / 5.0;
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec3 normal = unpack_direction(position.facing);
    const vec4 moved = imageLoad(motion, pixel);
    const float slack = 0.3 + 1.5 * footprint(moved.z);
    History history = history_of(pixel, position, normal, moved.xy, slack);

    const ivec2 block = pixel / frame.light_step;
    vec4 fresh = light_of_ray(block);
    if (!shares_plane(position, normal, unpack_point(imageLoad(positions, caster_of(block))), slack))
        fresh.a = 0.0;
    const float moving_share = with_models ? max(moving_share_at(block), 0.85 * history.moments.y) : 0.0;
    const float limit = min(frame.history_limit, min(3.0 + float(frames_unchanged(position.point)),
                                                     1.0 + 0.5 / (moving_share + 1e-4)));
    const float frames = min(history.light.a + fresh.a, limit);
    // Later frames count for more, so that a stale start soon fades.
    const float share = fresh.a * min(2.0 / (frames + 1.0), 1.0);
    const vec3 mean = mix(history.light.rgb, fresh.rgb, share);
    const float square = mix(history.moments.x * history.moments.x, dot(fresh.rgb, fresh.rgb), share);
    const float open = mix(history.moments.z, imageLoad(occlusion, pixel).x,
                           history.moments.z > 0.0 ? max(share, 0.05) : 1.0);
    imageStore(light, pixel, vec4(mean, frames));
    imageStore(moments, pixel, vec4(min(sqrt(square), 6e4), moving_share, open, 0));

    // A few samples say little about their own spread.
    const float variance = max(square - dot(mean, mean), 0.0) + 2.0 * square / (frames * frames + 1.0);
    const float error = sqrt(variance / max(0.75 * frames, 0.5)) * float(frame.light_step);
    const bool known = frames > 0.0 && position.facing != 0;
    imageStore(filter_out, pixel, known ? min(vec4(mean, error) / open, 6e4) : vec4(0, 0, 0, -1));
}
