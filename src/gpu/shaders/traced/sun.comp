// Casts one shadow ray from each pixel to a random point of the sun's disc. The distance to whatever blocks
// it gives the width of the penumbra, for "soften.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"

ivec2 size_of_pass() {
    return frame.size;
}

bool shade(ivec2 pixel) {
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    Shadow shadow = no_light;
    if (position.facing != 0) {
        const uvec4 view = imageLoad(view_directions, pixel);
        Surface surface = surface_of(position, view);
        if (surface.medium == 0 && has_sun_behind(view.z, surface)) surface = inside_of(view.z, surface);
        if (defers_glass && surface.medium != 0) return false;
        seed_sampler(pixel, 2);
        shadow = cast_shadow(surface, aim_at(sun_source, surface, true, for_light));
    }
    const float penumbra = 2.0 * shadow.blocker * sqrt(2.0 * frame.sun_depth);
    imageStore(filter_out, pixel, vec4(storable(shadow.light), min(penumbra, 6e4)));
    return !shadow.deferred;
}
