// What `SmoothMesher` gives its shader. This header compiles as C++ and as GLSL.
//
// One buffer has the table of cases, at four words each; then the jobs; and then their samples.
#ifndef KARST_GPU_SHADERS_MARCH_DATA_H
#define KARST_GPU_SHADERS_MARCH_DATA_H
#ifdef __cplusplus
namespace karst::gpu::march {
#endif

const int words_slot = 0;
const int marched_slot = 1;

const int jobs_start = 256 * 4;
// A job. There is a workgroup for each of its planned bricks.
const int first_group_word = 0;
const int samples_word = 1;
const int output_word = 2;
const int job_words = 3;

#ifdef __cplusplus
}  // namespace karst::gpu::march
#endif
#endif
