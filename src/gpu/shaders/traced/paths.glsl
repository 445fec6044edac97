// Scattering at surfaces, by the same model as the CPU path tracer. `leave` starts a path from a matt
// surface, `meet` handles one hit, and `follow` repeats that through glass and mirrors until the path lands
// on the next matt surface.
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/rays/smooth_color.glsl"
#include "gpu/shaders/common/sampler.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/eye_ray.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/sky.glsl"
#include "render/shading/surface.h"

/// Surfaces of glass and mirrors that a ray may meet before it counts as blocked.
const int max_crossings = 32, max_bounce_crossings = 16;

/// A point that scatters light widely.
struct Surface {
    vec3 point;
    vec3 normal;  ///< Zero in a cloud.
    vec3 view;    ///< Back along the path.
    vec3 color;
    float metallic;
    float roughness;
    int medium;
    int model;  ///< Of the medium.
};

const Surface no_surface = Surface(vec3(0), vec3(0), vec3(0), vec3(0), 0.0, 0.0, 0, 0);

struct Path {
    Ray ray;
    vec3 throughput;
    vec3 light;      ///< Found on the way.
    float density;   ///< Of its direction; 0 unless shadow rays from its last surface count what it finds.
    bool from_air;   ///< Whether that surface was in air.
    bool moved;      ///< It has met a moving model.
    bool scattered;  ///< It has met rough glass.
    float travelled;
    bool parted;    ///< For the camera: it has parted from a reflection, which only the first may do.
    bool from_eye;  ///< It has met only clear glass and mirrors, so it sees `texture_glow`.
};

/// A reflection that a camera's path has just parted from.
struct Reflection {
    vec3 origin, direction;
    vec3 weight;  ///< Zero if there is none.
};

Path path_along(Ray ray) {
    return Path(ray, vec3(1), vec3(0), 0.0, true, false, false, 0.0, false, true);
}

/// Turns +Z into a normal. Its transpose turns back.
mat3 frame_of(vec3 normal) {
    const vec3 z = normal == vec3(0) ? vec3(0, 0, 1) : normal;
    const vec3 x = normalize(abs(z.y) < 0.9 ? vec3(-z.z, 0, z.x) : vec3(0, z.z, -z.y));
    return mat3(x, cross(z, x), z);
}

vec3 view_in(mat3 axes, vec3 view) {
    const vec3 local = view * axes;
    return vec3(local.xy, max(local.z, 1e-6));
}

/// The BSDF times the cosine for light from a direction, and the density with which `leave` samples that
/// direction.
BsdfValue evaluate_bsdf(Surface surface, vec3 direction) {
    if (with_glass && surface.normal == vec3(0))
        return BsdfValue(surface.color / (4.0 * pi), 1.0 / (4.0 * pi));
    const float cosine = max(dot(surface.normal, direction), 0.0);
    BsdfValue response = BsdfValue(surface.color * (cosine / pi), cosine / pi);
    if (with_metal && surface.metallic > 0.0 && cosine > 0.0) {
        const mat3 axes = frame_of(surface.normal);
        const BsdfValue metal = evaluate_metal(surface.color, ggx_alpha(surface.roughness),
                                               view_in(axes, surface.view), direction * axes);
        response = BsdfValue(mix(response.value, metal.value, surface.metallic),
                             mix(response.density, metal.density, surface.metallic));
    }
    return response;
}

/// Starts the next stretch of a path, which counts on shadow rays from the surface for the lights.
Path leave(Surface surface, vec2 u) {
    const mat3 axes = frame_of(surface.normal);
    BsdfSample scatter = BsdfSample(cosine_direction(u), surface.color, 1.0);
    if (with_glass && surface.normal == vec3(0)) scatter.direction = cap_direction(u, 2.0);
    if (with_metal && draw().x < surface.metallic)
        scatter = scatter_metal(surface.color, ggx_alpha(surface.roughness), view_in(axes, surface.view), u);
    Path path =
        path_along(Ray(surface.point, normalize(axes * scatter.direction), surface.medium, surface.model));
    path.throughput = scatter.weight;
    path.density = has_panorama() ? max(evaluate_bsdf(surface, path.ray.direction).density, 1e-9) : 1.0;
    path.from_air = surface.medium == 0;
    path.from_eye = false;
    return path;
}

