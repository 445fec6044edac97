// What the host and the traversal shader exchange. This header compiles as C++ and as GLSL.
#ifndef KARST_GPU_SHADERS_WALK_DATA_H
#define KARST_GPU_SHADERS_WALK_DATA_H
#ifdef __cplusplus
#include <glm/vec3.hpp>

namespace karst::gpu {
using glm::ivec3, glm::vec3;
#endif

const int walks_per_group = 64;

// Values of `WalkState::found` that are not materials.
const int walk_going = -1;
const int walk_missed = -2;

/// A `Walk` of "trace/walk.h", and how far it has come.
struct WalkState {
    ivec3 start;
    int octant;
    vec3 fraction;
    float limit;
    vec3 speed;
    int medium;
    ivec3 cell;
    int axis;
    float travelled;
    int found;
    float skipped;
    int ray;  ///< For the host.
};

#ifdef __cplusplus
static_assert(sizeof(WalkState) == 80);
}  // namespace karst::gpu
#endif
#endif
