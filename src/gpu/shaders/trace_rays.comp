// Reads the trees; reads and writes the walks.
#version 460

layout(binding = 0) uniform isamplerBuffer trees;

// A texel buffer, which lavapipe reads four times as fast as a storage buffer.
int tree_word(int index) {
    return texelFetch(trees, index).x;
}

#include "gpu/shaders/traverse.glsl"

layout(local_size_x = walks_per_group) in;
layout(binding = 1, std430) buffer Walks {
    WalkState walks[];
};
layout(push_constant) uniform Constants {
    WalkConstants grid;
};

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= grid.walk_count) return;
    WalkState walk = walks[i];
    advance(grid, walk);
    walks[i].cell = walk.cell;
    walks[i].axis = walk.axis;
    walks[i].travelled = walk.travelled;
    walks[i].found = walk.found;
}
