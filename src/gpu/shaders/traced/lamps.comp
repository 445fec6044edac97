// Direct light from glowing voxels and from a panorama, with one shadow ray to each. Pixels that have just
// come into view are queued like those that meet glass, and then cast several.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/traced/history.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return light_size();
}

bool shade(ivec2 block) {
    const SurfacePoint own = unpack_point(imageLoad(positions, caster_of(block)));
    const int wanted = own.facing != 0 ? lamp_rays_of(caster_of(block), own.point) : 1;
    if (is_opaque_pass && wanted > 1) return false;
    const int rays = is_opaque_pass ? 1 : wanted;
    const int sources = with_panorama ? 2 : 1;
    vec4 found = vec4(0);
    [[dont_unroll]] for (int i = 0; i < rays * sources; ++i) {
        const int source = lamp_source + i % sources;
        const ivec2 pixel = caster_of(block);
        const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
        if (position.facing == 0 || !shines(source)) continue;
        const Surface surface = surface_of(position, imageLoad(view_directions, pixel));
        if (defers_glass && surface.medium != 0) return false;
        seed_sampler_in_blocks(block, source == lamp_source ? 4 : 9);
        sampler_index = sampler_index * uint(rays) + uint(i / sources);
        const Shadow shadow = cast_shadow(surface, aim_at(source, surface, true, for_light));
        if (shadow.deferred) return false;
        found += source == lamp_source ? vec4(frame.lamp_gain * shadow.light, shadow.moved)
                                       : vec4(frame.bounce_gain * shadow.light, 0);
    }
    imageStore(lamp_light, block, vec4(storable(found.rgb / float(rays)), found.a > 0.0 ? -rays : rays));
    return true;
}
