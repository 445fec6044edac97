// Traces one diffuse or glossy bounce from each pixel of the G-buffer, or from one pixel of each block. It
// does not shade where the ray lands: it notes that point's entry in the radiance cache, which
// "accumulate.comp" reads later.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/paths.glsl"
#include "gpu/shaders/traced/ray_pass.glsl"
#include "gpu/shaders/traced/landing.glsl"

ivec2 size_of_pass() {
    return light_size();
}

bool shade(ivec2 block) {
    const ivec2 pixel = caster_of(block);
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    seed_sampler_in_blocks(block, 3);
    Surface surface = surface_of(position, imageLoad(view_directions, pixel));
    if (defers_glass && surface.medium != 0) return false;
    Path path = leave(surface, draw_evenly());
    path.travelled = imageLoad(motion, pixel).z;
    Hit hit;
    const int state = position.facing != 0 ? follow(path, hit, surface) : ended;
    if (state == deferred) return false;
    imageStore(hit_light, block, vec4(storable(frame.bounce_gain * path.light), path.moved));
    note_landing(block, state == landed, hit, surface, frame.bounce_gain * path.throughput * surface.color);
    return true;
}
