// What the vertex shaders of meshes share: the record of the present draw, which "gpu/raster/draw_list.cpp"
// writes; the projection for the sun; and the unpacking of quads and smooth vertices.
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/parts.glsl"
#include "gpu/shaders/common/face_records.glsl"
#include "gpu/shaders/raster/common.glsl"

layout(binding = mesh_pool_slot) uniform isamplerBuffer mesh_pool;
layout(binding = draws_slot) uniform isamplerBuffer draws;

const float cells_a_step = 1.0 / 512.0;
/// As `BlockQuad::shape_face`.
const int shape_face = 10;

struct Draw {
    mat3x4 transform;  ///< From the chunk's cells. Multiply by it from the right.
    ivec3 corner;      ///< The chunk's first voxel, in the world or in its model.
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
    return normalize(inverse(mat3(draw.transform)) * normal);
}

layout(push_constant) uniform Constants {
    int cascade;
};

/// What is nearer to the sun than the cascade reaches still casts its shadow.
vec4 sun_clip_position(vec3 point) {
    const vec3 p = in_cascade(cascade, point);
    return vec4(p.x, -p.y, min(p.z, 1.0), 1);
}

struct Corner {
    int number;
    vec3 cell;      ///< From the chunk's corner.
    vec3 outwards;  ///< Away from the middle, in the quad's plane.
    vec3 normal;
    int facing;  ///< For one of a material's `faces`, the negative of its texel.
    int material, occlusion;
    ivec3 base;  ///< The cell that such a face belongs to, from the chunk's corner. Otherwise 0.
};

/// The texel of one of a material's `faces`. It is 0 if there is none, as when a mesh is older than the
/// table.
int face_of_material(int material, int model, int index) {
    const int texel = with_faces ? shape_texel(material, model) : 0;
    return texel != 0 && index < shape_at(texel).face_count ? face_in(shape_at(texel), index) : 0;
}

/// Unpacks one corner of a `BlockQuad` from the vertex index, so block meshes need no vertex buffer. The
/// indices of quad q are 4q + 0, 1, 2, 2, 1, 3.
Corner this_corner(Draw draw) {
    const ivec4 words = texelFetch(mesh_pool, gl_VertexIndex >> 2 << 1);
    Corner corner;
    corner.material = words.z >> 16 & 0xFFFF;
    corner.facing = words.w & 255;
    const int axis = corner.facing >> 1;
    const bool diagonal = axis > 2;
    vec3 u = vec3(axis != 0, 0, axis == 4 ? -1 : int(axis == 0 || diagonal));
    vec3 v = vec3(0, axis != 1, axis == 1);
    const float side = float(2 * (corner.facing & 1) - 1);
    corner.normal = diagonal ? side * vec3(-0.70710678, 0, 0.70710678 * u.z)
                             : side * vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
    const ivec3 low = ivec3(words.x, words.x >> 16, words.y) & 0xFFFF;
    vec3 first = vec3(low);
    vec2 size = vec2(ivec2(words.y >> 16, words.z) & 0xFFFF);
    corner.base = ivec3(0);
    if (corner.facing == shape_face) {
        const int face = face_of_material(corner.material, draw.model, int(size.x));
        size = vec2(0);
        if (face != 0) {
            const mat3 edges = edges_of_face(face);
            size = vec2(length(edges[0]), length(edges[1]));
            u = edges[0] / size.x;
            v = edges[1] / size.y;
            size /= cells_a_step;
            first += edges[2] / cells_a_step;
            corner.normal = plane_of_face(face).xyz;
            corner.facing = -face;
            corner.base = ivec3(vec3(low) * cells_a_step);
        } else {
            u = v = vec3(0);
        }
    }

    // The two triangles share corners 1 and 2. Mirroring along u gives the other diagonal, and swapping u and
    // v the other winding.
    const int given = gl_VertexIndex & 3;
    const bool mirrored = (words.w >> 16 & 1) == 0;
    const bool inside_out = with_models && determinant(mat3(draw.transform)) < 0.0;
    const bool swapped = (dot(cross(u, v), corner.normal) < 0.0) != mirrored != inside_out;
    corner.number = (swapped ? given >> 1 | (given & 1) << 1 : given) ^ int(mirrored);
    const ivec2 at = ivec2(corner.number & 1, corner.number >> 1);
    corner.cell = (first + u * (size.x * float(at.x)) + v * (size.y * float(at.y))) * cells_a_step;
    corner.outwards = u * float(2 * at.x - 1) + v * float(2 * at.y - 1);
    corner.occlusion = words.w >> (8 + 2 * corner.number) & 3;
    return corner;
}

/// The position of a `SmoothVertex`, in cells from its chunk's corner.
vec3 cell_of(ivec4 vertex) {
    const float margin = 4.0;
    return vec3(ivec3(vertex.x, vertex.x >> 16, vertex.y) & 0xFFFF) * cells_a_step - margin;
}

int material_of(ivec4 vertex) {
    return vertex.y >> 16 & 0xFFFF;
}
