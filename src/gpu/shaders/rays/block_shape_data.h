// A `BlockForm` follows the materials' records: a texel with its number of boxes and its flags, and then a
// texel with the two corners of each box. This header compiles as C++ and as GLSL.
#ifndef KARST_GPU_SHADERS_FORM_DATA_H
#define KARST_GPU_SHADERS_FORM_DATA_H
#ifdef __cplusplus
namespace karst::gpu {
#endif

const int form_is_cut = 1;
const int form_hides_own_faces = 2;
const int form_is_bulky = 4;

/// A corner is a word of three numbers, in these parts of a voxel.
const int form_steps = 512;
const int form_corner_bits = 10;

#ifdef __cplusplus
}  // namespace karst::gpu
#endif
#endif
