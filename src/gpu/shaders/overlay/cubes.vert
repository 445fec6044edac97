// Makes the 36 vertices of each particle that is a cube, and lights its faces.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/overlay/particles.glsl"

layout(location = 0) flat out vec3 radiance;
layout(location = 1) flat out vec4 moved;

vec3 rotated(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

void main() {
    const Particle particle = this_particle();
    const int face = gl_VertexIndex / 6;
    const int corner = 0x312210 >> 4 * (gl_VertexIndex % 6) & 3;  // Two triangles: 0, 1, 2 and 2, 1, 3.
    const float side = float(2 * (face & 1) - 1);
    const vec3 axis = vec3(equal(ivec3(face >> 1), ivec3(0, 1, 2)));
    const vec3 offset =
        side * (axis + axis.zxy * float(2 * (corner & 1) - 1)) + axis.yzx * float((corner & 2) - 1);
    const vec3 normal = rotated(particle.rotation, side * axis);

    const vec3 lower = min(normal, 0.0), upper = max(normal, 0.0);
    const float sun = max(dot(normal, frame.sun_direction), 0.0);
    radiance = radiance_of(particle, light_on(particle, sun, lower * lower, upper * upper));
    const vec3 from_eye = particle.position - frame.lens.eye;
    const vec4 middle = project(frame.lens, from_eye);
    // A cube that flies is likely to tumble, and an alpha below 1 has "resolve.comp" keep less of its
    // history.
    moved.zw = vec2(0, particle.shift == vec3(0) ? 1.0 : 0.75);
    moved.xy = middle.w > 0.0
                   ? motion_of(0.5 * middle.xy / middle.w + 0.5, particle.position - particle.shift)
                   : vec2(4);
    gl_Position = clip_position(from_eye + 0.5 * particle.size * rotated(particle.rotation, offset));
}
