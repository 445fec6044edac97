// The steps of "trace/walk.h". Define `int tree_word(int index)` before including this.
#include "gpu/shaders/walk_data.h"
#include "trace/tree_words.h"

const int chunk_shift = 6;

// A run stops after this many loop passes, and the host runs it again. That keeps a dispatch short, and
// inside the cap that lavapipe silently puts on loops.
const int passes_per_run = 2048;

struct Cell {
    int word;
    int node;
    int shift;
    int clip;
    int level;
};

int child_index(ivec3 p, int shift) {
    const ivec3 child = p >> shift & 3;
    return child.x | child.z << 2 | child.y << 4;
}

void descend(inout Cell cell, ivec3 p, int node, int shift) {
    cell.node = node;
    cell.shift = shift;
    cell.word = tree_word(node + child_index(p, shift));
}

/// As `Forest::find`.
Cell find_cell(WalkConstants grid, ivec3 p) {
    const ivec3 top = p >> grid.cell_shift;
    const int index = top.x | (top.z | top.y << grid.grid_shift) << grid.grid_shift;
    Cell cell = Cell(tree_word(grid.first_word + index), grid.first_word, grid.cell_shift,
                     (1 << (grid.grid_shift + grid.cell_shift)) - 1, 0);
    while (cell.shift > chunk_shift && cell.word < 0) {
        cell.clip = (1 << cell.shift) - 1;
        descend(cell, p, cell.node - cell.word, cell.shift - 2);
    }
    const bool branch = cell.word < 0;
    if (branch || (cell.word & chunk_word) != 0) {
        const int pooled_root = (cell.word & ((1 << chunk_level_shift) - 1)) * chunk_alignment;
        cell.clip = (1 << cell.shift) - 1;
        cell.level = branch ? 0 : cell.word >> chunk_level_shift & 15;
        descend(cell, p, branch ? cell.node - cell.word : pooled_root, 4 + cell.level);
    }
    if (cell.word < 0) descend(cell, p, cell.node - cell.word, 2 + cell.level);
    return cell;
}

int material_at(Cell cell, ivec3 p) {
    if (cell.word >= 0) return cell.word >= solid_word ? cell.word & material_bits : 0;
    const int indices = tree_word(cell.node + section_indices);
    const int width_log2 = indices & 7;
    const int bit = ((-cell.word - section_leaves) * 32 + child_index(p, cell.level)) << width_log2;
    const int field = tree_word(cell.node + (indices >> 3) + (bit >> 5)) >> (bit & 31);
    return tree_word(cell.node + tree_word(cell.node + section_palette) +
                     (field & ((1 << (1 << width_log2)) - 1)));
}

/// The bits of a leaf word at `place` or further on, along an axis with the given stride.
int ahead_bits(int first, int stride, int place, int backward) {
    return (((first << stride * backward) << stride * place) - first) ^ (backward - 1);
}

/// Whether the ray's voxel is air. If so, `last` ends an empty box ahead of it.
bool find_empty_box(WalkState walk, Cell cell, ivec3 p, ivec3 backward, out ivec3 last) {
    if (cell.word >= 0) {
        const int reach = (cell.word >> reach_bits * walk.octant & max_reach) << cell.shift;
        last = min((walk.cell | ((1 << cell.shift) - 1)) + reach, walk.cell | cell.clip);
        return cell.word < solid_word;
    }
    const int index = child_index(p, cell.level);
    const int solid = tree_word(cell.node - cell.word + (index >> 5));
    const int ahead = solid & ahead_bits(leaf_first_x, 1, index & 3, backward.x) &
                      ahead_bits(1, 16, index >> 4 & 1, backward.y) &
                      ahead_bits(leaf_first_z, 4, index >> 2 & 3, backward.z);
    last = walk.cell | (((ahead == 0 ? ivec3(4, 2, 4) : ivec3(1)) << cell.level) - 1 & cell.clip);
    return (solid >> (index & 31) & 1) == 0;
}

/// Moves a walk on until it ends or has used up this run.
void advance(WalkConstants grid, inout WalkState walk) {
    const int last_voxel = (1 << (grid.grid_shift + grid.cell_shift)) - 1;
    const ivec3 backward = ivec3(walk.octant) >> ivec3(0, 1, 2) & 1;
    const vec3 inverse_speed = 1.0 / walk.speed;
    const int passes_per_step = 2 + (grid.cell_shift - chunk_shift) / 2;
    for (int passes = 0; passes < passes_per_run; passes += passes_per_step) {
        if ((walk.cell.x | walk.cell.y | walk.cell.z) > last_voxel) {
            walk.found = walk.medium == 0 ? walk_missed : 0;
            return;
        }
        const ivec3 p = walk.cell ^ (backward * last_voxel);
        const Cell cell = find_cell(grid, p);
        ivec3 last = walk.cell | ((1 << (cell.word < 0 ? cell.level : cell.shift)) - 1 & cell.clip);
        const bool passable = walk.medium == 0 ? find_empty_box(walk, cell, p, backward, last)
                                               : material_at(cell, p) == walk.medium;
        if (!passable) {
            walk.found = material_at(cell, p);
            return;
        }
        const vec3 exits = (vec3(last + 1 - walk.start) - walk.fraction) * inverse_speed;
        walk.travelled = min(exits.x, min(exits.y, exits.z));
        if (walk.travelled >= walk.limit) {
            walk.found = walk_missed;
            return;
        }
        walk.axis = exits.x > walk.travelled ? (exits.y > walk.travelled ? 2 : 1) : 0;
        const ivec3 within =
            clamp(walk.start + ivec3(walk.fraction + walk.travelled * walk.speed), walk.cell, last);
        walk.cell = mix(within, last + 1, equal(ivec3(walk.axis), ivec3(0, 1, 2)));
    }
}
