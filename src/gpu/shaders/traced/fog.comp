// Finds how much of the fog is lit, so that fog in a cave does not glow. For each 2x2 pixels it picks a point
// along the view ray, casts a ray straight up for the sky, and averages the answers over frames.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return (frame.size + 1) / 2;
}

bool shade(ivec2 block) {
    const ivec2 size = size_of_pass();
    const ivec2 pixel = on_screen(2 * block + (ivec2(frame.sample_index) >> ivec2(0, 1) & 1));
    const float reach = uintBitsToFloat(imageLoad(view_directions, pixel).w & 0xFFFF0000u);
    Ray eye = Ray(vec3(0), vec3(0), 0, 0);
    ray_through(frame.lens, sample_point(pixel), eye.origin, eye.direction);
    eye.direction = normalize(eye.direction);
    const float depth = fog_before(eye.origin, eye.direction, 0.0, reach);
    vec2 fresh = vec2(0);
    if (reach > 0.0) {
        seed_sampler(block, 8);
        const vec3 point =
            eye.origin + eye.direction * fog_probe_distance(depth, 0.0, reach, draw_evenly().x);
        const Shadow shadow = look_up(point);
        if (shadow.deferred) return false;
        fresh = vec2(luminance(shadow.light), 1) * (1.0 - exp(-depth) + 1e-3);
    }
    const ivec2 before = ivec2(round(vec2(block) + imageLoad(motion, pixel).xy * vec2(size)));
    const bool known = inside(before, size) && frame.sample_index > 0;
    const float frames =
        min(min(float(frame.sample_index + 1), 12.0), 2.0 + float(frames_unchanged(eye.origin)));
    const vec2 old = imageLoad(old_fog_light, clamp(before, ivec2(0), size - 1)).xy;
    imageStore(fog_light, block, vec4(known ? mix(old, fresh, 1.0 / frames) : fresh, 0, 0));
    return true;
}
