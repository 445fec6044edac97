// Direct light from glowing voxels and from a panorama, with one shadow ray to each. It is added to the light
// of the pixel's bounce ray, so that both are filtered together.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"

void main() {
    const ivec2 block = this_pixel();
    if (!inside(block, light_size())) return;
    const ivec2 pixel = caster_of(block);
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    if (position.facing == 0) return;
    seed_sampler_in_blocks(block, 4);
    const Surface surface = surface_of(position, imageLoad(view_directions, pixel));
    vec4 found = imageLoad(hit_light, block);
    if (with_lamps) {
        const vec2 choice = draw_evenly();
        const Shadow shadow = lamps_on(surface, choice, draw_evenly(), for_light);
        found = vec4(found.rgb + frame.lamp_gain * shadow.light, max(found.a, float(shadow.moved)));
    }
    if (with_panorama) found.rgb += frame.bounce_gain * panorama_on(surface);
    imageStore(hit_light, block, vec4(storable(found.rgb), found.a));
}
