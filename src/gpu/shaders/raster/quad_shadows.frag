// Leaves the holes of cut-out textures out of the shadow map. Only depth is written.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/common.glsl"
#include "gpu/shaders/raster/quad_point.glsl"

void main() {
    if (is_cut_away(optics_of(kind.y, kind.z), this_point())) discard;
}
