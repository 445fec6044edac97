// The light at each point for the mesh method, as its surfaces have it: from the flood light and the shadow
// map.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/lighting.glsl"
#include "gpu/shaders/overlay/points.glsl"

layout(binding = point_light_slot, std430) writeonly buffer PointLight {
    PointRecord point_light[];
};

void main() {
    const uint index = gl_WorkGroupID.x * group_size + gl_LocalInvocationIndex;
    if (index >= frame.point_count) return;
    const LightPoint point = light_point(index);
    seed_sampler(ivec2(index, 0), 15);
    Fragment f = Fragment(1.0, vec3(1), vec3(0, 1, 0), unpackUnorm4x8(point.flood), 1.0, 0, 0, 0, false);
    point_light[index].sun = vec4(sunlit(point.position, f) * full_sunlight(), 1);
    for (int face = 0; face < 6; ++face) {
        f.normal = vec3(normal_of(face));
        point_light[index].faces[face] = vec4(flood_light(f), 0);
    }
}
