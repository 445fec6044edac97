// What the vertex shaders share: the record of the present draw, which "gpu/raster/draw_list.cpp" writes, and
// the projections for the camera and the sun. Depth is reversed, so nearer is greater.
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/raster/common.glsl"

layout(binding = mesh_pool_slot) uniform isamplerBuffer mesh_pool;
layout(binding = draws_slot) uniform isamplerBuffer draws;

const float cells_a_step = 1.0 / 512.0;

struct Draw {
    mat3x4 placing;  ///< From the chunk's cells. Multiply by it from the right.
    ivec3 corner;    ///< The chunk's first voxel, in the world or in its model.
    int level;
    int model;
    uint light;                     ///< All over a model.
    int first_vertex, first_index;  ///< Of the smooth mesh, in texels.
};

Draw this_draw() {
    const int texel = gl_InstanceIndex * draw_texels;
    const ivec4 a = texelFetch(draws, texel + 3);
    const ivec4 b = texelFetch(draws, texel + 4);
    return Draw(mat3x4(intBitsToFloat(texelFetch(draws, texel)), intBitsToFloat(texelFetch(draws, texel + 1)),
                       intBitsToFloat(texelFetch(draws, texel + 2))),
                a.xyz, a.w, b.x, uint(b.y), b.z, b.w);
}

/// Normals keep pointing outwards, in a mirror image too.
vec3 placed_normal(Draw draw, vec3 normal) {
    if (!with_models || draw.model == 0) return normal;
    return normalize(inverse(mat3(draw.placing)) * normal);
}

vec4 camera_clip_position(vec3 point) {
    const vec4 seen_at = project(frame.lens, point - frame.lens.eye);
    const float nearness =
        frame.lens.parallel_distance > 0.0 ? seen_at.w * (1.0 - seen_at.z / frame.mesh_reach) : 0.02;
    return vec4(seen_at.xy - 2.0 * frame.jitter / vec2(frame.size) * seen_at.w, nearness, seen_at.w);
}

layout(push_constant) uniform Constants {
    int cascade;
};

/// What is nearer to the sun than the cascade reaches still casts its shadow.
vec4 sun_clip_position(vec3 point) {
    const vec3 p = in_cascade(cascade, point);
    return vec4(p.x, -p.y, min(p.z, 1.0), 1);
}