/// The part of the sky that a path counts on reaching it.
vec3 sky_found(Path path) {
    const vec4 sky = sky_towards(path.ray.direction);
    return has_panorama() && path.density > 0.0 ? sky.rgb * mis_weight(path.density, sky.a) : sky.rgb;
}

/// The sky at the end of a path from the camera, with no fog. Few that rough glass has scattered find the
/// sun, and those would show as sparks.
vec3 sky_at_end(Path path) {
    const vec3 disc = sun_towards(path.ray.direction);
    return sky_beyond_fog(path.ray.origin, path.ray.direction,
                          path.scattered ? min(disc, 4.0 * full_sunlight()) : disc, draw_evenly().x);
}

/// Whether the voxel, if it emits, is one that shadow rays are aimed at.
bool among_lamps(Hit hit) {
    return with_lamps && hit.level == 0 && hit.in_chunk;
}

// Who follows a path. Where it could go two ways, the camera takes both and the others choose at random.
const int for_camera = 0, for_light = 1, for_reference = 2;
// What a hit did to a path: ended it, reflected or refracted it, stopped it on a matt surface, or showed
// that an opaque pass must leave it to the queue.
const int ended = 0, goes_on = 1, landed = 2, deferred = 3;

bool is_mirror(float metallic, float roughness) {
    return metallic > 0.0 && roughness < sharp_roughness;
}

void meet_glass(inout Path path, Hit hit, Contact contact, Optics from, Optics into, float choice,
                const int user, inout Reflection reflection) {
    const float eta = into.ior / from.ior;
    const bool sees_ripples = with_ripples && user != for_light && path.density == 0.0;
    Optics water = into;
    if (from.ripples > 0.0) water = from;
    const mat3 axes = frame_of(
        sees_ripples ? rippled(water, contact.before, contact.normal, -path.ray.direction) : contact.normal);
    const vec3 view = view_in(axes, -path.ray.direction);
    const float roughness = max(from.roughness, into.roughness);
    const float reflected = glass_fresnel(view.z, eta);
    const vec2 u = user == for_camera ? draw_evenly() : draw();
    path.scattered = path.scattered || roughness > 0.0;
    if (with_glow && eta != 1.0 && roughness >= sharp_roughness) path.from_eye = false;
    if (user == for_camera) {
        choice = 0.9999;
        if (path.ray.medium == 0 && !path.parted && eta != 1.0) {
            reflection = Reflection(contact.before, axes * scatter_glass(eta, roughness, view, u, -1.0),
                                    path.throughput * reflected);
            path.throughput *= 1.0 - reflected;
        }
    }
    bool crosses = true;
    if (eta != 1.0) {
        const vec3 scattered = scatter_glass(eta, roughness, view, u, choice);
        crosses = scattered.z < 0.0;
        if (crosses) path.throughput /= eta * eta;
        path.ray.direction = axes * scattered;
        if (sees_ripples || with_smooth)
            path.ray.direction = on_side(path.ray.direction, contact.facet, crosses);
    }
    path.ray.origin = crosses ? contact.beyond : contact.before;
    if (crosses) enter(path.ray, hit);
    // A shadow ray from the air stands for paths that are reflected whole, and for no other reflection.
    if (!crosses && (!path.from_air || reflected < 1.0)) path.density = 0.0;
}

/// Returns whether the path has gone on as a reflection. Otherwise `surface` is what is left to light.
bool meet_mirror(inout Path path, inout Surface surface, inout Reflection reflection) {
    const mat3 axes = frame_of(surface.normal);
    const BsdfSample scatter =
        scatter_metal(surface.color, ggx_alpha(surface.roughness), view_in(axes, surface.view), draw());
    const Ray mirrored = Ray(surface.point, axes * scatter.direction, surface.medium, surface.model);
    if (surface.metallic == 1.0) {
        path.ray = mirrored;
        path.throughput *= scatter.weight;
        path.density = 0.0;
        return true;
    }
    if (path.ray.medium == 0 && !path.parted) {
        reflection = Reflection(mirrored.origin, mirrored.direction,
                                path.throughput * scatter.weight * surface.metallic);
        surface.color *= 1.0 - surface.metallic;
        surface.metallic = 0.0;
    }
    return false;
}

