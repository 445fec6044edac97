// Denoises the sun's shadows. It blends each pixel with four others on the same plane, but only if they are
// well within the width of the penumbra, so sharp shadows stay sharp.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"

layout(push_constant) uniform Constants {
    int stride;
};

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec3 normal = unpack_direction(position.facing);
    const float slack = 0.3 + footprint(imageLoad(motion, pixel).z) * float(stride);
    const vec4 own = imageLoad(filter_in, pixel);
    vec4 sum = own;
    [[unroll]] for (int i = 0; i < 4; ++i) {
        const ivec2 across = stride == 1 ? ivec2(1, 0) : ivec2(stride, 1);
        const ivec2 texel =
            on_screen(pixel + (i < 2 ? across : ivec2(-across.y, across.x)) * (1 - 2 * (i & 1)));
        const vec4 tap = imageLoad(filter_in, texel);
        const SurfacePoint other = unpack_point(imageLoad(positions, texel));
        const float penumbra = max(own.a, tap.a);
        const float near =
            1.0 - smoothstep(0.2, 0.5, distance(position.point, other.point) / (penumbra + 1e-9));
        const float weight = shares_plane(position, normal, other, slack) ? 0.2 * near : 0.0;
        sum = vec4(sum.rgb + weight * (tap.rgb - own.rgb), weight > 0.0 ? max(sum.a, penumbra) : sum.a);
    }
    imageStore(filter_out, pixel, sum);
}
