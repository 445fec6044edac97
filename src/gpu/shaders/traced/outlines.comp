// Anti-aliases the outlines of lamps. A lamp may be so far over white that a twentieth of a pixel of it looks
// like a whole one, so with one ray a frame its outline would crawl for dozens of frames. The opaque variant
// queues the pixels on an outline, and the queued one measures their emission again, with several rays.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/paths.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

const int outline_rays = 6;
/// The exposed radiance from which a lamp needs them.
const float glaring = 2.0;

ivec2 size_of_pass() {
    return frame.size;
}

/// What a pixel shows of emitters. Where its ray found no surface, the image holds the sky instead.
vec3 glow_at(ivec2 pixel) {
    return imageLoad(positions, pixel).w != 0 ? imageLoad(emission, pixel).rgb : vec3(0);
}

float glares(vec3 glow) {
    return float(largest(glow) * imageLoad(exposure, ivec2(0)).x > glaring);
}

/// Where the nearest thing that was around a pixel in the last frame would have had to be then, to show in
/// the pixel now. The pixel's own motion would depend on whether this frame's ray has hit a lamp.
ivec2 place_before(ivec2 pixel) {
    float distance = sky_distance;
    [[unroll]] for (int i = 0; i < 9; i += 2) {
        const SurfacePoint old =
            unpack_point(imageLoad(old_positions, on_screen(pixel + 2 * ivec2(i % 3 - 1, i / 3 - 1))));
        if (old.facing != 0)
            distance = min(distance, length(old.point - frame.anchor_step - frame.old_lens.eye));
    }
    vec3 origin, direction;
    ray_through(frame.lens, sample_point(pixel), origin, direction);
    const vec3 point = origin + reprojected_distance(distance) * normalize(direction);
    return pixel + ivec2(round(motion_of(sample_point(pixel), point) * vec2(frame.size)));
}

/// It goes by the last frame where it can. To measure again just where this frame's ray was lucky would dim
/// small lamps.
bool is_on_outline(ivec2 pixel) {
    const ivec2 before = place_before(pixel);
    float around = 0.0;
    float own = 0.0;
    if (frame.sample_index > 0 && inside(before, frame.size)) {
        own = imageLoad(old_lamp_cover, before).x;
        [[unroll]] for (int i = 0; i < 9; ++i)
            around += imageLoad(old_lamp_cover, on_screen(before + ivec2(i % 3 - 1, i / 3 - 1))).x;
    } else {
        for (int i = 0; i < 9; ++i) around += glares(glow_at(on_screen(pixel + ivec2(i % 3 - 1, i / 3 - 1))));
    }
    return (own > 0.0 || around > 1.1) && around < 8.99;
}

/// Alpha is 1 if the ray met glass or a mirror, beyond which this pass does not look.
vec4 glow_along(Ray eye, float limit) {
    const Hit hit = trace(frame.view_tree, eye, limit, view_steps);
    if (hit.material == missed || hit.material == blocked) return vec4(0);
    const Optics optics = optics_of(hit.material, hit.model);
    const vec3 kept = kept_by_fog(fog_before(eye.origin, eye.direction, 0.0, hit.distance));
    vec3 glow = optics.emission;
    if (optics.texture_glow > 0.0 && hit.face != no_face) {
        Path path = path_along(eye);
        path.travelled = hit.distance;
        glow = emission_found(path, hit, contact_of(frame.view_tree, eye, hit), optics, for_camera);
    }
    return vec4(kept * glow,
                optics.translucent || hit.face == no_face || is_mirror(optics.metallic, optics.roughness));
}

bool shade(ivec2 pixel) {
    if (is_opaque_pass) {
        imageStore(lamp_cover, pixel, vec4(glares(glow_at(pixel))));
        return !is_on_outline(pixel);
    }
    float cover = 0.0;
    vec4 sum = vec4(0);
    [[dont_unroll]] for (int i = 0; i < outline_rays; ++i) {
        seed_sampler(pixel, 10);
        sampler_index = sampler_index * uint(outline_rays) + uint(i);
        // While upscaling, a sample stands for one pixel of the output, around this frame's jitter.
        const vec2 middle =
            frame.size != frame.output_size ? sample_point(pixel) : (vec2(pixel) + 0.5) / vec2(frame.size);
        Ray eye = Ray(vec3(0), vec3(0), 0, 0);
        ray_through(frame.lens, middle + (draw_evenly() - 0.5) / vec2(frame.output_size), eye.origin,
                    eye.direction);
        eye.direction = normalize(eye.direction);
        const float to_blade = has_foliage() ? imageLoad(blades, pixel).w : 0.0;
        const vec4 glow = glow_along(eye, to_blade > 0.0 ? to_blade : no_limit);
        sum += glow;
        cover += glares(glow.rgb) / float(outline_rays);
    }
    const vec4 own = imageLoad(emission, pixel);
    const vec3 sky = own.rgb - glow_at(pixel);
    if (sum.a > 0.0) return true;
    imageStore(lamp_cover, pixel, vec4(cover));
    imageStore(albedo, pixel, vec4(imageLoad(albedo, pixel).rgb, outline_alpha));
    imageStore(emission, pixel, vec4(storable(sky + sum.rgb / float(outline_rays)), own.a));
    return true;
}
