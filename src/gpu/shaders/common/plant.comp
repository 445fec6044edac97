// Lists the tufts of grass and flowers near the eye. Each invocation walks down one column of voxels, and
// appends tufts for each top face or smooth surface under air whose material grows them. Their count drives
// the draw of "foliage.vert".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "render/shading/foliage.h"

layout(binding = tufts_slot, std430) writeonly buffer Tufts {
    ivec4 tufts[];  // As "foliage.vert" reads them.
};
layout(binding = tuft_draw_slot, std430) buffer Draw {
    uint corners, tuft_count;
};

/// The smooth surface that a ray from the air meets on its way down through a voxel.
struct Ground {
    int material;   ///< 0 if there is none.
    float height;   ///< Of a root there, over the bottom of the voxel.
    float upright;  ///< The y of the normal.
};

/// `p` counts from the origin of the tree.
Ground smooth_ground(ivec3 p, vec2 column) {
    const Grid grid = grid_of(frame.view_tree);
    const Cell cell = find_cell(grid, p & last_voxel_of(grid), with_deep_trees);
    const int entry = material_at(cell, p);
    if (entry < shell_flag || cell.level != 0) return Ground(0, 0.0, 0.0);
    const ShellRay down = ShellRay(vec3(column.x, 1, column.y), vec3(0, -1, 0), 1.0);
    const ShellCrossing crossing = cross_shell(cell.node, entry, p & 15, down, 0, false);
    if (crossing.entered != 0 || crossing.met.part == 0) return Ground(0, 0.0, 0.0);
    const ShellPoint at = shell_point(cell.node, p & 15, crossing.met.part, crossing.beyond,
                                      down.point + crossing.met.distance * down.direction);
    return Ground(crossing.beyond, at.point.y + length(at.lift), at.normal.y);
}

/// How far a root stands over the top of a voxel, which is at most a voxel away. It is below -2 at a brink.
float rise_of_root(ivec3 p, vec2 column) {
    for (int up = 1; up >= -1; --up) {
        const Ground ground = smooth_ground(p + ivec3(0, up, 0), column);
        if (ground.material != 0) return float(up) + ground.height - 1.0;
    }
    return -3.0;
}

void plant_on(ivec3 p, int material, bool is_smooth) {
    const ivec3 voxel = p + frame.anchor + frame.view_tree.origin;
    const Optics ground = optics_of(material, 0);
    const bool has_top = !with_shapes || shape_texel(material, 0) == 0;
    const int spots = has_top && ground.grass + ground.flowers > 0.0 ? tuft_spots(frame.voxel_size) : 0;
    for (int spot = 0; spot < spots; ++spot) {
        const int kind = tuft_kind(voxel, spot, frame.voxel_size, ground.grass, ground.flowers);
        if (kind == no_tuft) continue;
        const float rise =
            with_smooth && is_smooth ? rise_of_root(p, tuft_at(voxel, spot, kind, 0.0).root.xz) : 0.0;
        if (rise < -2.0) continue;
        const uint index = atomicAdd(tuft_count, 1);
        if (index < max_tufts)
            tufts[index] = ivec4(voxel, material | spot << 16 | kind << 19 | int(ceil(rise * 512.0)) << 21);
    }
}

void main() {
    const ivec2 column = this_pixel() - frame.meadow_radius;
    if (length(vec2(column)) > float(frame.meadow_radius)) return;
    const Tree tree = frame.view_tree;
    const ivec3 origin = frame.anchor + tree.origin;
    ivec3 p = frame.meadow_center - origin + ivec3(column.x, frame.meadow_radius, column.y);
    const int lowest = max(p.y - 2 * frame.meadow_radius, tree.low.y);
    // What the cell above holds: air, the shell with no ground in it, or anything else.
    const int air_above = 0, shell_above = 1, covered = 2;
    int above = p.y >= tree.high.y ? air_above : covered;
    p.y = min(p.y, tree.high.y - 1);
    if (any(lessThan(p.xz, tree.low.xz)) || any(greaterThanEqual(p.xz, tree.high.xz))) return;
    while (p.y >= lowest) {
        const Cell cell = find_cell(grid_of(tree), p, with_deep_trees);
        const int material = material_at(cell, p);
        if (with_smooth && material >= shell_flag) {
            const Ground ground = smooth_ground(p, vec2(0.5));
            if (above != covered && ground.upright >= steepest_meadow) plant_on(p, ground.material, true);
            above = ground.material != 0 ? covered : shell_above;
        } else {
            if (above == air_above && material != 0 && cell.level == 0) plant_on(p, material, false);
            above = material == 0 ? air_above : covered;
        }
        p.y = (p.y & ~((1 << (cell.word < 0 ? cell.level : cell.shift)) - 1 & cell.clip)) - 1;
    }
}
