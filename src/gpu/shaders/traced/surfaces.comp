// Fills the G-buffer. Each camera ray goes on through glass and mirrors to the first matt surface, whose
// position, normal, albedo and motion are stored. Emission and sky that it meets on the way are stored too,
// and its first partial reflection is set aside for "reflect.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/debug_colors.glsl"
#include "gpu/shaders/traced/paths.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return frame.size;
}

/// The reflection's ray goes in the texels that "reflect.comp" will overwrite with its hit.
void set_aside(ivec2 pixel, Reflection reflection, Path path) {
    const ivec2 texel = pixel + ivec2(0, frame.mirror_row);
    imageStore(hit_positions, texel, floatBitsToUint(vec4(reflection.origin, path.travelled)));
    // Only a path that is scattered can have stopped being the eye's.
    const uint roughened = with_glow && !path.from_eye ? 2 : uint(path.scattered);
    imageStore(hit_weights, texel, uvec4(floatBitsToUint(reflection.direction), roughened));
    imageStore(hit_light, texel, vec4(reflection.weight, 0));
}

/// What a camera's path has found, apart from its last surface.
struct View {
    float fog_share, fog_length;
    /// The distance to the first surface that cannot be seen through, for an overlay, whose rays do not
    /// bend...
    float cover;
    float stretch;  ///< ...and how much it grows for each voxel of the path, or 0 once that is found.
    float alpha;
    float debug_value;  ///< The steps or the level of the first ray.
};

void store_view(ivec2 pixel, Path path, View view, bool lands, Hit hit, Surface surface) {
    const Ray eye = eye_ray(pixel);
    const bool moved = lands && has_moved(hit);
    const vec3 shift = moved ? surface.point - vec4(surface.point, 1) * part_motion(hit.model) : vec3(0);
    const vec3 apparent_point = eye.origin + reprojected_distance(max(path.travelled, 1e-3)) * eye.direction;
    vec3 shown = path.light;
    if (frame.view == steps_view) {
        shown = false_color(sqrt(min(view.debug_value / 256.0, 1.0)));
    } else if (frame.view >= levels_view && frame.view <= albedo_view) {
        shown = lands ? surface_debug_color(surface.color, surface.normal, int(view.debug_value)) : vec3(0);
    }
    const uint flags = (moved ? moved_flag : 0) | (path.parted ? reflects_flag : 0);
    const uint finish = packUnorm4x8(vec4(0, 0, surface.metallic, surface.roughness)) | surface.medium;
    const uint lengths =
        floatBitsToUint(view.fog_length) & 0xFFFF0000u | packHalf2x16(vec2(dot(shift, surface.normal), 0));
    imageStore(positions, pixel,
               texel_of(SurfacePoint(surface.point, lands ? pack_direction(surface.normal) : 0)));
    imageStore(view_directions, pixel,
               uvec4(pack_direction(surface.view) | flags, finish,
                     surface.model | (lands ? leaf_of(hit, surface) : 0), lengths));
    imageStore(albedo, pixel, vec4(lands ? path.throughput * surface.color : vec3(0), view.alpha));
    imageStore(emission, pixel, vec4(storable(shown), view.fog_share));
    imageStore(motion, pixel,
               vec4(motion_of(sample_point(pixel), apparent_point - shift), path.travelled,
                    view.stretch == 0.0 ? view.cover : sky_distance));
}

/// How much further an unbent ray goes than one that glass has bent, to get as deep under the surface. By
/// Snell's law, the two directions give that surface's normal.
float stretch_of(Ray bent, vec3 unbent) {
    const vec3 normal = optics_of(bent.medium, bent.model).ior * bent.direction - unbent;
    const float stretch = dot(bent.direction, normal) / max(dot(unbent, normal), 1e-9);
    return bent.medium == 0 ? 1.0 : clamp(stretch, 1.0, 64.0);
}

// More states of a path: it has reached the sky, and has yet to cross the fog before that or has done so.
const int escaped = deferred + 1, escaped_fog = deferred + 2;

bool shade(ivec2 pixel) {
    seed_sampler(pixel, 1);
    Path path = path_along(eye_ray(pixel));
    View view = View(0.0, 0.0, 0.0, 1.0, 1.0, 0.0);
    const vec3 forward = path.ray.direction;
    Surface surface;
    Hit hit;
    int state;
    int crossings = 0;
    do {
        const bool straight = path.ray.medium == 0 && dot(path.ray.direction, forward) > 0.9999;
        const float to_blade = straight && has_foliage() ? imageLoad(blades, pixel).w - path.travelled : 0.0;
        hit = trace(frame.view_tree, path.ray, to_blade > 0.0 ? to_blade : no_limit, view_steps);
        if (crossings == 0) view.debug_value = float(frame.view == steps_view ? hit.steps : hit.level);
        surface = no_surface;
        const bool escapes = hit.material == missed && to_blade <= 0.0;
        // Where the sky may be left out of the picture, the fog before it goes with it.
        const bool shows_shafts = straight && frame.transparent == 0 && frame.fog_falloff > 0.0;
        if (with_fog && (escapes ? shows_shafts : path.ray.medium == 0)) {
            const float distance = escapes ? fog_to_sky : hit.distance;
            const vec3 kept =
                kept_by_fog(fog_before(path.ray.origin, path.ray.direction, path.travelled, distance));
            view.fog_share += (1.0 - kept.g) * luminance(path.throughput);
            path.throughput *= kept;
            if (straight) view.fog_length = path.travelled + distance;
        }
        if (escapes) {
            state = shows_shafts ? escaped_fog : escaped;
            if (frame.transparent != 0 && straight) view.alpha -= min(-largest(-path.throughput), 1.0);
            break;
        }
        const int medium = path.ray.medium;
        view.cover -= view.stretch * path.travelled;
        if (with_foliage && hit.material == missed) {
            // It is lit as the ground at its root is.
            surface = Surface(imageLoad(blades, pixel).xyz, vec3(0, 1, 0), vec3(0, 1, 0),
                              imageLoad(blade_colors, pixel).rgb, 0.0, 0.0, 0, 0);
            path.travelled += to_blade;
            state = landed;
        } else {
            Reflection reflection;
            state = meet(path, frame.view_tree, hit, for_camera, surface, reflection);
            if (with_mirrors && reflection.weight != vec3(0)) {
                set_aside(pixel, reflection, path);
                path.parted = true;
            }
        }
        const bool is_sheet = with_glass && is_on_face(hit) && optics_of(hit.material, hit.model).translucent;
        const bool sees_through =
            state == goes_on && (path.ray.medium != medium || hit.face == no_face || is_sheet);
        view.cover += view.stretch * path.travelled;
        if (!sees_through) view.stretch = 0.0;
        if (with_glass && view.stretch > 0.0) view.stretch = stretch_of(path.ray, forward);
    } while (with_mirrors && state == goes_on && ++crossings < max_crossings);
    if (state == deferred) return false;
    if (state >= escaped) {
        vec3 sky = sky_at_end(path);
        if (state == escaped) sky = behind_fog(sky, path.ray.origin, path.ray.direction, path.travelled);
        path.light += (path.throughput - (1.0 - view.alpha)) * sky;
        if (crossings == 0) path.travelled = sky_distance;
    }
    store_view(pixel, path, view, state == landed, hit, surface);
    return true;
}
