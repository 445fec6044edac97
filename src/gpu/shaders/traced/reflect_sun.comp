// Casts a shadow ray to the sun from where each reflection landed, since the shadows of the radiance cache
// are too coarse to be seen in a mirror. Like the cache, it takes the surface to be matt.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/traced/cache.glsl"
#include "gpu/shaders/traced/reflections.glsl"

void main() {
    ivec2 texel;
    if (!find_reflection(texel)) return;
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    if (landing.key == 0) return;
    seed_sampler(texel, 10);
    Surface surface =
        surface_of(unpack_point(imageLoad(hit_positions, texel)), uvec4(0, landing.medium, landing.model, 0));
    surface.color = landing.weight;
    surface.metallic = 0.0;
    const vec3 sun =
        cast_shadow(surface, aim_at(sun_source, surface, false, for_light)).light * full_sunlight();
    const vec4 found = imageLoad(hit_light, texel);
    imageStore(hit_light, texel, vec4(storable(found.rgb + sun), found.a));
}
