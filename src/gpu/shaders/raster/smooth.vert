// Projects smooth meshes for the camera. To blend the textures of a triangle's three materials, each corner
// must know all three, so at the finest level the shader reads the indices itself. Coarser levels share
// vertices, and interpolate the materials' mean colours.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/raster/vertices.glsl"

layout(location = 0) out vec3 cell;
layout(location = 1) flat out ivec4 chunk;
layout(location = 2) flat out ivec3 corner_materials;
layout(location = 3) out vec3 normal;
layout(location = 4) out vec3 from_eye;
layout(location = 5) out vec4 levels;
layout(location = 6) out vec3 mixture;        // The weights of those materials, or else the colour.
layout(location = 7) out vec3 turned_normal;  // In the world, where `normal` is in the model.
layout(location = 8) flat out ivec2 placing;  // The model, and whether its triangles go round the other way.

ivec4 vertex_of(Draw draw, int corner) {
    const ivec4 four = texelFetch(mesh_pool, draw.first_index + (corner >> 2));
    const ivec2 pair = (corner & 2) == 0 ? four.xy : four.zw;
    return texelFetch(mesh_pool, draw.first_vertex + ((corner & 1) == 0 ? pair.x : pair.y));
}

void main() {
    const Draw draw = this_draw();
    const bool mirrored = with_models && determinant(mat3(draw.transform)) < 0.0;
    ivec4 vertex;
    if (blends) {
        const int own = gl_VertexIndex % 3;
        const ivec4 a = vertex_of(draw, gl_VertexIndex - own);
        const ivec4 b = vertex_of(draw, gl_VertexIndex - own + 1);
        const ivec4 c = vertex_of(draw, gl_VertexIndex - own + 2);
        const int corner = mirrored ? 2 - own : own;
        vertex = corner == 0 ? a : corner == 1 ? b : c;
        corner_materials = ivec3(material_of(a), material_of(b), material_of(c));
        mixture = vec3(equal(ivec3(corner), ivec3(0, 1, 2)));
    } else {
        vertex = texelFetch(mesh_pool, gl_VertexIndex);
        corner_materials = ivec3(material_of(vertex));
        mixture = color_at(optics_of(material_of(vertex), draw.model), ivec3(0), vec3(0.5),
                           vertex.z << 16 >> 24 > 64 ? 3 : 5, 1e6);
    }
    cell = cell_of(vertex);
    chunk = ivec4(draw.corner, draw.level);
    normal = unpackSnorm4x8(uint(vertex.z)).xyz;
    turned_normal = placed_normal(draw, normal + vec3(0, 1e-5, 0));
    placing = ivec2(draw.model, mirrored && !blends);
    levels = unpackUnorm4x8(with_models && draw.model != 0 ? draw.light : uint(vertex.w));
    const vec3 point = vec4(cell, 1) * draw.transform;
    from_eye = point - frame.lens.eye;
    gl_Position = clip_position(from_eye);
}
