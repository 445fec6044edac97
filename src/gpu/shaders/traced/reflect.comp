// Traces the reflection that "surfaces.comp" set aside at the first glass, water or polished surface. Where
// it lands, sunlight gets a shadow ray, and all other light comes from the radiance cache.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/landing.glsl"

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const ivec2 texel = pixel + ivec2(0, frame.mirror_row);
    const vec4 start = uintBitsToFloat(imageLoad(hit_positions, texel));
    const Ray ray = Ray(start.xyz, uintBitsToFloat(imageLoad(hit_weights, texel).xyz), 0, 0);
    const vec3 weight = imageLoad(hit_light, texel).rgb;
    seed_sampler(pixel, 5);
    Path path = path_along(ray);
    path.travelled = start.w;
    path.scattered = imageLoad(hit_weights, texel).w != 0;
    Surface surface = Surface(vec3(0), vec3(0), vec3(0), vec3(0), 0.0, 0.0, 0, 0);
    Hit hit;
    bool lands = false;
    float kept = 1.0;
    if (weight != vec3(0)) {
        lands = follow(path, hit, surface);
        if (hit.material == missed && path.ray.direction == ray.direction) {
            path.light = path.throughput * sky_at_end(path);
        } else {
            kept = exp(-fog_before(ray.origin, ray.direction, start.w, path.travelled - start.w));
        }
    }
    if (lands) path.light += path.throughput * full_sunlight() * sun_on(surface, draw()).light;
    note_landing(texel, lands, hit, surface, kept * weight * path.throughput * surface.color);
    imageStore(hit_light, texel,
               vec4(storable(kept * weight * path.light), (1.0 - kept) * luminance(weight)));
}
