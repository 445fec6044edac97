// Takes a ray through one cell of the shell. This header compiles as C++ and as GLSL.
//
// The triangles divide the cell into a solid part and an open one. A ray knows by its medium which it is in,
// except where it starts, or comes from another chunk, whose level may have put the surface elsewhere. There
// the side is found afresh. So each chunk is a closed solid by itself, and no crack opens between levels.
#ifndef KARST_TRACE_SMOOTH_SHELL_CROSSING_H
#define KARST_TRACE_SMOOTH_SHELL_CROSSING_H

#include "trace/smooth/shell_triangles.h"

#ifdef __cplusplus
namespace karst::shell {
#endif

/// A ray that ends a cell this close to a triangle, or begins it this far beyond, still meets it. That covers
/// the rounding between one cell and the next. A ray that leaves the surface must start further off.
const float shell_slack = 1.0f / 4096.0f;
const float no_crossing = 1e30f;

/// The part of a ray that is in a cell.
struct ShellRay {
    vec3 point;
    vec3 direction;
    float reach;
};

struct TriangleHit {
    float distance;  ///< `no_crossing` if there is none.
    int part;  ///< 0 if there is none. It is negated if the ray comes from the side that was not expected.
    int face;  ///< The side of a voxel that is most like the triangle, as the ray sees it.
};

KARST_SHELL_FUNCTION int octant_of(vec3 point) {
    return int(point.x > 0.5f) | int(point.y > 0.5f) << 1 | int(point.z > 0.5f) << 2;
}

/// A bit for each octant of the cell that the ray passes through.
KARST_SHELL_FUNCTION int octants_along(ShellRay ray) {
    const int first = octant_of(ray.point);
    const int changed = first ^ octant_of(ray.point + ray.reach * ray.direction);
    const vec3 to_middle = abs(ray.point - 0.5f) / max(abs(ray.direction), 1e-20f);
    const int after_x = 1 | int(to_middle.y <= to_middle.x) << 1 | int(to_middle.z <= to_middle.x) << 2;
    const int after_y = int(to_middle.x <= to_middle.y) | 2 | int(to_middle.z <= to_middle.y) << 2;
    const int after_z = int(to_middle.x <= to_middle.z) | int(to_middle.y <= to_middle.z) << 1 | 4;
    return 1 << first | 1 << (first ^ (changed & after_x)) | 1 << (first ^ (changed & after_y)) |
           1 << (first ^ (changed & after_z));
}

KARST_SHELL_FUNCTION int face_like(vec3 normal) {
    const vec3 size = abs(normal);
    if (size.y >= max(size.x, size.z)) return 2 + int(normal.y > 0.0f);
    return size.x >= size.z ? int(normal.x > 0.0f) : 4 + int(normal.z > 0.0f);
}

/// Returns `best`, or the hit on a triangle if that is nearer. The ray's point counts from the triangle's
/// cube. `side` is 1 for a ray that is expected to be over the surface, and -1 for one under it.
KARST_SHELL_FUNCTION TriangleHit meet_triangle(ivec3 words, int part, ShellRay ray, float side,
                                               TriangleHit best) {
    const vec3 a = vertex_position(words.x);
    const vec3 second = vertex_position(words.y) - a;
    const vec3 third = vertex_position(words.z) - a;
    const vec3 normal = side * cross(second, third);
    const float slack = shell_slack * max(abs(normal.x), max(abs(normal.y), abs(normal.z)));
    const float climb = dot(normal, ray.direction);
    const float first_height = dot(normal, ray.point - a);
    const float last_height = first_height + climb * ray.reach;
    const bool descends = climb < 0.0f && first_height > -slack && last_height < slack;
    if (!descends && (first_height >= -slack || last_height <= 0.0f)) return best;

    const float distance = clamp(-first_height / climb, 0.0f, ray.reach);
    const vec3 weights = triangle_weights(second, third, ray.point - a + distance * ray.direction);
    // A ray that grazes an edge meets the triangles on both sides of it, and the expected one must win.
    const float rank = descends ? distance : distance + 1e-3f;
    if (min(weights.x, min(weights.y, weights.z)) < -1e-4f || rank >= best.distance) return best;
    const TriangleHit nearer = {rank, descends ? part : -part, face_like(normal)};
    return nearer;
}

KARST_SHELL_FUNCTION TriangleHit first_triangle_met(SectionNode node, ivec3 cell, ShellRay ray, float side) {
    TriangleHit best = {no_crossing, 0, 0};
    for (int octants = octants_along(ray); octants != 0; octants &= octants - 1) {
        const int octant = lowest_one(octants);
        const int cube = cube_word(node, cell + octant_corner(octant));
        const ShellRay in_cube = {ray.point + 0.5f - vec3(octant_corner(octant)), ray.direction, ray.reach};
        for (int left = triangles_in(cube); left != 0; left &= left - 1) {
            const int last = lowest_one(left);
            best = meet_triangle(triangle_words(node, cube, last),
                                 first_triangle + octant * cube_vertex_bits + last, in_cube, side, best);
        }
    }
    return best;
}

struct ShellCrossing {
    int entered;      ///< The material at the ray's point.
    int beyond;       ///< That on the other side of the surface.
    TriangleHit met;  ///< Where it gets there, if it was on the side that its medium says.
};

/// `entry` is the cell's palette entry, and `cell` counts from its section. The ray `goes_on` if it has come
/// through its `medium` from another cell of the same chunk.
KARST_SHELL_FUNCTION ShellCrossing cross_shell(SectionNode node, int entry, ivec3 cell, ShellRay ray,
                                               int medium, bool goes_on) {
    const ShellMaterials both = shell_materials_of(node, entry);
    const int expected = medium == both.solid ? -1 : 1;
    const int probes = goes_on && (medium == both.solid || medium == both.open) ? 0 : 1;
    TriangleHit met = {no_crossing, 0, 0};
    int side = 0;
    // Any triangle that the ray meets tells its side. If it meets none, a probe towards the cell's centre
    // does, or else that centre. Both are passes of one loop, so that shaders hold its code once.
    for (int pass = 0; pass <= probes && side == 0; ++pass) {
        const ShellRay along = {ray.point, pass == 0 ? ray.direction : 0.5f - ray.point,
                                pass == 0 ? ray.reach : 0.999f};
        const TriangleHit found = first_triangle_met(node, cell, along, float(expected));
        if (pass == 0 && found.part > 0) met = found;
        side = expected * clamp(found.part, -1, 1);
    }
    const int at_center = (entry & solid_center_flag) != 0 ? -1 : 1;
    if (side == 0) side = probes == 0 ? expected : at_center;
    const ShellCrossing crossing = {side < 0 ? both.solid : both.open, side < 0 ? both.open : both.solid,
                                    met};
    return crossing;
}

#ifdef __cplusplus
}  // namespace karst::shell
#endif
#endif
