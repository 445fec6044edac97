// Marching cubes, with the same result as "mesh/smooth/march.cpp". A workgroup takes one brick of the host's
// plan. It first compacts the brick's crossed edges and cubes into shared memory, and then writes their
// vertices and indices. A vertex's index is its brick's first plus the number of edge bits before its own, so
// no atomics are needed.
#version 460

#include "gpu/shaders/raster/march_data.h"
#include "mesh/shading/smooth_words.h"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = words_slot) uniform isamplerBuffer words;
layout(binding = marched_slot, std430) writeonly buffer Marched {
    uint marched[];  // For each job, its planned vertices and then its planned indices.
};
layout(push_constant) uniform Constants {
    int job_count, group_count, smooth_margin, mesh_steps;
};

// Cells are counted from brick -1 here, so none is negative.
const int brick_side = 4;

int samples, distances;  // Where those of this group's job begin.

int word_at(int index) {
    return texelFetch(words, index).x;
}

ivec3 offset_of(int bit) {
    return ivec3(bit) >> ivec3(0, 4, 2) & 3;
}

int bit_of(ivec3 cell) {
    return (cell.x & 3) | (cell.z & 3) << 2 | (cell.y & 3) << 4;
}

uint directory_at(ivec3 cell) {
    const ivec3 brick = cell >> 2;
    return word_at(samples + directory_start + brick.x +
                   directory_side * (brick.z + directory_side * brick.y));
}

int distance_of(ivec3 cell) {
    const int bit = bit_of(cell);
    const int pair = word_at(distances + int(directory_at(cell) >> 16) * 32 + (bit >> 1));
    return pair << 16 * (~bit & 1) >> 16;
}

struct Edge {
    ivec3 high;
    int axis;
};

int distance_at(Edge edge, int along, int u, int v);

#include "mesh/shading/crossing.h"

int distance_at(Edge edge, int along, int u, int v) {
    return distance_of(edge.high + from_edge_axes(ivec3(along - 1, u, v), edge.axis));
}

bool has_bit(int mask, int bit) {
    return (word_at(mask + (bit >> 5)) >> (bit & 31) & 1) != 0;
}

/// Of the masks that begin at a word, how many bits are set before one.
int rank_of(int masks, int bit) {
    int rank = bitCount(word_at(masks + (bit >> 5)) & int((1u << (bit & 31)) - 1u));
    for (int i = 0; i < bit >> 5; ++i) rank += bitCount(word_at(masks + i));
    return rank;
}

int find_job(int group) {
    int low = 0;
    for (int high = job_count; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (word_at(jobs_start + middle * job_words + first_group_word) <= group) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return jobs_start + low * job_words;
}

int case_at(ivec3 corner) {
    int inside = 0;
    for (int i = 0; i < 8; ++i)
        inside |= (distance_of(corner - 1 + (ivec3(i) >> ivec3(0, 1, 2) & 1)) < 0 ? 1 : 0) << i;
    return inside;
}

/// A byte of `CaseTriangles`.
int case_byte(int inside, int byte) {
    return word_at(4 * inside + (byte >> 2)) >> 8 * (byte & 3) & 255;
}

int vertex_on(ivec3 corner, int edge) {
    const int axis = edge >> 2;
    const ivec3 high = corner - 1 + from_edge_axes(ivec3(1, edge & 1, edge >> 1 & 1), axis);
    const int planned = samples + bricks_start + int(directory_at(high) & 0xFFFFu) * brick_words;
    return word_at(planned + first_vertex_word) + rank_of(planned + edges_word, 64 * axis + bit_of(high));
}

void write_vertex(int to, Edge edge, uint paint) {
    const Crossing crossing = crossing_of(edge);
    const ivec3 back = from_edge_axes(ivec3(edge_steps - crossing.steps, 0, 0), edge.axis);
    const ivec3 position = (edge.high - brick_side + smooth_margin) * mesh_steps + mesh_steps / 2 -
                           back * (mesh_steps / edge_steps);
    const uvec4 light = (uvec4(paint) >> uvec4(16, 20, 24, 28) & 15u) * 17u << uvec4(0, 8, 16, 24);
    marched[to] = position.x | position.y << 16;
    marched[to + 1] = position.z | paint << 16;
    marched[to + 2] = packSnorm4x8(vec4(normalize(vec3(from_edge_axes(crossing.gradient, edge.axis))), 0));
    marched[to + 3] = light.x | light.y | light.z | light.w;
}

// The brick's vertices and cubes with no gaps between them, so that few invocations idle.
shared int edge_bits[3 * 64];
shared int cube_bits[64], cube_cases[64], index_counts[64];

void main() {
    const int group = int(gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y);
    if (group >= group_count) return;
    const int own = int(gl_LocalInvocationIndex);
    const int job = find_job(group);
    samples = word_at(job + samples_word);
    distances = samples + word_at(samples + distances_word);
    const int planned = samples + bricks_start + (group - word_at(job + first_group_word)) * brick_words;
    const int place = word_at(planned + place_word);
    const ivec3 first = ivec3(place, place / (directory_side * directory_side), place / directory_side) %
                        directory_side * brick_side;

    for (int bit = own; bit < 3 * 64; bit += 64) {
        if (has_bit(planned + edges_word, bit)) edge_bits[rank_of(planned + edges_word, bit)] = bit;
    }
    if (has_bit(planned + cubes_word, own)) {
        const int rank = rank_of(planned + cubes_word, own);
        const int inside = case_at(first + offset_of(own));
        cube_bits[rank] = own;
        cube_cases[rank] = inside;
        index_counts[rank] = case_byte(inside, 15);
    }
    barrier();

    const int vertices = word_at(job + output_word);
    const int paints = samples + word_at(samples + paints_word);
    const int vertex_count = rank_of(planned + edges_word, 3 * 64);
    for (int i = own; i < vertex_count; i += 64) {
        const int vertex = word_at(planned + first_vertex_word) + i;
        write_vertex(vertices + 4 * vertex, Edge(first + offset_of(edge_bits[i]), edge_bits[i] >> 6),
                     word_at(paints + vertex));
    }

    if (own >= rank_of(planned + cubes_word, 64)) return;
    int to = vertices + 4 * word_at(samples + vertex_count_word) + word_at(planned + first_index_word);
    for (int i = 0; i < own; ++i) to += index_counts[i];
    const ivec3 corner = first + offset_of(cube_bits[own]);
    const int inside = cube_cases[own];
    const int index_count = index_counts[own];
    for (int i = 0; i < index_count; ++i) marched[to + i] = vertex_on(corner, case_byte(inside, i));
}
