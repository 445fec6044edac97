// Traces light for the queued entries. A path goes on until it lands on a settled entry, so a new cache is as
// bright as it should be from its first frame, and an old one costs one bounce.
#version 460

#include "gpu/shaders/resources.glsl"
#include "gpu/shaders/direct.glsl"
#include "gpu/shaders/screen.glsl"
#include "gpu/shaders/landing.glsl"
#define QUEUE_ACCESS readonly
#include "gpu/shaders/queue.glsl"

const int most_bounces = 16, far_bounces = 2;
const int settled_samples = 3;

void main() {
    const uint position = queue_position();
    if (position >= queue_length) return;
    const ivec2 texel = queued_texel(position);
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    Surface surface =
        surface_of(place_in(imageLoad(hit_places, texel)), uvec4(0, landing.medium, landing.model, 0));
    const Entry own = find_entry(landing.key, surface.point);
    const int bounces = is_far(surface.point) ? far_bounces : most_bounces;
    seed_chance(texel, 6);
    vec3 sun = vec3(0);
    vec3 rest = vec3(0);
    vec3 carried = vec3(1);
    bool moved = false;
    bool fleeting = false;
    for (int bounce = 0; bounce < bounces; ++bounce) {
        const Shadow shadow = sun_on(surface, draw());
        if (bounce == 0) sun = shadow.light;
        if (bounce > 0) rest += carried * shadow.light * full_sunlight();
        fleeting = fleeting || (bounce == 0 && shadow.moved);
        if (with_lamps) {
            const vec2 choice = draw();
            const Shadow lamp = lamps_on(surface, choice, draw(), for_light);
            rest += carried * lamp.light;
            moved = moved || (bounce == 0 && lamp.moved);
        }
        if (with_panorama) rest += carried * panorama_on(surface);
        Path path = leave(surface, draw());
        path.travelled = 1e9;  // Textures count by their mean.
        Hit hit;
        const bool lands = follow(path, hit, surface);
        rest += carried * path.light;
        moved = moved || (bounce == 0 && path.moved);
        if (!lands) break;
        carried *= path.throughput * surface.color;
        const Entry entry = find_entry(cache_key(hit, surface), surface.point);
        if (entry.samples >= settled_samples) {
            rest += carried * (entry.rest + entry.sun * full_sunlight());
            break;
        }
        const float chance = min(1.5 * largest(carried), 1.0);
        if (draw().x >= chance) break;
        carried /= chance;
        surface.color = vec3(1);
        surface.metallic = 0.0;
    }
    const ivec2 result = cache_texel(position);
    const int samples = min(own.samples + 1, fleeting ? 1 : moved ? settled_samples : sample_limit());
    const float share = min(1.5 / (float(samples) + 0.5), 1.0);
    imageStore(fresh_light, result,
               vec4(mix(own.rest, storable(rest), share), fleeting ? fleeting_mark : samples));
    imageStore(fresh_sun, result,
               vec4(mix(own.sun, storable(sun), share), own.slot == first_slot(landing.key)));
}
