// One step of a ray through the 64-trees, as "trace/walk.h" explains it: find the ray's cell, find an empty
// box ahead, and leave that box. Declare the texel buffer `trees` and the constant `with_wet` before
// including this.
#include "trace/tree/tree_words.h"

const int chunk_shift = 6;

struct Grid {
    int first_word;
    int grid_shift;
    int cell_shift;
};

/// A `Walk`, and how far it has come.
struct Walker {
    ivec3 start;
    vec3 fraction;
    vec3 speed;
    int octant;
    ivec3 cell;
    int axis;
    float travelled;
};

struct Cell {
    int word;
    int node;
    int shift;
    int clip;
    int level;
};

int last_voxel_of(Grid grid) {
    return (1 << (grid.grid_shift + grid.cell_shift)) - 1;
}

/// 1 for each axis along which the ray goes down, and the walk is mirrored.
ivec3 backward_of(Walker walk) {
    return ivec3(walk.octant) >> ivec3(0, 1, 2) & 1;
}

/// The walk's voxel, from the origin of the tree.
ivec3 voxel_of(Walker walk, Grid grid) {
    return walk.cell ^ (backward_of(walk) * last_voxel_of(grid));
}

int tree_word(int index) {
    return texelFetch(trees, index).x;
}

int child_index(ivec3 p, int shift) {
    const ivec3 child = p >> shift & 3;
    return child.x | child.z << 2 | child.y << 4;
}

/// With no branch, which would cost lavapipe more than the load does.
void descend_if(bool wanted, inout Cell cell, ivec3 p, int node, int shift) {
    const int word = tree_word(wanted ? node + child_index(p, shift) : 0);
    cell.node = wanted ? node : cell.node;
    cell.shift = wanted ? shift : cell.shift;
    cell.word = wanted ? word : cell.word;
}

/// As `Accel::find`. `deep` may be false if the cells of the grid are chunks.
Cell find_cell(Grid grid, ivec3 p, const bool deep) {
    const ivec3 top = p >> grid.cell_shift;
    const int index = top.x | (top.z | top.y << grid.grid_shift) << grid.grid_shift;
    Cell cell =
        Cell(tree_word(grid.first_word + index), grid.first_word, grid.cell_shift, last_voxel_of(grid), 0);
    while (deep && cell.shift > chunk_shift && cell.word < 0) {
        cell.clip = (1 << cell.shift) - 1;
        descend_if(true, cell, p, cell.node - cell.word, cell.shift - 2);
    }
    const bool branch = cell.word < 0;
    const bool in_chunk = branch || (cell.word & chunk_word) != 0;
    const int pooled_root = (cell.word & ((1 << chunk_level_shift) - 1)) * chunk_alignment;
    cell.clip = in_chunk ? (1 << cell.shift) - 1 : cell.clip;
    cell.level = in_chunk && !branch ? cell.word >> chunk_level_shift & 15 : 0;
    descend_if(in_chunk, cell, p, branch ? cell.node - cell.word : pooled_root, 4 + cell.level);
    descend_if(cell.word < 0, cell, p, cell.node - cell.word, 2 + cell.level);
    return cell;
}

/// The address of a voxel's palette entry, for a cell that is a branch to a leaf.
int entry_address(Cell cell, ivec3 p) {
    const int indices = tree_word(cell.node + section_indices);
    const int width_log2 = indices & 7;
    const int bit = ((-cell.word - section_leaves) * 32 + child_index(p, cell.level)) << width_log2;
    const int field = tree_word(cell.node + (indices >> 3) + (bit >> 5)) >> (bit & 31);
    return cell.node + tree_word(cell.node + section_palette) + (field & ((1 << (1 << width_log2)) - 1));
}

/// The whole palette entry. To a shader that is not `with_wet`, a wet voxel is all of its own material.
int material_at(Cell cell, ivec3 p) {
    if (cell.word >= 0) return cell.word >= solid_word ? cell.word - solid_word : 0;
    return tree_word(entry_address(cell, p)) & (with_wet ? ~0 : ~wet_flag);
}

/// The word that has the liquid and its height, for a voxel whose entry has `wet_flag`.
int liquid_word_at(Cell cell, ivec3 p) {
    const int palette_size = tree_word(cell.node + tree_word(cell.node + section_palette) - 1);
    return tree_word(entry_address(cell, p) + palette_size);
}

/// The bits of a leaf word at `place` or further on, along an axis with the given stride.
int ahead_bits(int first, int stride, int place, int backward) {
    return (((first << stride * backward) << stride * place) - first) ^ (backward - 1);
}

/// Whether the ray's voxel is air. If so, `last` ends an empty box ahead of it.
bool find_empty_box(Walker walk, Cell cell, ivec3 p, ivec3 backward, out ivec3 last) {
    const bool in_leaf = cell.word < 0;
    const int reach = (cell.word >> reach_bits * walk.octant & max_reach) << cell.shift;
    const ivec3 reached = min((walk.cell | ((1 << cell.shift) - 1)) + reach, walk.cell | cell.clip);
    const int index = child_index(p, cell.level);
    const int solid = tree_word(in_leaf ? cell.node - cell.word + (index >> 5) : 0);
    const int ahead = solid & ahead_bits(leaf_first_x, 1, index & 3, backward.x) &
                      ahead_bits(1, 16, index >> 4 & 1, backward.y) &
                      ahead_bits(leaf_first_z, 4, index >> 2 & 3, backward.z);
    last = walk.cell | (((ahead == 0 ? ivec3(4, 2, 4) : ivec3(1)) << cell.level) - 1 & cell.clip);
    last = mix(reached, last, bvec3(in_leaf));
    return in_leaf ? (solid >> (index & 31) & 1) == 0 : cell.word < solid_word;
}

/// The last voxel of the box of one material that the ray is in.
ivec3 last_alike(Walker walk, Cell cell) {
    return walk.cell | ((1 << (cell.word < 0 ? cell.level : cell.shift)) - 1 & cell.clip);
}

/// The side by which the walk entered its voxel, or 6.
int entry_face(Walker walk) {
    return 2 * walk.axis + (walk.octant >> walk.axis & 1);
}

/// Leaves the box that ends with `last`, through exactly one face.
void leave_box(inout Walker walk, ivec3 last, vec3 inverse_speed) {
    const vec3 exits = (vec3(last + 1 - walk.start) - walk.fraction) * inverse_speed;
    walk.travelled = min(exits.x, min(exits.y, exits.z));
    walk.axis = exits.x > walk.travelled ? (exits.y > walk.travelled ? 2 : 1) : 0;
    const ivec3 within =
        clamp(walk.start + ivec3(walk.fraction + walk.travelled * walk.speed), walk.cell, last);
    walk.cell = mix(within, last + 1, equal(ivec3(walk.axis), ivec3(0, 1, 2)));
}
