// Reads the triangles around a cell of the shell, and finds the normal at a point of one. This header
// compiles as C++ and as GLSL, where "gpu/shaders/rays/traverse.glsl" must come first.
//
// Lengths are in cells, and points count from the cell's lowest corner.
#ifndef KARST_TRACE_SMOOTH_SHELL_TRIANGLES_H
#define KARST_TRACE_SMOOTH_SHELL_TRIANGLES_H

#include "trace/smooth/shell_words.h"
#include "trace/tree/tree_words.h"

#ifdef __cplusplus
#include <bit>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "voxel/packed_fields.h"

#define KARST_SHELL_FUNCTION inline
namespace karst::shell {
// NOLINTNEXTLINE(misc-unused-using-decls)
using glm::abs, glm::clamp, glm::ivec3, glm::max, glm::min, glm::vec3;
using SectionNode = const std::int32_t*;

inline int word_at(SectionNode node, int offset) {
    return node[offset];
}
inline int count_ones(int bits) {
    return count_bits(static_cast<std::uint32_t>(bits));
}
inline int lowest_one(int bits) {
    return std::countr_zero(static_cast<std::uint32_t>(bits));
}
inline int highest_one(int bits) {
    return 31 - std::countl_zero(static_cast<std::uint32_t>(bits));
}
#else
#define KARST_SHELL_FUNCTION
#define SectionNode int
#define word_at(node, offset) tree_word((node) + (offset))
#define count_ones bitCount
#define lowest_one findLSB
#define highest_one findMSB
#endif

struct ShellMaterials {
    int solid, open;
};

KARST_SHELL_FUNCTION int listed_material(SectionNode node, int place) {
    return word_at(node, word_at(node, shell_materials) + place);
}

/// `entry` is the palette entry of a cell of the shell.
KARST_SHELL_FUNCTION ShellMaterials shell_materials_of(SectionNode node, int entry) {
    const int own = entry & material_bits;
    const int other = listed_material(node, entry >> other_material_shift);
    const bool own_is_solid = (entry & solid_center_flag) != 0;
    const ShellMaterials both = {own_is_solid ? own : other, own_is_solid ? other : own};
    return both;
}

/// An octant has a bit for each axis on which it is the upper half.
KARST_SHELL_FUNCTION ivec3 octant_corner(int octant) {
    return ivec3(octant & 1, octant >> 1 & 1, octant >> 2);
}

/// The word of the cube around a corner of the section's cells, or 0 if it has no triangles.
KARST_SHELL_FUNCTION int cube_word(SectionNode node, ivec3 corner) {
    const int rows = word_at(node, shell_rows);
    const int layer = corner.y - (rows >> 16 & 255);
    if (layer < 0 || layer >= rows >> 24) return 0;
    const int row = word_at(node, (rows & 0xFFFF) + layer * cubes_across + corner.z);
    if ((row >> corner.x & 1) == 0) return 0;
    return word_at(node, (row >> cubes_across & 0x7FFF) + count_ones(row & ((1 << corner.x) - 1)));
}

/// A bit for the last vertex of each of a cube's triangles.
KARST_SHELL_FUNCTION int triangles_in(int cube) {
    return cube & ((1 << cube_vertex_bits) - 1);
}

/// The words of a triangle's vertices, anticlockwise from outside.
KARST_SHELL_FUNCTION ivec3 triangle_words(SectionNode node, int cube, int last) {
    const int first = cube >> cube_vertex_bits;
    const int apex = highest_one(~cube & ((1 << last) - 1)) - 1;
    return ivec3(word_at(node, first + apex), word_at(node, first + last - 1), word_at(node, first + last));
}

/// From the lowest corner of its cube.
KARST_SHELL_FUNCTION vec3 vertex_position(int vertex) {
    // Ten bits each for the edge's axis and the next two, which are then rotated into x, y and z.
    const int along_edge = (vertex >> vertex_steps_shift & 255) | (vertex & 1) << 18 | (vertex & 2) << 27;
    const int turn = 10 * (vertex >> 2 & 3);
    const int xyz = along_edge << turn | along_edge >> (30 - turn);
    return vec3(ivec3(xyz & 1023, xyz >> 10 & 1023, xyz >> 20 & 1023)) * (1.0f / 256.0f);
}

KARST_SHELL_FUNCTION vec3 vertex_normal(int vertex) {
    const int x = vertex << 8 >> 24;
    const int z = vertex >> 24;
    const int y = 127 - abs(x) - abs(z);
    const int fold = min(y, 0);
    return normalize(vec3(ivec3(x + (x < 0 ? -fold : fold), y, z + (z < 0 ? -fold : fold))));
}

/// The barycentric coordinates of a point's projection. All three vectors count from the first vertex.
KARST_SHELL_FUNCTION vec3 triangle_weights(vec3 second, vec3 third, vec3 point) {
    const vec3 normal = cross(second, third);
    const vec3 across = cross(normal, point) * (1.0f / dot(normal, normal));
    const float of_second = dot(across, third);
    const float of_third = -dot(across, second);
    return vec3(1.0f - of_second - of_third, of_second, of_third);
}

/// The surface at a point. Its normals point out of the solid.
struct ShellPoint {
    vec3 point;
    vec3 facet;   ///< The triangle's own normal.
    vec3 normal;  ///< Blended from those of its vertices.
    /// From the triangle up to the curved surface that those normals stand for. Rays of light that start
    /// there are not shadowed by the next facets (Hanika, "Hacking the shadow terminator", 2021).
    vec3 lift;
    ivec3 materials;  ///< Of the vertices...
    vec3 weights;     ///< ...and their barycentric coordinates.
    ivec3 open_cell;  ///< From this cell to a near one whose centre is over the surface, on this side of it.
};

KARST_SHELL_FUNCTION int vertex_material(SectionNode node, int vertex, int solid) {
    const int place = vertex >> vertex_material_shift & 15;
    return place == unlisted_material ? solid : listed_material(node, place);
}

/// The corner of its cube at the open end of a vertex's edge.
KARST_SHELL_FUNCTION ivec3 open_corner(int vertex, vec3 facet) {
    const ivec3 along = octant_corner(1 << (vertex >> 2 & 3));
    const bool rises = dot(vertex_normal(vertex) + 0.005f * facet, vec3(along)) > 0.0f;
    return ivec3(vertex_position(vertex)) + (rises ? along : ivec3(0));
}

/// The point of a triangle that is about nearest to `near`. `cell` counts from its section, `part` names the
/// triangle, and `solid` is the cell's solid material.
KARST_SHELL_FUNCTION ShellPoint shell_point(SectionNode node, ivec3 cell, int part, int solid, vec3 near) {
    const ivec3 octant = octant_corner((part - first_triangle) / cube_vertex_bits);
    const int cube = cube_word(node, cell + octant);
    const ivec3 words = triangle_words(node, cube, (part - first_triangle) % cube_vertex_bits);
    const vec3 cube_low = vec3(octant) - 0.5f;
    const vec3 a = vertex_position(words.x);
    const vec3 b = vertex_position(words.y);
    const vec3 c = vertex_position(words.z);
    const vec3 inside = max(triangle_weights(b - a, c - a, near - cube_low - a), 0.0f);
    const vec3 w = inside / (inside.x + inside.y + inside.z);
    const vec3 point = w.x * a + w.y * b + w.z * c;
    const vec3 facet = normalize(cross(b - a, c - a));

    const vec3 at_a = vertex_normal(words.x);
    const vec3 at_b = vertex_normal(words.y);
    const vec3 at_c = vertex_normal(words.z);
    const vec3 blend = w.x * at_a + w.y * at_b + w.z * at_c;
    // Around features as small as a cell, the blend may point under the triangle.
    const vec3 normal = normalize(blend + max(0.2f - dot(blend, facet), 0.0f) * facet);

    const vec3 rise = w * max(vec3(dot(a - point, at_a), dot(b - point, at_b), dot(c - point, at_c)), 0.0f);
    const vec3 lift = clamp(point + rise.x * at_a + rise.y * at_b + rise.z * at_c, 0.0f, 1.0f) - point;
    // Within a cube that has one sheet of surface, the lift cannot carry a ray through a wall.
    const bool one_sheet = (triangles_in(cube) & (triangles_in(cube) + 4)) == 0;
    const int later = w.y > w.z ? words.y : words.z;
    const ShellPoint found = {
        cube_low + point,
        facet,
        normal,
        one_sheet && dot(lift, facet) > 0.0f ? lift : vec3(0.0f),
        ivec3(vertex_material(node, words.x, solid), vertex_material(node, words.y, solid),
              vertex_material(node, words.z, solid)),
        w,
        octant - 1 + open_corner(w.x > max(w.y, w.z) ? words.x : later, facet)};
    return found;
}

/// The shares of three materials in a colour, as a smooth mesh is drawn: the weights of equal ones add up in
/// the first of them, and are squared to keep the border narrow.
KARST_SHELL_FUNCTION vec3 color_shares(ivec3 materials, vec3 weights) {
    const float second = materials.y == materials.x ? 0.0f : weights.y;
    const float third = materials.z == materials.x ? 0.0f : weights.z;
    const float moved = materials.z == materials.y ? third : 0.0f;
    const vec3 sums = vec3(1.0f - second - third, second + moved, third - moved);
    return sums * sums / dot(sums, sums);
}

#ifdef __cplusplus
}  // namespace karst::shell
#endif
#endif
