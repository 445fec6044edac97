// Smooths the light in the fog over its neighbours, but not between near things and far ones. It writes over
// the last frame's light, which is no longer needed.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"

const int radius = 3;

void main() {
    const ivec2 block = this_pixel();
    const ivec2 size = (frame.size + 1) / 2;
    if (!inside(block, size)) return;
    const float own = imageLoad(fog_light, block).a;
    vec4 sum = vec4(0);
    float total = 0.0;
    for (int y = -radius; y <= radius; ++y) {
        [[unroll]] for (int x = -radius; x <= radius; ++x) {
            const vec4 tap = imageLoad(fog_light, clamp(block + ivec2(x, y), ivec2(0), size - 1));
            const float unlike = (tap.a - own) / (tap.a + own + 1e-6);
            const float weight = exp(-0.2 * float(x * x + y * y) - 12.0 * unlike * unlike);
            sum += weight * tap;
            total += weight;
        }
    }
    imageStore(old_fog_light, block, sum / total);
}
