// Finds the light in the fog. For each 2x2 pixels it picks a point along the view ray, casts a shadow ray
// from there, and averages the answers over frames. Each source of light has its own band of the image, since
// one invocation for all three would need more registers.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/fog_light.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

const float longest_fog_history = 24.0;

ivec2 size_of_pass() {
    return fog_size() * ivec2(1, fog_sources);
}

ivec2 pixel_of(ivec2 texel) {
    return on_screen(2 * (texel % fog_size()) + (ivec2(frame.sample_index) >> ivec2(0, 1) & 1));
}

bool shade(ivec2 texel) {
    const int source = texel.y / fog_size().y;
    const float reach = uintBitsToFloat(imageLoad(view_directions, pixel_of(texel)).w & 0xFFFF0000u);
    const Ray eye = eye_ray(pixel_of(texel));
    const FogSpan span = fog_span(eye.origin, eye.direction, 0.0, reach);
    const float depth = fog_depth(span);
    // Thick fog counts for more where neighbours are blended, since its light shows more.
    vec4 fresh = vec4(0, 0, 0, reach > 0.0 ? 1.01 - exp(-depth) : 0.0);
    if (reach > 0.0 && (source != lamp_source || has_lamps())) {
        seed_sampler_in_blocks(texel, 8);
        const vec3 point = eye.origin + eye.direction * fog_probe(span, depth, draw_evenly().x);
        const Shadow shadow = cast_shadow(point, 0, 0, aim_from_fog(source, point, eye.direction, for_light));
        if (shadow.deferred) return false;
        fresh.rgb = storable(shadow.light) * fresh.a;
    }
    const ivec2 size = fog_size();
    const ivec2 block = texel % size;
    const ivec2 before = ivec2(round(vec2(block) + imageLoad(motion, pixel_of(texel)).xy * vec2(size)));
    const bool known = inside(before, size) && frame.sample_index > 0;
    const float frames =
        min(min(float(frame.sample_index + 1), min(longest_fog_history, frame.history_limit)),
            2.0 + float(frames_unchanged(frame.lens.eye)));
    const vec4 old = imageLoad(old_fog_light, clamp(before, ivec2(0), size - 1) + texel - block);
    imageStore(fog_light, texel, known ? mix(old, fresh, 1.0 / frames) : fresh);
    return true;
}
