// Projects block meshes into one cascade of the sun's shadow map.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/vertices.glsl"

layout(location = 0) out vec3 cell;
layout(location = 1) flat out ivec4 chunk;
layout(location = 2) flat out ivec3 kind;

void main() {
    const Draw draw = this_draw();
    const Corner corner = this_corner(draw);
    cell = corner.cell - vec3(corner.base);
    chunk = ivec4(draw.corner + corner.base, draw.level);
    kind = ivec3(corner.facing, corner.material, draw.model);
    gl_Position =
        sun_clip_position(vec4(corner.cell + (cuts_out ? 0.0 : 1e-3) * corner.outwards, 1) * draw.transform);
}
