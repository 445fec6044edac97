// Packs a fragment into the G-buffer's two images. When peeling depth, it discards all that is not beyond the
// last layer, whose distance is in the alpha of `source`.
#include "gpu/shaders/common/surface_point.glsl"

layout(location = 0) out uvec4 attributes_out;
layout(location = 1) out uvec4 distance_out;

float distance_of(vec3 from_eye) {
    return frame.lens.parallel_distance > 0.0 ? dot(from_eye, frame.lens.forward) : length(from_eye);
}

/// How wide a patch of a surface stands for a pixel. Jitter does half of the averaging.
float patch_width(vec3 from_eye, vec3 normal) {
    const vec3 view = frame.lens.parallel_distance > 0.0 ? frame.lens.forward : normalize(from_eye);
    return 0.5 * footprint(distance_of(from_eye)) * float(frame.size.y) / float(frame.output_size.y) *
           inversesqrt(max(abs(dot(view, normal)), 0.02));
}

void write(Fragment f) {
    if (peels) {
        // Where two media touch, the one is left just before the other is entered.
        if (f.from_behind) f.distance *= 1.0 - 2e-4;
        if (f.distance <= texelFetch(source, ivec2(gl_FragCoord.xy), 0).a * (1.0 + 5e-5)) discard;
    }
    attributes_out = uvec4(packUnorm4x8(vec4(sqrt(f.color), f.open)), pack_direction(f.normal),
                           packUnorm4x8(f.light), f.material | f.level << 16 | int(f.from_behind) << 24);
    distance_out = uvec4(floatBitsToUint(max(f.distance, 1e-6)), f.model, 0, 0);
}
