// Averages the paths that "gather.comp" traced from each point, and blends them with the light that the last
// frame had there.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/sky.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/overlay/points.glsl"

layout(binding = point_light_slot, std430) writeonly buffer PointLight {
    PointRecord point_light[];
};
layout(binding = old_point_light_slot, std430) readonly buffer OldPointLight {
    PointRecord old_point_light[];
};

void main() {
    const uint index = gl_WorkGroupID.x * group_size + gl_LocalInvocationIndex;
    if (index >= frame.point_count) return;
    const LightPoint point = light_point(index);
    const float old_frames = point.earlier >= 0 ? old_point_light[point.earlier].sun.w : 0.0;
    const float frames = min(min(old_frames + 1.0, 1.0 + float(max(frames_unchanged(point.position), 0))),
                             min(frame.history_limit, point.most_frames));
    vec3 sun = vec3(0);
    for (uint face = 0; face < 6; ++face) {
        vec3 mean = vec3(0);
        for (uint i = 0; i < paths_a_face; ++i) {
            const ivec2 texel = gathered_texel((index * 6 + face) * paths_a_face + i);
            mean += imageLoad(fresh_light, texel).rgb / float(paths_a_face);
            sun += imageLoad(fresh_sun, texel).rgb / float(paths_a_face);
        }
        if (point.earlier >= 0)
            mean = mix(old_point_light[point.earlier].faces[face].rgb, mean, 1.0 / frames);
        point_light[index].faces[face] = vec4(mean, 0);
    }
    // Each face had the sun by its cosine. A shadow is entered at once, so this has no history.
    point_light[index].sun = vec4(sun / dot(abs(frame.sun_direction), vec3(1)) * full_sunlight(), frames);
}
