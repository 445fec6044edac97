// The GPU's path tracer, which uses no cache and no filter. Each frame traces one whole path for each pixel,
// with shadow rays at every matt surface, and adds it to the picture's running mean. A dispatch does
// only some of the picture's tiles, so that it stays short.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/fog_light.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(push_constant) uniform Constants {
    uint first_tile, tile_mask;  // The mask is one less than a power of two, and covers all tiles.
};

/// With the steps of their rays, these stay inside the cap that lavapipe puts on loops.
const int most_vertices = 96;

Ray camera_ray(ivec2 pixel) {
    Ray ray = Ray(vec3(0), vec3(0), 0, 0);
    ray_through(frame.lens, (vec2(pixel) + draw_evenly()) / vec2(frame.output_size), ray.origin,
                ray.direction);
    const vec2 on_lens = frame.lens_radius * in_disc(draw_evenly());
    const vec3 offset = on_lens.x * frame.lens.right + on_lens.y * frame.lens.up;
    return Ray(ray.origin + offset, normalize(ray.direction - offset / frame.focus_distance), 0, 0);
}

void cross_fog(inout Path path, float distance) {
    const FogSpan span = fog_span(path.ray.origin, path.ray.direction, path.travelled, distance);
    const float depth = fog_depth(span);
    const vec3 point = path.ray.origin + path.ray.direction * fog_probe(span, depth, draw_evenly().x);
    const vec3 kept = kept_by_fog(depth);
    [[dont_unroll]] for (int source = sun_source; source <= panorama_source; ++source) {
        if (source == lamp_source && !has_lamps()) continue;
        const Aim aim = aim_from_fog(source, point, path.ray.direction, for_reference);
        path.light += path.throughput * (1.0 - kept) * cast_shadow(point, 0, 0, aim).light;
    }
    path.throughput *= kept;
}

vec3 direct_light(Surface surface, uint leaf) {
    vec3 sum = vec3(0);
    [[dont_unroll]] for (int source = sun_source; source <= panorama_source; ++source) {
        if (!shines(source)) continue;
        Surface lit = surface;
        if (source == sun_source && has_sun_behind(leaf, surface)) lit = inside_of(leaf, surface);
        const Shadow shadow = cast_shadow(lit, aim_at(source, lit, true, for_reference));
        sum += shadow.light * (source == sun_source ? full_sunlight() : vec3(1));
    }
    return sum;
}

/// What a path that has left the voxels finds. It has `crossed_fog` if the fog's light is counted already.
vec3 sky_reached(Path path, int bounces, bool crossed_fog) {
    const vec3 origin = path.ray.origin;
    const vec3 direction = path.ray.direction;
    if (bounces > 0)
        return sky_found(path) +
               (path.density == 0.0 ? sun_towards(direction) * cloud_shade_at(origin) : vec3(0));
    const vec3 beyond = sky_beyond_fog(origin, direction, sun_towards(direction), draw_evenly().x);
    return crossed_fog ? beyond : behind_fog(beyond, origin, direction, path.travelled);
}

/// Short runs of tiles are shuffled, so that each dispatch has its share of the picture's slow parts.
ivec2 shuffled_pixel() {
    const uint index = first_tile + gl_WorkGroupID.x;
    const uint tile = ((index >> 2) * 0x9E3779B9u << 2 | index & 3) & tile_mask;
    const uint across = (frame.output_size.x + group_side - 1) / group_side;
    return ivec2(tile % across, tile / across) * group_side + ivec2(gl_LocalInvocationID.yx);
}

void main() {
    const ivec2 pixel = shuffled_pixel();
    if (!inside(pixel, frame.output_size)) return;
    seed_sampler(pixel, 9);
    Path path = path_along(camera_ray(pixel));
    int bounces = 0;
    bool sees_through = true;
    float alpha = 1.0;
    for (int vertex = 0; vertex < most_vertices; ++vertex) {
        Tree tree = frame.light_tree;
        if (vertex == 0) tree = frame.view_tree;
        Hit hit = trace(tree, path.ray, no_limit, view_steps);
        const bool escapes = hit.material == missed;
        const bool crosses_fog = has_fog() && bounces == 0 && path.ray.medium == 0 &&
                                 (!escapes || (frame.transparent == 0 && frame.fog_falloff > 0.0));
        if (crosses_fog) cross_fog(path, escapes ? fog_to_sky : hit.distance);
        if (escapes) {
            const float clear =
                frame.transparent != 0 && sees_through ? min(-largest(-path.throughput), 1.0) : 0.0;
            path.light += (path.throughput - clear) * sky_reached(path, bounces, crosses_fog);
            alpha -= clear;
            break;
        }
        const int medium = path.ray.medium;
        Surface surface;
        Reflection none;
        const int state = meet(path, tree, hit, for_reference, surface, none);
        if (state == ended) break;
        sees_through = sees_through && path.ray.medium != medium;
        if (state == goes_on) continue;

        const vec3 gathered = path.light + path.throughput * direct_light(surface, leaf_of(hit, surface));
        const vec3 throughput = path.throughput;
        path = leave(surface, draw_evenly());
        path.light = gathered;
        path.throughput *= throughput;
        const float chance =
            ++bounces < 2 ? float(path.throughput != vec3(0)) : min(2.0 * largest(path.throughput), 1.0);
        if (draw().x >= chance) break;
        path.throughput /= chance;
    }
    const vec4 value = vec4(clamp(mix(path.light, vec3(0), isnan(path.light)), 0.0, 1e30), alpha);
    const vec4 old = frame.sample_index > 0 ? imageLoad(picture, pixel) : value;
    imageStore(picture, pixel, old + (value - old) / float(frame.sample_index + 1));
}
