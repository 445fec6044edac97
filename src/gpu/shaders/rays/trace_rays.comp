// The shader of `GpuTracer`. Each invocation loads the state of one ray, steps it through the trees a bounded
// number of times, and stores the state again.
#version 460

layout(binding = 0) uniform isamplerBuffer trees;
const bool with_wet = true;

#include "gpu/shaders/rays/traverse.glsl"
#include "gpu/shaders/rays/walk_data.h"

layout(local_size_x = walks_per_group) in;
layout(binding = 1, std430) buffer Walks {
    WalkState walks[];
};
layout(push_constant) uniform Constants {
    Grid grid;
    int walk_count;
};

// A run stops after this many loop passes, and the host runs it again. That keeps a dispatch short, and
// inside the cap that lavapipe silently puts on loops.
const int passes_per_run = 2048;

/// Returns `WalkState::found`.
int advance(inout Walker walk, int medium, float limit) {
    const vec3 inverse_speed = 1.0 / walk.speed;
    const int passes_per_step = 2 + (grid.cell_shift - chunk_shift) / 2;
    for (int passes = 0; passes < passes_per_run; passes += passes_per_step) {
        if ((walk.cell.x | walk.cell.y | walk.cell.z) > last_voxel_of(grid))
            return medium == 0 ? walk_missed : 0;
        const ivec3 p = voxel_of(walk, grid);
        const Cell cell = find_cell(grid, p, true);
        ivec3 last = last_alike(walk, cell);
        const bool passable = medium == 0 ? find_empty_box(walk, cell, p, backward_of(walk), last)
                                          : material_at(cell, p) == medium;
        if (!passable) return material_at(cell, p);
        leave_box(walk, last, inverse_speed);
        if (walk.travelled >= limit) return walk_missed;
    }
    return walk_going;
}

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= walk_count) return;
    const WalkState state = walks[i];
    Walker walk = Walker(state.start, state.fraction, state.speed, state.octant, state.cell, state.axis,
                         state.travelled);
    walks[i].found = advance(walk, state.medium, state.limit);
    walks[i].cell = walk.cell;
    walks[i].axis = walk.axis;
    walks[i].travelled = walk.travelled;
}
