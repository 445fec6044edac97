// Projects block meshes for the camera, and passes on each corner's flood light and ambient occlusion.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/vertices.glsl"
#include "mesh/shading/flood.h"

layout(location = 0) out vec3 cell;
layout(location = 1) flat out ivec4 chunk;
layout(location = 2) flat out ivec3 kind;
layout(location = 3) flat out vec4 normal;  // And cells in a voxel of the world.
layout(location = 4) out vec4 from_eye;     // And how open it is.
layout(location = 5) out vec4 levels;

void main() {
    const Draw draw = this_draw();
    const Corner corner = this_corner(draw);
    const float zoom = inversesqrt(dot(draw.transform[0].xyz, draw.transform[0].xyz));
    // A little overlap closes the pinholes where a corner meets another quad's edge.
    const float distance = length(vec4(corner.cell, 1) * draw.transform - frame.lens.eye);
    cell = corner.cell + (peels || cuts_out ? 0.0 : 0.02 * footprint(distance) * zoom) * corner.outwards;
    const vec3 point = vec4(cell, 1) * draw.transform;
    cell -= vec3(corner.base);
    chunk = ivec4(draw.corner + corner.base, draw.level);
    kind = ivec3(corner.facing, corner.material, draw.model);
    normal = vec4(placed_normal(draw, corner.normal), zoom * float(1 << draw.level));
    from_eye = vec4(point - frame.lens.eye, occlusion_shade(corner.occlusion));
    const ivec4 lights = texelFetch(mesh_pool, gl_VertexIndex >> 2 << 1 | 1);
    const ivec2 pair = corner.number < 2 ? lights.xy : lights.zw;
    levels = unpackUnorm4x8(
        with_models && draw.model != 0 ? draw.light : uint((corner.number & 1) == 0 ? pair.x : pair.y));
    gl_Position = clip_position(from_eye.xyz);
    // In the order of their distances, as `write` shifts them.
    if (peels &&
        dot(normal.xyz, frame.lens.parallel_distance > 0.0 ? frame.lens.forward : from_eye.xyz) > 0.0)
        gl_Position.z +=
            2e-4 * (frame.lens.parallel_distance > 0.0 ? gl_Position.w - gl_Position.z : gl_Position.z);
}
