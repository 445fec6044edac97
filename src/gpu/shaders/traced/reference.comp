// The GPU's path tracer, which uses no cache and no filter. Each frame traces one whole path for each pixel,
// with shadow rays at every matt surface, and adds it to the picture's running mean. A dispatch does
// only some of the picture's tiles, so that it stays short.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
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
    const float depth = fog_before(path.ray.origin, path.ray.direction, path.travelled, distance);
    const vec3 point =
        path.ray.origin + path.ray.direction * fog_probe_distance(depth, path.travelled, distance, draw().x);
    const Shadow shadow = look_up(point);
    path.light += path.throughput * (1.0 - exp(-depth)) * fog_color(path.ray.direction) * shadow.light;
    path.throughput *= exp(-depth);
}

vec3 direct_light(Surface surface) {
    vec3 sum = vec3(0);
    [[dont_unroll]] for (int source = sun_source; source <= panorama_source; ++source) {
        if (!shines(source)) continue;
        const Shadow shadow = cast_shadow(surface, aim_at(source, surface, true, for_reference));
        sum += shadow.light * (source == sun_source ? full_sunlight() : vec3(1));
    }
    return sum;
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
        if (hit.material == missed) {
            const float clear =
                frame.transparent != 0 && sees_through ? min(-largest(-path.throughput), 1.0) : 0.0;
            const vec3 sun = path.density == 0.0 ? sun_towards(path.ray.direction) : vec3(0);
            const vec3 in_view = sky_in_view(path.ray.origin, path.ray.direction, path.travelled);
            path.light += (path.throughput - clear) * (bounces == 0 ? in_view : sky_found(path) + sun);
            alpha -= clear;
            break;
        }
        if (with_fog && frame.fog_distance > 0.0 && bounces == 0 && path.ray.medium == 0)
            cross_fog(path, hit.distance);
        const int medium = path.ray.medium;
        Surface surface;
        Reflection none;
        const int state = meet(path, tree, hit, for_reference, surface, none);
        if (state == ended) break;
        sees_through = sees_through && path.ray.medium != medium;
        if (state == goes_on) continue;

        const vec3 gathered = path.light + path.throughput * direct_light(surface);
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
