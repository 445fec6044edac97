// Casts one shadow ray from each pixel to a random point of the sun's disc. The distance to whatever blocks
// it gives the width of the penumbra, for "soften.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/direct.glsl"
#include "gpu/shaders/common/screen.glsl"

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    Shadow shadow = Shadow(vec3(0), 0.0, false);
    if (position.facing != 0) {
        seed_sampler(pixel, 2);
        shadow = sun_on(surface_of(position, imageLoad(view_directions, pixel)), draw_evenly());
    }
    const float penumbra = 2.0 * shadow.blocker * sqrt(2.0 * frame.sun_depth);
    imageStore(filter_out, pixel, vec4(storable(shadow.light), min(penumbra, 6e4)));
}
