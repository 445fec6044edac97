// The words of the 64-trees. This header compiles as C++ and as GLSL.
//
// A node is 64 signed words, one for each child, in the order x, z, y. A word is one of:
//   below zero      a branch: the child starts -word words after this node;
//   solid_word | m  a cell that is all of material m;
//   chunk_word | l << chunk_level_shift | a
//                   part or all of a chunk of level l, whose root is at word a * chunk_alignment;
//   otherwise       an empty cell, with 3 bits of reach for each octant: the cube that starts with the
//                   cell and extends that many more cells into the octant is empty, as far as it lies in
//                   the cell's chunk (or, above the chunks, in its node).
// The grid is one larger node. A brick's leaf is two words of occupancy bits, one for each half
// in y. A section's node is followed by two words that locate its materials, and then by its leaves.
//
// A voxel is wet if a liquid fills only a part of it, or shares it with a plant or the like. It is always in
// a leaf, counts as occupied there, and has a palette entry that equals no material. So the walks for cubes
// stop at it, in air and in the liquid alike, and need to know nothing more.
#ifndef KARST_TRACE_TREE_WORDS_H
#define KARST_TRACE_TREE_WORDS_H
#ifdef __cplusplus
namespace karst {
#endif

const int solid_word = 1 << 30;
const int chunk_word = 1 << 29;
const int chunk_level_shift = 25;
const int chunk_alignment = 16;
const int material_bits = 0xFFFF;
// On the GPU, a solid cell has this in place of a material where a chunk is awaited.
const int awaited_material = material_bits + 1;
const int reach_bits = 3;
const int max_reach = 7;

// Words of a section's node. Offsets count from the node.
const int section_indices = 64;  // (Offset of the leaves' packed palette indices) * 8 + log2 of their width.
const int section_palette = 65;  // Offset of the palette, a word for each material. Its size is before it.
const int section_leaves = 66;

// The palette entry of a wet voxel has this above the voxel's own material, which is never air. A palette
// that has such entries is followed by a word for each of its entries: the liquid's material; the height of
// its surface, from 1 to `full_height`; and its sheet. That is n if the aligned, level square of 2^n voxels
// around it has only that liquid, at one height, so that a ray crosses the top of a lake in few steps.
const int wet_flag = 1 << 16;
const int liquid_height_shift = 16, liquid_height_bits = 0x1FF;
const int liquid_sheet_shift = 25;
const int full_height = 256;

// The lowest bit of each run along x in a leaf word, and of each run along z.
const int leaf_first_x = 0x11111111;
const int leaf_first_z = 0x00010001;

// The axis by which a ray entered its voxel, for a ray that started there.
const int no_axis = 3;

#ifdef __cplusplus
}  // namespace karst
#endif
#endif