/// How wide a patch of a surface stands for the point that a path hit.
float patch_width(Path path, Hit hit, vec3 normal, const int user) {
    if (user == for_reference) return 0.0;
    const float slant = inversesqrt(max(-dot(path.ray.direction, normal), 0.02));
    const float zoom = with_models && hit.model != 0 ? length(vec4(normal, 0) * into_part(hit.model)) : 1.0;
    // Each frame samples another part of the pixel, which does half of the averaging.
    const float output_pixel = footprint(path.travelled) * float(frame.size.y) / float(frame.output_size.y);
    return zoom * slant * (user == for_camera ? 0.5 * output_pixel : output_pixel);
}

/// Finishes a surface that is smooth, and makes its hit that of a block's face with the same
/// air before it, which is how the radiance cache knows it.
void land_on_triangle(inout Surface surface, inout Hit hit, Contact contact, float width, const int user) {
    Optics own = optics_of(hit.material, hit.model);
    own.variation = 0.0;
    surface.color = user == for_light ? color_at(own, contact.voxel, contact.within, hit.face, width)
                                      : smooth_color(hit.material, hit.model, contact, width);
    // The ray for a leaf's backlight must start just under the triangle.
    if (!own.backlit) surface.point += contact.lift;
    hit.voxel = contact.open_voxel - normal_of(hit.face);
    hit.part = whole_cube;
}

/// What a path finds a hit to emit.
vec3 emission_found(Path path, Hit hit, Contact contact, Optics optics, const int user) {
    if (!with_glow || !path.from_eye || optics.texture_glow == 0.0) return optics.emission;
    const float width = patch_width(path, hit, contact.normal, user);
    if (with_smooth && hit.part >= first_triangle)
        return optics.texture_glow * smooth_color(hit.material, hit.model, contact, width);
    return optics.texture_glow * (is_on_face(hit)
                                      ? color_on_face(optics, contact.voxel, contact.within, -hit.part, width)
                                      : color_at(optics, contact.voxel, contact.within, hit.face, width));
}

/// Takes a path to what its ray hit. If it has `landed`, its throughput leaves out the surface's colour.
int meet(inout Path path, Tree terrain, inout Hit hit, const int user, out Surface surface,
         out Reflection reflection) {
    // Both are set on every way out, or their old values would hold registers during the next ray.
    surface = no_surface;
    reflection = Reflection(vec3(0), vec3(0), vec3(0));
    const Optics from = optics_of(path.ray.medium, path.ray.model);
    const Optics into = optics_of(hit.material, hit.model);
    if ((defers_glass && into.translucent) || (defers_mirrors && is_mirror(into.metallic, into.roughness)))
        return deferred;
    path.moved = path.moved || has_moved(hit);
    if (with_glass && path.ray.medium != 0) {
        const float free_path = -log(1.0 - draw().x) / max(from.cloudiness, 1e-20);
        if (from.cloudiness > 0.0 && free_path < hit.distance) {
            path.travelled += free_path;
            hit.face = no_face;
            surface = Surface(path.ray.origin + 0.9999 * free_path * path.ray.direction, vec3(0),
                              -path.ray.direction, from.color, 0.0, 0.0, path.ray.medium, path.ray.model);
            return landed;
        }
        path.throughput *= exp(-from.absorption * hit.distance);
    }
    path.travelled += hit.distance;
    if (hit.material == blocked) return ended;
    if (hit.face == no_face) {
        enter(path.ray, hit);
        return with_glass && into.translucent ? goes_on : ended;
    }
    const Contact contact = contact_of(terrain, path.ray, hit);
    if (path.density == 0.0 || !among_lamps(hit))
        path.light += path.throughput * emission_found(path, hit, contact, into, user);
    const vec2 choice = user == for_camera ? draw_evenly() : draw();
    if (with_glass && choice.x < into.transmission) {
        if (is_on_face(hit)) {
            // A translucent face has no inside. It tints as one voxel of its material would, and bends
            // nothing.
            path.throughput *= exp(-into.absorption);
            path.ray.origin = contact.beyond;
        } else {
            meet_glass(path, hit, contact, from, into, choice.y, user, reflection);
        }
        return path.throughput == vec3(0) ? ended : goes_on;
    }
    const float width = patch_width(path, hit, contact.normal, user);
    surface = Surface(contact.before, contact.normal, -path.ray.direction,
                      color_at(into, contact.voxel, contact.within, hit.face, width),
                      with_metal ? into.metallic : 0.0, into.roughness, path.ray.medium, path.ray.model);
    if (is_on_face(hit)) surface.color = color_on_face(into, contact.voxel, contact.within, -hit.part, width);
    const bool on_triangle = hit.part >= first_triangle;
    if (with_smooth && on_triangle) land_on_triangle(surface, hit, contact, width, user);
    if (with_metal && user != for_camera) surface.metallic = float(choice.y < surface.metallic);
    if (with_metal && with_mirrors && is_mirror(surface.metallic, surface.roughness) &&
        meet_mirror(path, surface, reflection))
        return path.throughput == vec3(0) ? ended : goes_on;
    return landed;
}

