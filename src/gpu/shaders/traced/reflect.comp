// Traces the reflection that "surfaces.comp" set aside at the first glass, water or polished surface, for the
// pixels that it queued. Where one lands, "reflect_sun.comp" adds sunlight, and all other light comes from
// the radiance cache.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/paths.glsl"
#include "gpu/shaders/traced/landing.glsl"
#include "gpu/shaders/traced/reflections.glsl"

// The hit images again. Under names of their own, their descriptors hold no registers during the rays.
// A driver may take the names for different images, which is safe since the stores depend on these loads.
layout(binding = ray_origins_slot, rgba32ui) uniform readonly uimage2D ray_origins;
layout(binding = ray_directions_slot, rgba32ui) uniform readonly uimage2D ray_directions;

void main() {
    ivec2 texel;
    if (!find_reflection(texel)) return;
    seed_sampler(texel, 5);
    const vec4 start = uintBitsToFloat(imageLoad(ray_origins, texel));
    const uvec4 heading = imageLoad(ray_directions, texel);
    const vec3 direction = uintBitsToFloat(heading.xyz);
    Path path = path_along(Ray(start.xyz, direction, 0, 0));
    path.travelled = start.w;
    path.scattered = heading.w != 0;
    path.from_eye = heading.w != 2;
    Hit hit;
    Surface surface;
    const bool lands = follow(path, hit, surface) == landed;
    vec3 kept = vec3(1);
    if (hit.material == missed && path.ray.direction == direction) {
        path.light =
            path.throughput * behind_fog(sky_at_end(path), path.ray.origin, direction, path.travelled);
    } else {
        kept = kept_by_fog(fog_before(start.xyz, direction, start.w, path.travelled - start.w));
    }
    const vec3 weight = imageLoad(hit_light, texel).rgb;
    imageStore(hit_light, texel,
               vec4(storable(kept * weight * path.light), (1.0 - kept.g) * luminance(weight)));
    note_landing(texel, lands, hit, surface, kept * weight * path.throughput * surface.color);
}
