// Direct light from glowing voxels and from a panorama, with one shadow ray to each. "accumulate.comp" adds
// it to the light of the pixel's bounce ray, so that both are filtered together.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return light_size();
}

bool shade(ivec2 block) {
    seed_sampler_in_blocks(block, 4);
    vec4 found = vec4(0);
    [[dont_unroll]] for (int source = lamp_source; source <= (with_panorama ? panorama_source : lamp_source);
                         ++source) {
        const ivec2 pixel = caster_of(block);
        const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
        if (position.facing == 0 || !shines(source)) continue;
        const Surface surface = surface_of(position, imageLoad(view_directions, pixel));
        if (defers_glass && surface.medium != 0) return false;
        const Shadow shadow = cast_shadow(surface, aim_at(source, surface, true, for_light));
        if (shadow.deferred) return false;
        found += source == lamp_source ? vec4(frame.lamp_gain * shadow.light, shadow.moved)
                                       : vec4(frame.bounce_gain * shadow.light, 0);
    }
    imageStore(lamp_light, block, vec4(storable(found.rgb), found.a));
    return true;
}
