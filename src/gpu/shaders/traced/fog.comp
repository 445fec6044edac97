// Finds the light in the fog. For each 2x2 pixels it picks a point along the view ray, casts shadow rays from
// there, and averages the answers over frames.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/fog_light.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return (frame.size + 1) / 2;
}

const float longest_fog_history = 16.0;

ivec2 pixel_of(ivec2 block) {
    return on_screen(2 * block + (ivec2(frame.sample_index) >> ivec2(0, 1) & 1));
}

bool shade(ivec2 block) {
    const float reach = uintBitsToFloat(imageLoad(view_directions, pixel_of(block)).w & 0xFFFF0000u);
    Ray eye = Ray(vec3(0), vec3(0), 0, 0);
    ray_through(frame.lens, sample_point(pixel_of(block)), eye.origin, eye.direction);
    eye.direction = normalize(eye.direction);
    const FogSpan span = fog_span(eye.origin, eye.direction, 0.0, reach);
    const float depth = fog_depth(span);
    vec4 fresh = vec4(0);
    if (reach > 0.0) {
        seed_sampler_in_blocks(block, 8);
        const vec3 point = eye.origin + eye.direction * fog_probe(span, depth, draw_evenly().x);
        const Shadow shadow = light_in_fog(point, eye.direction, for_light);
        if (shadow.deferred) return false;
        // Thick fog counts for more where neighbours are blended, since its light shows more.
        fresh = vec4(storable(shadow.light), 1) * (1.01 - exp(-depth));
    }
    const ivec2 size = size_of_pass();
    const ivec2 before = ivec2(round(vec2(block) + imageLoad(motion, pixel_of(block)).xy * vec2(size)));
    const bool known = inside(before, size) && frame.sample_index > 0;
    const float frames =
        min(min(float(frame.sample_index + 1), min(longest_fog_history, frame.history_limit)),
            2.0 + float(frames_unchanged(frame.lens.eye)));
    const vec4 old = imageLoad(old_fog_light, clamp(before, ivec2(0), size - 1));
    imageStore(fog_light, block, known ? mix(old, fresh, 1.0 / frames) : fresh);
    return true;
}
