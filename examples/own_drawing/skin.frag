// Writes linear radiance, which Karst then exposes, and the motion with which Karst anti-aliases the mesh.
#version 460

layout(location = 0) in vec3 radiance;
layout(location = 1) in vec4 now;
layout(location = 2) in vec4 before;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 motion;

void main() {
    color = vec4(radiance, 1);
    motion = vec4(0.5 * (before.xy / before.w - now.xy / now.w), 0, 1);
}
