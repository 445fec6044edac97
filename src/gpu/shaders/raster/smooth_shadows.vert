// Projects smooth meshes into one cascade of the sun's shadow map.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/vertices.glsl"

void main() {
    gl_Position =
        sun_clip_position(vec4(cell_of(texelFetch(mesh_pool, gl_VertexIndex)), 1) * this_draw().transform);
}
