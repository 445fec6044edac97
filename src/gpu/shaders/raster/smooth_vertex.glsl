// Unpacks the position and the material of a `SmoothVertex`.
#include "gpu/shaders/raster/draws.glsl"

vec3 cell_of(ivec4 vertex) {
    const float margin = 4.0;
    return vec3(ivec3(vertex.x, vertex.x >> 16, vertex.y) & 0xFFFF) * cells_a_step - margin;
}

int material_of(ivec4 vertex) {
    return vertex.y >> 16 & 0xFFFF;
}
