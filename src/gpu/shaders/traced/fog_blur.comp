// Adds up the fog's light from each source, and smooths it, but not between near things and far ones. It
// writes over the first band of the last frame's light, which is no longer needed.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

const int radius = 3, tile_side = group_side + 2 * radius;
shared vec4 tile[tile_side * tile_side];

void main() {
    const ivec2 size = fog_size();
    const ivec2 corner = ivec2(gl_WorkGroupID.xy) * group_side - radius;
    for (int i = int(gl_LocalInvocationIndex); i < tile_side * tile_side; i += group_size) {
        const ivec2 texel = clamp(corner + ivec2(i % tile_side, i / tile_side), ivec2(0), size - 1);
        vec4 sum = imageLoad(fog_light, texel);
        [[unroll]] for (int source = 1; source < fog_sources; ++source)
            sum.rgb += imageLoad(fog_light, texel + ivec2(0, source * size.y)).rgb;
        tile[i] = sum;
    }
    barrier();

    const ivec2 block = this_pixel();
    if (!inside(block, size)) return;
    const int middle = (block.y - corner.y) * tile_side + block.x - corner.x;
    const float own = tile[middle].a;
    vec4 sum = vec4(0);
    float total = 0.0;
    for (int y = -radius; y <= radius; ++y) {
        [[unroll]] for (int x = -radius; x <= radius; ++x) {
            const vec4 tap = tile[middle + y * tile_side + x];
            const float unlike = (tap.a - own) / (tap.a + own + 1e-6);
            const float weight = exp(-0.2 * float(x * x + y * y) - 40.0 * unlike * unlike);
            sum += weight * tap;
            total += weight;
        }
    }
    imageStore(old_fog_light, block, vec4(storable(sum.rgb / total), sum.a / total));
}
