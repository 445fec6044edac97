// A solid that stands still, with the radiance that "overlay_test.cpp" looks for.
#version 460

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 motion;

void main() {
    color = vec4(3, 0.25, 7, 1);
    motion = vec4(0, 0, 0, 1);
}
