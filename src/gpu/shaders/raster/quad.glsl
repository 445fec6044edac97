// Unpacks one corner of a `BlockQuad` from the vertex index, so block meshes need no vertex buffer. The
// indices of quad q are 4q + 0, 1, 2, 2, 1, 3.
#include "gpu/shaders/raster/draws.glsl"

struct Corner {
    int number;
    vec3 cell;      ///< From the chunk's corner.
    vec3 outwards;  ///< Away from the middle, in the quad's plane.
    vec3 normal;
    int facing, material, occlusion;
};

Corner this_corner(Draw draw) {
    const ivec4 words = texelFetch(mesh_pool, gl_VertexIndex >> 2 << 1);
    Corner corner;
    corner.material = words.z >> 16 & 0xFFFF;
    corner.facing = words.w & 255;
    const int axis = corner.facing >> 1;
    const bool diagonal = axis > 2;
    const vec3 u = vec3(axis != 0, 0, axis == 4 ? -1 : int(axis == 0 || diagonal));
    const vec3 v = vec3(0, axis != 1, axis == 1);
    const float side = float(2 * (corner.facing & 1) - 1);
    corner.normal = diagonal ? side * vec3(-0.70710678, 0, 0.70710678 * u.z)
                             : side * vec3(equal(ivec3(axis), ivec3(0, 1, 2)));

    // The two triangles share corners 1 and 2. Mirroring along u gives the other diagonal, and swapping u and
    // v the other winding.
    const int given = gl_VertexIndex & 3;
    const bool mirrored = (words.w >> 16 & 1) == 0;
    const bool inside_out = with_models && determinant(mat3(draw.placing)) < 0.0;
    const bool swapped = (dot(cross(u, v), corner.normal) < 0.0) != mirrored != inside_out;
    corner.number = (swapped ? given >> 1 | (given & 1) << 1 : given) ^ int(mirrored);
    const ivec2 at = ivec2(corner.number & 1, corner.number >> 1);
    const vec2 size = vec2(ivec2(words.y >> 16, words.z) & 0xFFFF);
    corner.cell = (vec3(ivec3(words.x, words.x >> 16, words.y) & 0xFFFF) + u * (size.x * float(at.x)) +
                   v * (size.y * float(at.y))) *
                  cells_a_step;
    corner.outwards = u * float(2 * at.x - 1) + v * float(2 * at.y - 1);
    corner.occlusion = words.w >> (8 + 2 * corner.number) & 3;
    return corner;
}
