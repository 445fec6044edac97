// Lists the tufts of grass and flowers near the eye. Each invocation walks down one column of voxels, and
// appends tufts for each top face under air whose material grows them. Their count drives the draw of
// "foliage.vert".
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "render/shading/foliage.h"

layout(binding = tufts_slot, std430) writeonly buffer Tufts {
    ivec4 tufts[];  // The voxel under it; its material, its spot there << 16, and its kind << 24.
};
layout(binding = tuft_draw_slot, std430) buffer Draw {
    uint corners, tuft_count;
};

void plant_on(ivec3 voxel, int material) {
    const Optics ground = optics_of(material, 0);
    const bool has_top = !with_shapes || shape_texel(material, 0) == 0;
    const int spots = has_top && ground.grass + ground.flowers > 0.0 ? tuft_spots(frame.voxel_size) : 0;
    for (int spot = 0; spot < spots; ++spot) {
        const int kind = tuft_kind(voxel, spot, frame.voxel_size, ground.grass, ground.flowers);
        if (kind == no_tuft) continue;
        const uint index = atomicAdd(tuft_count, 1);
        if (index < max_tufts) tufts[index] = ivec4(voxel, material | spot << 16 | kind << 24);
    }
}

void main() {
    const ivec2 column = this_pixel() - frame.meadow_radius;
    if (length(vec2(column)) > float(frame.meadow_radius)) return;
    const Tree tree = frame.view_tree;
    const ivec3 origin = frame.anchor + tree.origin;
    ivec3 p = frame.meadow_center - origin + ivec3(column.x, frame.meadow_radius, column.y);
    const int lowest = max(p.y - 2 * frame.meadow_radius, tree.low.y);
    bool open = p.y >= tree.high.y;
    p.y = min(p.y, tree.high.y - 1);
    if (any(lessThan(p.xz, tree.low.xz)) || any(greaterThanEqual(p.xz, tree.high.xz))) return;
    while (p.y >= lowest) {
        const Cell cell = find_cell(grid_of(tree), p, with_deep_trees);
        const int material = material_at(cell, p);
        if (open && material != 0 && cell.level == 0) plant_on(origin + p, material);
        open = material == 0;
        p.y = (p.y & ~((1 << (cell.word < 0 ? cell.level : cell.shift)) - 1 & cell.clip)) - 1;
    }
}
