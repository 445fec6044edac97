// Screen-space ambient occlusion: four taps around each pixel measure how far nearby surfaces rise above its
// plane. The traced method divides its light by this before the blur and multiplies afterwards. That brings
// back the contact shadows which the blur would lose, and darkens nothing twice.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/sampler.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "render/shading/sampling.h"

const int taps = 4;

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec3 normal = unpack_direction(position.facing);
    const float width = max(footprint(imageLoad(motion, pixel).z), 1e-9);
    const float radius = clamp(2.0 / width, 3.0, 24.0);
    seed_sampler(pixel, 7);
    const vec2 u = draw_evenly();
    vec2 spoke = on_circle(u.x);
    float hidden = 0.0;
    [[unroll]] for (int i = 0; i < taps; ++i) {
        const float reach = mix(1.0, radius, (float(i) + u.y) / float(taps));
        const SurfacePoint other =
            unpack_point(imageLoad(positions, on_screen(pixel + ivec2(round(spoke * reach)))));
        const vec3 offset = (other.point - position.point) / (radius * width);
        const float squared = dot(offset, offset) + 1e-4;
        const float rise = max(dot(normal, offset) * inversesqrt(squared) - 0.1, 0.0);
        hidden += other.facing != 0 ? rise * max(1.0 - 0.25 * squared, 0.0) : 0.0;
        spoke = vec2(-spoke.y, spoke.x);
    }
    imageStore(occlusion, pixel, vec4(max(1.0 - frame.occlusion_strength * hidden / float(taps), 0.25)));
}
