// Writes the colour and the motion of a particle that is a cube.
#version 460

layout(location = 0) flat in vec3 radiance;
layout(location = 1) flat in vec4 moved;

layout(location = 0) out vec4 color_out;
layout(location = 1) out vec4 motion_out;

void main() {
    color_out = vec4(radiance, 1);
    motion_out = moved;
}