/// Follows a ray of light until it has `ended`, `landed` or been `deferred`. It never finds the sun.
int follow(inout Path path, out Hit hit, out Surface surface) {
    int state;
    int crossings = 0;
    do {
        hit = trace(frame.light_tree, path.ray, no_limit, frame.light_steps);
        Reflection none;
        surface = no_surface;
        state = ended;
        if (hit.material == missed) {
            path.light += path.throughput * sky_found(path);
        } else {
            state = meet(path, frame.light_tree, hit, for_light, surface, none);
        }
    } while (with_mirrors && state == goes_on && ++crossings < max_bounce_crossings);
    return state == goes_on ? ended : state;
}

/// The surface in a pixel of the G-buffer, but white, since the albedo is applied after filtering.
Surface surface_of(SurfacePoint position, uvec4 view_texel) {
    const vec4 finish = unpackUnorm4x8(view_texel.y);
    const vec3 normal = unpack_direction(position.facing);
    const int medium = int(view_texel.y & 0xFFFFu);
    return Surface(position.point, normal == vec3(0) ? normal : normalize(normal),
                   normalize(unpack_direction(view_texel.x)), vec3(1), finish.z, finish.w, medium,
                   medium == 0 ? 0 : int(view_texel.z));
}

/// The material of a hit in air, and its model << 16, if the sun shines through it. Otherwise 0.
uint leaf_of(Hit hit, Surface surface) {
    const bool is_leaf = with_backlight && surface.medium == 0 && hit.model < 65536 &&
                         optics_of(hit.material, hit.model).backlit;
    return is_leaf ? uint(hit.material | hit.model << 16) : 0;
}

bool has_sun_behind(uint leaf, Surface surface) {
    return with_backlight && leaf != 0 && dot(surface.normal, frame.sun_direction) < 0.0;
}

/// The inside of a leaf's face. A shadow ray from there is dimmed until it leaves that material. A cross or a
/// cut-out is a sheet, which counts as one voxel.
Surface inside_of(uint leaf, Surface surface) {
    const int material = int(leaf & 0xFFFFu);
    const int model = int(leaf >> 16);
    const int shape = with_shapes ? shape_texel(material, model) : 0;
    const bool sheet = shape != 0 && (shape_at(shape).box_count == 0 || shape_at(shape).face_count > 0 ||
                                      (shape_at(shape).flags & shape_is_cut) != 0);
    const float inset = max(0.01, largest(abs(surface.point)) * (with_smooth ? 4e-5 : 4e-6));
    return Surface(surface.point - inset * surface.normal, -surface.normal, -surface.view,
                   sheet ? surface.color * exp(-optics_of(material, model).absorption) : surface.color, 0.0,
                   0.0, sheet ? 0 : material, sheet ? 0 : model);
}
