// A host's triangle, around a point that is given in clip space, with a w of 1.
#version 460

layout(push_constant) uniform Constants {
    vec3 middle;
    float radius;
};

void main() {
    const vec2 corner = gl_VertexIndex == 0 ? vec2(0, -1) : vec2(2 * gl_VertexIndex - 3, 1);
    gl_Position = vec4(middle.xy + radius * corner, middle.z, 1);
}
