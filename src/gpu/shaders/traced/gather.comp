// Estimates the light on surfaces by one path each, with shadow rays at every bounce and Russian roulette.
// Direct sunlight is kept apart from the rest, as a share, so that a cached value follows the sun's
// brightness. This is the largest real-time shader, so one pipeline does three jobs:
// - It refreshes the queued entries of the radiance cache, into copies that "cache_store.comp" writes back.
//   A path goes on until it lands on an entry with enough samples, so a new cache is as bright as it should
//   be from its first frame, and an old one costs one bounce.
// - It traces whole paths from a few pixels, with no cache, for "validate_history.comp".
// - It lights the six faces of each point that is measured, for "point_light.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/landing.glsl"
#include "gpu/shaders/traced/probes.glsl"
#include "gpu/shaders/overlay/points.glsl"
#define ONLY_READS_QUEUE
#include "gpu/shaders/traced/queue.glsl"

layout(push_constant) uniform Constants {
    int job;
};

const int most_bounces = 16, far_bounces = 2;
const int settled_samples = 3;
/// The most light, at the exposure before the eye adapts, that a path takes from a lamp where it lands on an
/// entry that has not settled. One path that lands beside a lamp would otherwise make its own entry glow for
/// many frames.
const float brightest_bounce = 16.0;

/// A white surface, packed as in the G-buffer, since it is held during every shadow ray.
struct Vertex {
    SurfacePoint position;
    uvec3 view;
};

Surface surface_of(Vertex vertex) {
    return surface_of(vertex.position, uvec4(vertex.view, 0));
}

Vertex matt_vertex(SurfacePoint position, int medium, int model) {
    return Vertex(position, uvec3(0, medium, model));
}

// Bits of `Gathered::met`. The first rays met a moving model, and the one to the sun did.
const uint met_moving = 1, sun_met_moving = 2;

struct Gathered {
    uvec2 sun;  ///< Three half floats, as a share of `full_sunlight`.
    vec3 rest;
    uint met;
};

void add_direct_light(Vertex vertex, vec3 carried, bool first, inout Gathered sum) {
    [[dont_unroll]] for (int source = sun_source; source <= panorama_source; ++source) {
        if (!shines(source)) continue;
        const Surface surface = surface_of(vertex);
        Shadow shadow = cast_shadow(surface, aim_at(source, surface, false, for_light));
        if (source == lamp_source && job == cache_job && !first)
            shadow.light *=
                min(brightest_bounce * exp2(-frame.exposure) / (largest(shadow.light) + 1e-9), 1.0);
        if (first && source == sun_source) {
            const vec3 share = storable(shadow.light);
            sum.sun = uvec2(packHalf2x16(share.rg), packHalf2x16(share.bb));
        } else {
            sum.rest += carried * shadow.light * (source == sun_source ? full_sunlight() : vec3(1));
        }
        if (first && shadow.moved && source != panorama_source)
            sum.met |= source == sun_source ? sun_met_moving : met_moving;
    }
}

Gathered gather(Vertex vertex, int bounces) {
    Gathered sum = Gathered(uvec2(0), vec3(0), 0);
    vec3 carried = vec3(1);
    for (int bounce = 0; bounce < bounces; ++bounce) {
        add_direct_light(vertex, carried, bounce == 0, sum);
        Path path = leave(surface_of(vertex), draw());
        path.travelled = 1e9;  // Textures count by their mean.
        path.throughput *= carried;
        path.light = sum.rest;
        Hit hit;
        Surface surface;
        const bool lands = follow(path, hit, surface) == landed;
        sum.rest = path.light;
        if (bounce == 0 && path.moved) sum.met |= met_moving;
        if (!lands) break;
        carried = path.throughput * surface.color;
        vertex = matt_vertex(SurfacePoint(surface.point, pack_direction(surface.normal)), surface.medium,
                             surface.model);
        if (job != probe_job) {
            const Entry entry = find_entry(cache_key(hit, surface), surface.point);
            if (entry.samples >= settled_samples) {
                sum.rest += carried * (entry.rest + entry.sun * full_sunlight());
                break;
            }
        }
        const float chance = min(1.5 * largest(carried), 1.0);
        if (draw().x >= chance) break;
        carried /= chance;
    }
    return sum;
}

/// Where a path starts. It also seeds the sampler.
Vertex start_of(uint path) {
    if (job == cache_job) {
        const ivec2 texel = queued_texel(path);
        const Landing landing = landing_in(imageLoad(hit_weights, texel));
        seed_sampler(texel, 6);
        return matt_vertex(unpack_point(imageLoad(hit_positions, texel)), landing.medium, landing.model);
    }
    seed_sampler(gathered_texel(path), 12 + job);
    if (job == probe_job) {
        const ivec2 pixel = pixel_of_probe(path);
        return Vertex(unpack_point(imageLoad(positions, pixel)), imageLoad(view_directions, pixel).xyz);
    }
    const LightPoint point = light_point(path / (6 * paths_a_face));
    const vec3 normal = vec3(normal_of(int(path / paths_a_face % 6)));
    return matt_vertex(SurfacePoint(point.position, pack_direction(normal)), point.medium, 0);
}

/// Blends a new path into a copy of its entry of the cache.
void blend_with_entry(uint path, uint met, inout vec4 rest, inout vec4 sun) {
    const ivec2 texel = queued_texel(path);
    const uint key = landing_in(imageLoad(hit_weights, texel)).key;
    const Entry own = find_entry(key, unpack_point(imageLoad(hit_positions, texel)).point);
    const bool transient = (met & sun_met_moving) != 0;
    const int samples = min(own.samples + 1, transient ? 1 : met != 0 ? settled_samples : sample_limit());
    const float share = min(1.5 / (float(samples) + 0.5), 1.0);
    rest = vec4(mix(own.rest, rest.rgb, share), transient ? transient_mark : samples);
    sun = vec4(mix(own.sun, sun.rgb, share), own.slot == first_slot(key));
}

void main() {
    const uint path = queue_position();
    const uint paths = job == cache_job   ? queue_length
                       : job == probe_job ? probes_across * probes_across
                                          : frame.point_count * 6 * paths_a_face;
    if (path >= paths) return;
    const Vertex start = start_of(path);
    const bool cheap = job == cache_job && is_far(start.position.point);
    const Gathered fresh = gather(start, start.position.facing == 0 ? 0 : cheap ? far_bounces : most_bounces);
    vec4 rest = vec4(storable(fresh.rest), 0);
    vec4 sun = vec4(unpackHalf2x16(fresh.sun.x), unpackHalf2x16(fresh.sun.y));
    if (job == cache_job) blend_with_entry(path, fresh.met, rest, sun);
    imageStore(fresh_light, gathered_texel(path), rest);
    imageStore(fresh_sun, gathered_texel(path), sun);
}
