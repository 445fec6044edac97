// A `BlockGeometry` follows the materials' records: a texel with its number of boxes and its flags, and then
// a texel with the two corners of each box. This header compiles as C++ and as GLSL.
#ifndef KARST_GPU_SHADERS_BLOCK_SHAPE_DATA_H
#define KARST_GPU_SHADERS_BLOCK_SHAPE_DATA_H
#ifdef __cplusplus
namespace karst::gpu {
#endif

const int shape_is_cut = 1;
const int shape_hides_own_faces = 2;
const int shape_is_bulky = 4;

/// A corner is a word of three numbers, in these parts of a voxel.
const int shape_steps = 512;
const int shape_corner_bits = 10;

#ifdef __cplusplus
}  // namespace karst::gpu
#endif
#endif
