// Temporal accumulation of all light but the sun's. It completes each bounce ray with the cached light where
// it landed, and blends that into the history that "reproject.comp" found. The direct light of lamps has a
// mean of its own: it has sharp detail and little noise, while bounced light is smooth and noisy. The
// standard error of each guides "blur.comp", for which the light is divided by the ambient occlusion.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/traced/history.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/filtered.glsl"
#include "gpu/shaders/traced/cache.glsl"
#include "gpu/shaders/common/sky.glsl"

struct Average {
    vec3 mean;
    float rms;  ///< The root mean square of the length of one frame's light.
};

/// Blends in light that stands for so many `rays`. Later rays count for more, so that a stale start soon
/// fades. `total` includes the new ones.
float share_of(float rays, float total) {
    return min(2.0 * rays / max(total + rays, 1e-3), 1.0);
}

Average blended(Average old, vec3 fresh, float share) {
    return Average(mix(old.mean, fresh, share),
                   min(sqrt(mix(old.rms * old.rms, dot(fresh, fresh), share)), 6e4));
}

/// What the blur starts from: the mean and its standard error.
vec4 estimate_of(Average average, float frames, float open) {
    const float square = average.rms * average.rms;
    // A few samples say little about their own spread.
    const float variance =
        max(square - dot(average.mean, average.mean), 0.0) + 2.0 * square / (frames * frames + 1.0);
    const float error = sqrt(variance / max(0.75 * frames, 0.5)) * float(frame.light_step);
    return min(vec4(average.mean, error) / open, 6e4);
}

/// Alpha is 0 if the ray's entry lost its slot to another.
vec4 light_of_ray(ivec2 block) {
    const Landing landing = landing_in(imageLoad(hit_weights, block));
    const Entry entry = find_entry(landing.key, unpack_point(imageLoad(hit_positions, block)).point);
    const vec3 bounced =
        landing.key != 0 ? landing.weight * (entry.rest + entry.sun * full_sunlight()) : vec3(0);
    return vec4(storable(imageLoad(hit_light, block).rgb + bounced), landing.key == 0 || entry.samples > 0);
}

vec4 lamp_light_at(ivec2 block) {
    return has_lamps() || has_panorama() ? imageLoad(lamp_light, block) : vec4(0, 0, 0, 1);
}

/// The share of the rays around a pixel that met a moving model.
float moving_share_at(ivec2 block) {
    float sum = 0.0;
    [[unroll]] for (int i = 0; i < 5; ++i) {
        const ivec2 other = clamp(block + ivec2(i - 2, (2 * i + 3) % 5 - 2), ivec2(0), light_size() - 1);
        sum += max(imageLoad(hit_light, other).a, float(lamp_light_at(other).a < 0.0));
    }
    return sum / 5.0;
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const ivec2 block = pixel / frame.light_step;
    const float slack = 0.3 + 1.5 * footprint(imageLoad(motion, pixel).z);
    const SurfacePoint caster = unpack_point(imageLoad(positions, caster_of(block)));
    vec4 fresh = light_of_ray(block);
    if (!shares_plane(position, unpack_direction(position.facing), caster, slack)) fresh.a = 0.0;

    const vec4 old = imageLoad(light, pixel);
    const vec4 old_spread = imageLoad(moments, pixel);
    const float moving_share =
        with_models ? max(moving_share_at(block), moving_share_kept * old_spread.y) : 0.0;
    const float limit = history_limit_at(position.point, moving_share);
    const float frames = min(old.a + fresh.a, limit);
    const float share = share_of(fresh.a, frames);
    const float open =
        mix(old_spread.z, imageLoad(occlusion, pixel).x, old_spread.z > 0.0 ? max(share, 0.05) : 1.0);
    const Average bounced = blended(Average(old.rgb, old_spread.x), fresh.rgb, share);
    imageStore(light, pixel, vec4(bounced.mean, frames));

    Average direct = Average(vec3(0), 0.0);
    if (with_lamp_light) {
        const vec4 found = lamp_light_at(block);
        const vec4 before = uintBitsToFloat(imageLoad(lamp_mean, pixel));
        const float rays = abs(found.a);
        // While history is at its limit, every frame counts the same.
        const float total = frames < limit ? before.a + fresh.a * rays : frames * rays;
        direct = blended(Average(before.rgb, old_spread.w), found.rgb, share_of(fresh.a * rays, total));
        imageStore(lamp_mean, pixel, floatBitsToUint(vec4(direct.mean, total)));
    }
    imageStore(moments, pixel, vec4(bounced.rms, moving_share, open, direct.rms));
    const bool known = frames > 0.0 && position.facing != 0;
    store_filtered(pixel,
                   known ? Filtered(estimate_of(bounced, frames, open), estimate_of(direct, frames, open))
                         : no_light_yet);
}
