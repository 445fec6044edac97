// Shades the layer of glass or water that has just been peeled, and adds it to the pixel's light and
// transmittance. Its reflection is found by marching a ray through the depths on the screen, and is the sky
// if that fails.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/lighting.glsl"

layout(binding = layer_attributes_slot, rgba32ui) uniform uimage2D layer_attributes;
layout(binding = layer_distances_slot, rgba32ui) uniform uimage2D layer_distances;

layout(push_constant) uniform Constants {
    int mirror_steps;
};

/// Where a point is on the screen, from 0 to 1, and how far it is behind the solid there.
vec3 behind_screen(vec3 point) {
    const vec3 from_eye = point - frame.lens.eye;
    const vec4 projected = project(frame.lens, from_eye);
    const vec2 at = projected.z > 0.0 ? 0.5 * projected.xy / projected.w + 0.5 : vec2(-1);
    const float solid = imageLoad(motion, on_screen(ivec2(at * vec2(frame.size)))).z;
    return vec3(at, (frame.lens.parallel_distance > 0.0 ? projected.z : length(from_eye)) - solid);
}

/// The last picture at a point of this one. It fades into `beyond` at the edges.
vec3 last_seen_at(vec2 at, vec3 beyond) {
    const vec2 moved = imageLoad(motion, on_screen(ivec2(at * vec2(frame.size)))).xy;
    const vec2 margin = min(at, 1.0 - at);
    return mix(beyond, textureLod(old_picture, at + moved, 0.0).rgb,
               min(30.0 * min(margin.x, margin.y), 1.0));
}

/// The last picture where a reflection meets a solid on the screen, or else `missed`.
vec3 mirrored_on_screen(vec3 point, vec3 direction, float distance, vec3 missed) {
    const float growth = pow(2000.0, 1.0 / float(max(mirror_steps, 1)));
    float near = 0.0;
    float far = 0.01 * distance * pow(growth, draw_evenly().x);
    vec3 met = vec3(-1);
    for (int i = 0; i < mirror_steps && frame.sample_index > 0; ++i, near = far, far *= growth) {
        met = behind_screen(point + far * direction);
        if (met.xy != clamp(met.xy, 0.0, 1.0)) return missed;
        if (met.z > 0.0 && met.z < 0.7 * far) break;
        met.z = -1.0;
    }
    if (met.z <= 0.0) return missed;
    // Without these halvings, a step's length would draw a small lamp out into a streak.
    for (int i = 0; i < 4; ++i) {
        const float middle = 0.5 * (near + far);
        const vec3 there = behind_screen(point + middle * direction);
        if (there.z > 0.0) met = there;
        near = there.z > 0.0 ? near : middle;
        far = there.z > 0.0 ? middle : far;
    }
    return last_seen_at(met.xy, missed);
}

/// The sky in a direction, with its clouds if it is on the screen. The sun is left to `glint`.
vec3 sky_on_screen(vec3 direction, vec3 plain) {
    if (!with_sky_detail || frame.sample_index == 0 || frame.transparent != 0) return plain;
    const vec3 met = behind_screen(frame.lens.eye + 0.5 * sky_distance * direction);
    const bool shown = met.xy == clamp(met.xy, 0.0, 1.0) && met.z < 0.0;
    return shown ? min(last_seen_at(met.xy, plain), plain + 0.5 * full_sunlight()) : plain;
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const Fragment f = fragment_in(imageLoad(layer_attributes, pixel), imageLoad(layer_distances, pixel));
    if (f.distance == 0.0 || f.distance >= imageLoad(motion, pixel).z) return;
    seed_sampler(pixel, 11);
    const Ray eye = eye_ray(pixel);
    const Optics optics = optics_of(f.material, f.model);
    Transport transport = transport_to(pixel, eye, f.distance, f.light.x, 1.0);
    // A translucent face has no inside. It tints as one voxel of its material would, and mirrors nothing.
    const int shape = with_faces && f.level == 0 ? shape_texel(f.material, f.model) : 0;
    const bool is_sheet = shape != 0 && shape_at(shape).face_count > 0;
    vec4 beyond = f.from_behind ? vec4(0) : vec4(optics.absorption, f.light.x);
    if (is_sheet) beyond = vec4(imageLoad(medium, pixel).rgb, imageLoad(through, pixel).a);
    if (!f.from_behind) {
        const vec3 point = eye.origin + f.distance * eye.direction;
        const vec3 normal = rippled(optics, point, f.normal, -eye.direction);
        const vec3 onwards = reflect(eye.direction, normal);
        const float sun = sunlit(point, f);
        const float reflected =
            is_sheet ? 0.0 : glass_fresnel(max(-dot(eye.direction, normal), 1e-3), optics.ior);
        const vec3 sky = behind_fog(sky_towards(onwards).rgb, point, onwards, f.distance);
        const vec3 missed = sky_on_screen(onwards, sky) * sky_share(f.light.x);
        const vec3 mirrored = mirrored_on_screen(point, onwards, f.distance, missed) +
                              sun * glint(normal, -eye.direction, optics.roughness);
        // A cloud looks about as solid as two voxels of it are.
        const float clear = optics.transmission * (is_sheet ? 1.0 : exp(-2.0 * optics.cloudiness));
        transport.light +=
            transport.through * (frame.mirror_gain * clear * reflected * mirrored +
                                 (frame.view == 0 ? seen_emission(optics, f.color) : vec3(0)) +
                                 (1.0 - clear) * radiance_of(f, optics, point, -eye.direction, 1.0, sun));
        transport.through *= clear * (1.0 - reflected);
        if (is_sheet) transport.through *= exp(-optics.absorption);
    }
    imageStore(emission, pixel, vec4(storable(transport.light), 0));
    imageStore(through, pixel, vec4(transport.through, beyond.a));
    imageStore(medium, pixel, vec4(beyond.rgb, f.distance));
}
