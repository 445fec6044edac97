// What the tree of a smooth chunk adds to the words of "trace/tree/tree_words.h". This header compiles as C++
// and as GLSL.
//
// The shell is the set of cells that the smooth surface may pass through. Each has two materials: a solid one
// under the surface, and an open one over it, which may be air, a liquid or a plant. Every other cell is all
// of its own material. A cell of the shell is always in a leaf, counts as occupied there, and has a palette
// entry that equals no material. So a walk for cubes stops at it, and needs to know nothing more.
//
// The surface is the mesher's. Its triangles lie in the cubes of the dual grid, one around each corner of a
// cell, so a section keeps those of 17^3 cubes, and needs no other section.
#ifndef KARST_TRACE_SMOOTH_SHELL_WORDS_H
#define KARST_TRACE_SMOOTH_SHELL_WORDS_H
#ifdef __cplusplus
namespace karst::shell {
#endif

// A palette entry of the shell has the cell's own material in its low half, then `wet_flag` if its open part
// is wet, then these flags, and then the place of its other material in the section's list.
const int shell_flag = 1 << 17;
const int solid_center_flag = 1 << 18;
const int other_material_shift = 19;

// Words before the node of each section. Offsets count from the node.
const int shell_header_words = 3;
const int shell_size = -3;       // Of the section and this header, or 0 if it has no shell.
const int shell_materials = -2;  // Offset of its list of materials.
const int shell_rows = -1;  // Offset of its rows | the first layer that has any << 16 | the layers << 24.

// A row has a bit for each cube along x that has triangles, and above those the offset of the first one's
// word. Rows go by y, and then by z.
const int cubes_across = 17;

// A cube's word has a bit for each vertex that ends a triangle, and above those the offset of its vertices.
// They form fans: a triangle has that vertex, the one before it, and the first of their fan.
const int cube_vertex_bits = 12;

// A vertex has its edge, as in "mesh/smooth/cases.h"; its place along that, in 256ths; the place of its
// material in the list; and its normal, as two signed bytes on an octahedron around the y axis.
const int vertex_steps_shift = 4;
const int vertex_material_shift = 12;
const int vertex_normal_shift = 16;
const int unlisted_material = 15;  // The vertex takes the solid material of the cell that is hit.

// A hit's part is this, plus `cube_vertex_bits` times the cube's octant in its cell, plus the last vertex.
const int first_triangle = 128;
const int end_of_triangles = first_triangle + 8 * cube_vertex_bits;

#ifdef __cplusplus
}  // namespace karst::shell
#endif
#endif
