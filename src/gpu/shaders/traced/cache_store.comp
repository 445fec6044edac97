// The last pass that refreshes the radiance cache. It writes the new entries and clears their claims. It is a
// pass of its own so that no path reads an entry while it is written.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/cache.glsl"
#define ONLY_READS_QUEUE
#include "gpu/shaders/traced/queue.glsl"

void main() {
    const uint position = queue_position();
    if (position >= queue_length) return;
    const uint key = landing_in(imageLoad(hit_weights, queued_texel(position))).key;
    const vec4 rest = imageLoad(fresh_light, gathered_texel(position));
    const vec4 sun = imageLoad(fresh_sun, gathered_texel(position));
    const ivec2 slot = sun.a != 0.0 ? first_slot(key) : second_slot(key);
    store_entry(key, Entry(slot, int(rest.a), 0, sun.rgb, rest.rgb));
    imageStore(claims, slot, uvec4(0));
}
