// Skins each vertex twice, for this frame and the last, and lights it with the light of its two bones.
#version 460

struct Bone {
    mat4 to_canvas, last_to_canvas;  // To positions that count from `VulkanCanvas::origin`.
    vec4 faces[6], sun, sun_direction;
};

layout(binding = 0) uniform Uniforms {
    mat4 view_projection, last_view_projection;
    vec4 jitter;
    Bone bones[48];
};

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in ivec2 pair;
layout(location = 3) in float weight;

layout(location = 0) out vec3 radiance;
layout(location = 1) out vec4 now;
layout(location = 2) out vec4 before;

/// As `karst::PointLight::on`.
vec3 light_on(int bone, vec3 normal) {
    vec3 light = bones[bone].sun.rgb * max(dot(normal, bones[bone].sun_direction.xyz), 0.0);
    for (int axis = 0; axis < 3; ++axis)
        light += normal[axis] * normal[axis] * bones[bone].faces[2 * axis + int(normal[axis] > 0.0)].rgb;
    return light;
}

void main() {
    const mat4 skin = (1.0 - weight) * bones[pair.x].to_canvas + weight * bones[pair.y].to_canvas;
    const mat4 last_skin =
        (1.0 - weight) * bones[pair.x].last_to_canvas + weight * bones[pair.y].last_to_canvas;
    now = view_projection * (skin * vec4(position, 1));
    before = last_view_projection * (last_skin * vec4(position, 1));
    gl_Position = now + vec4(jitter.xy * now.w, 0, 0);

    const vec3 normal = mat3(skin) * rest_normal;
    const vec3 back =
        mix(vec3(0.2, 0.5, 0.22), vec3(0.08, 0.28, 0.16), smoothstep(0.0, 0.8, sin(2.6 * position.x)));
    const vec3 color = mix(vec3(0.6, 0.62, 0.4), back, smoothstep(-0.5, 0.3, rest_normal.y));
    radiance = color * mix(light_on(pair.x, normal), light_on(pair.y, normal), weight);
}
