// Adds a shadow ray to the emitters, and one to a panorama, to the light of each bounce ray.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"

void main() {
    const ivec2 block = this_pixel();
    if (!inside(block, light_size())) return;
    const ivec2 pixel = caster_of(block);
    const Place place = place_in(imageLoad(places, pixel));
    if (place.facing == 0) return;
    seed_chance_in_blocks(block, 4);
    const Surface surface = surface_of(place, imageLoad(ways, pixel));
    vec4 found = imageLoad(hit_light, block);
    if (with_lamps) {
        const vec2 choice = draw_evenly();
        const Shadow shadow = lamps_on(surface, choice, draw_evenly(), for_light);
        found = vec4(found.rgb + frame.lamp_gain * shadow.light, max(found.a, float(shadow.moved)));
    }
    if (with_panorama) found.rgb += frame.bounce_gain * panorama_on(surface);
    imageStore(hit_light, block, vec4(storable(found.rgb), found.a));
}
