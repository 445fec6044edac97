// The first of three passes that refresh the radiance cache. Many rays may have claimed one entry, and an
// atomic maximum chose one. This queues each winner for "gather.comp".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/cache.glsl"
#include "gpu/shaders/traced/queue.glsl"

void main() {
    const ivec2 texel = this_pixel();
    const ivec2 pixel = texel - ivec2(0, frame.mirror_row);
    const bool is_reflection = with_mirrors && inside(pixel, frame.size) &&
                               (imageLoad(view_directions, pixel).x & reflects_flag) != 0;
    if (!inside(texel, light_size()) && !is_reflection) return;
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    if (!landing.claims) return;
    const Entry entry = find_entry(landing.key, unpack_point(imageLoad(hit_positions, texel)).point);
    if (imageLoad(claims, entry.slot).x == claim_of(texel)) enqueue(texel);
}
