// The first of three passes that refresh the radiance cache. Many rays may have claimed one entry, and an
// atomic maximum chose one. This appends each winner to a queue, and sizes the dispatch of the next two
// passes.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/cache.glsl"
#define QUEUE_ACCESS coherent
#include "gpu/shaders/traced/queue.glsl"

void main() {
    const ivec2 texel = this_pixel();
    const bool is_reflection = with_mirrors && inside(texel - ivec2(0, frame.mirror_row), frame.size);
    if (!inside(texel, light_size()) && !is_reflection) return;
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    const Entry entry = find_entry(landing.key, unpack_point(imageLoad(hit_positions, texel)).point);
    if (!landing.claims || imageLoad(claims, entry.slot).x != claim_of(texel)) return;
    const uint position = atomicAdd(queue_length, 1);
    imageStore(queue, cache_texel(position), uvec4(texel.y << 16 | texel.x));
    if (position % queue_group != 0) return;
    atomicMax(queue_groups.x, min(position / queue_group + 1, groups_across));
    atomicMax(queue_groups.y, position / queue_group / groups_across + 1);
}
