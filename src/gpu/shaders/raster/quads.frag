// Textures a fragment of a block mesh, and writes it to the G-buffer unless it is a hole.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/raster/common.glsl"
#include "gpu/shaders/raster/fragment_out.glsl"
#include "gpu/shaders/raster/quad_point.glsl"

layout(location = 3) flat in vec4 normal;
layout(location = 4) in vec4 from_eye;
layout(location = 5) in vec4 levels;

void main() {
    const Optics optics = optics_of(kind.y, kind.z);
    const QuadPoint point = this_point();
    if (is_cut_away(optics, point)) discard;
    const float width = normal.w * patch_width(from_eye.xyz, normal.xyz);
    // A plant is lit much as the ground is, from whichever side it is seen.
    bool is_plant = kind.x >= no_face;
    vec3 color;
    if (this_face() != 0) {
        const vec3 own = abs(plane_of_face(this_face()).xyz);
        is_plant = optics.cut_out && own.y == 0.0 && min(own.x, own.z) > 0.7;
        color = color_on_face(optics, point.voxel, point.within, this_face(), width);
    } else {
        color = color_at(optics, point.voxel, point.within, point.face, width);
    }
    const vec3 facing = is_plant ? normalize(0.3 * normal.xyz + vec3(0, 1, 0)) : normal.xyz;
    write(Fragment(distance_of(from_eye.xyz), color, facing, levels, from_eye.w, kind.y, kind.z, chunk.w,
                   !gl_FrontFacing));
}
