// Estimates the light on a surface by one path, with shadow rays at each bounce and Russian roulette. Direct
// sunlight is returned apart from the rest, as a share, so that a cached value follows the sun's brightness.
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/landing.glsl"

const int most_bounces = 16;
const int settled_samples = 3;

struct Gathered {
    vec3 sun;  ///< As a share of `full_sunlight`.
    vec3 rest;
    bool moved;      ///< A ray from the surface met a moving model...
    bool transient;  ///< ...and it was the one to the sun.
};

/// If it `trusts_cache`, the path ends where it lands on a settled entry.
Gathered gather(Surface surface, int bounces, const bool trusts_cache) {
    Gathered sum = Gathered(vec3(0), vec3(0), false, false);
    vec3 carried = vec3(1);
    for (int bounce = 0; bounce < bounces; ++bounce) {
        const Shadow sun = sun_on(surface, draw());
        Shadow lamp = Shadow(vec3(0), 0.0, false);
        if (with_lamps) {
            const vec2 choice = draw();
            lamp = lamps_on(surface, choice, draw(), for_light);
        }
        if (with_panorama) sum.rest += carried * panorama_on(surface);
        Path path = leave(surface, draw());
        path.travelled = 1e9;  // Textures count by their mean.
        Hit hit;
        const bool lands = follow(path, hit, surface);
        if (bounce == 0) sum = Gathered(sun.light, sum.rest, lamp.moved || path.moved, sun.moved);
        sum.rest +=
            carried * (lamp.light + path.light + (bounce > 0 ? sun.light * full_sunlight() : vec3(0)));
        if (!lands) break;
        carried *= path.throughput * surface.color;
        if (trusts_cache) {
            const Entry entry = find_entry(cache_key(hit, surface), surface.point);
            if (entry.samples >= settled_samples) {
                sum.rest += carried * (entry.rest + entry.sun * full_sunlight());
                break;
            }
        }
        const float chance = min(1.5 * largest(carried), 1.0);
        if (draw().x >= chance) break;
        carried /= chance;
        surface.color = vec3(1);
        surface.metallic = 0.0;
    }
    return sum;
}
