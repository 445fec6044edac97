// Fills the G-buffer. Each camera ray goes on through glass and mirrors to the first matt surface, whose
// position, normal, albedo and motion are stored. Emission and sky that it meets on the way are stored too,
// and its first partial reflection is set aside for "reflect.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/debug_colors.glsl"
#include "gpu/shaders/traced/paths.glsl"
#include "gpu/shaders/common/screen.glsl"

vec3 debug_color(Hit first, Surface surface, bool lands) {
    if (frame.view == steps_view) return false_color(sqrt(min(float(first.steps) / 256.0, 1.0)));
    return lands ? surface_debug_color(surface.color, surface.normal, first.level) : vec3(0);
}

/// `apparent_point` is where the surface seems to be, and `shift` how far it has moved since the last frame.
vec2 motion_of(vec2 point, vec3 apparent_point, vec3 shift) {
    const vec4 before = project(frame.old_lens, apparent_point - shift - frame.old_lens.eye);
    return before.w > 0.0 ? 0.5 * before.xy / before.w + 0.5 - point : vec2(4);
}

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    seed_sampler(pixel, 1);
    Ray eye = Ray(vec3(0), vec3(0), 0, 0);
    ray_through(frame.lens, sample_point(pixel), eye.origin, eye.direction);
    eye.direction = normalize(eye.direction);
    const vec4 blade = with_foliage ? imageLoad(blades, pixel) : vec4(0);

    Path path = path_along(eye);
    Surface surface = Surface(vec3(0), vec3(0), -eye.direction, vec3(0), 0.0, 0.0, 0, 0);
    Hit hit, first;
    float fog_share = 0.0;
    float fog_length = 0.0;
    float alpha = 1.0;
    int state = goes_on;
    int crossings = 0;
    do {
        const bool straight = path.ray.medium == 0 && dot(path.ray.direction, eye.direction) > 0.9999;
        const bool to_blade = straight && blade.w > path.travelled;
        hit = trace(frame.view_tree, path.ray, to_blade ? blade.w - path.travelled : no_limit, view_steps);
        if (crossings == 0) first = hit;
        if (hit.material == missed && !to_blade) {
            const float clear =
                frame.transparent != 0 && straight ? min(-largest(-path.throughput), 1.0) : 0.0;
            path.light += (path.throughput - clear) * sky_at_end(path);
            alpha -= clear;
            if (crossings == 0) path.travelled = sky_distance;
            state = ended;
            break;
        }
        if (with_fog && path.ray.medium == 0) {
            const float kept =
                exp(-fog_before(path.ray.origin, path.ray.direction, path.travelled, hit.distance));
            fog_share += (1.0 - kept) * luminance(path.throughput);
            path.throughput *= kept;
            if (straight) fog_length = path.travelled + hit.distance;
        }
        if (with_foliage && hit.material == missed) {
            // It is lit as the ground at its root is.
            surface = Surface(blade.xyz, vec3(0, 1, 0), vec3(0, 1, 0), imageLoad(blade_colors, pixel).rgb,
                              0.0, 0.0, 0, 0);
            path.travelled = blade.w;
            state = landed;
            break;
        }
        state = meet(path, frame.view_tree, hit, for_camera, surface);
    } while (with_mirrors && state == goes_on && ++crossings < max_crossings);

    const bool lands = state == landed;
    const bool debugs = frame.view >= levels_view && frame.view <= albedo_view;
    const vec3 shift =
        lands && has_moved(hit) ? surface.point - vec4(surface.point, 1) * part_motion(hit.model) : vec3(0);
    const vec3 apparent_point = eye.origin + reprojected_distance(max(path.travelled, 1e-3)) * eye.direction;
    const uint finish = packUnorm4x8(vec4(0, 0, surface.metallic, surface.roughness)) | surface.medium;
    imageStore(positions, pixel,
               texel_of(SurfacePoint(surface.point, lands ? pack_direction(surface.normal) : 0)));
    imageStore(view_directions, pixel,
               uvec4(pack_direction(surface.view) | uint(lands && has_moved(hit)) << 31, finish,
                     surface.model, floatBitsToUint(fog_length)));
    imageStore(albedo, pixel, vec4(lands ? path.throughput * surface.color : vec3(0), alpha));
    imageStore(emission, pixel,
               vec4(storable(debugs ? debug_color(first, surface, lands) : path.light), fog_share));
    imageStore(motion, pixel,
               vec4(motion_of(sample_point(pixel), apparent_point, shift), path.travelled,
                    dot(shift, surface.normal)));
    if (with_mirrors) {
        // The reflection's ray is stored in the texels that "reflect.comp" will overwrite with its hit.
        const ivec2 texel = pixel + ivec2(0, frame.mirror_row);
        imageStore(hit_positions, texel,
                   uvec4(floatBitsToUint(path.mirrored.origin), floatBitsToUint(first.distance)));
        imageStore(hit_weights, texel, uvec4(floatBitsToUint(path.mirrored.direction), path.scattered));
        imageStore(hit_light, texel, vec4(path.mirrored_weight, 0));
    }
}
