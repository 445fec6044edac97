// Reads and lights particles, from the records that "gpu/overlay/overlay.cpp" writes.
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/sky.glsl"

layout(binding = particles_slot) uniform isamplerBuffer particles;
layout(binding = point_light_slot, std430) readonly buffer PointLight {
    PointRecord point_light[];
};

struct Particle {
    vec3 position;
    float size;
    vec3 color;
    float opacity;
    vec3 emission;
    int point;   ///< Whose light it takes, or -1 for none.
    vec3 shift;  ///< Since the last frame.
    vec4 rotation;
};

vec4 particle_floats(int texel) {
    return intBitsToFloat(texelFetch(particles, gl_InstanceIndex * particle_texels + texel));
}

Particle this_particle() {
    const vec4 a = particle_floats(0);
    const vec4 b = particle_floats(1);
    const vec4 c = particle_floats(2);
    return Particle(a.xyz, a.w, b.rgb, b.a, c.rgb, int(c.w), particle_floats(3).xyz, particle_floats(4));
}

/// The light on a particle, by the weights of the sun, and of the lower and the upper face on each axis.
vec3 light_on(Particle particle, float sun, vec3 lower, vec3 upper) {
    if (particle.point < 0) return vec3(0);
    vec3 sum = sun * point_light[particle.point].sun.rgb;
    [[unroll]] for (int axis = 0; axis < 3; ++axis)
        sum += lower[axis] * point_light[particle.point].faces[2 * axis].rgb +
               upper[axis] * point_light[particle.point].faces[2 * axis + 1].rgb;
    return sum;
}

/// What the eye gets of a particle that reflects this light.
vec3 radiance_of(Particle particle, vec3 light) {
    const vec3 from_eye = particle.position - frame.lens.eye;
    const vec3 direction = normalize(from_eye + vec3(0, 1e-9, 0));
    const vec3 kept = kept_by_fog(fog_before(frame.lens.eye, direction, 0.0, length(from_eye)));
    // Fog is no brighter than what lights the particle from above, so it does not glow in a cave.
    const vec3 fog = fog_color(direction);
    const vec3 from_above = light_on(particle, 0.0, vec3(0), vec3(0, 1, 0));
    const float lit = min(3.0 * luminance(from_above) / (luminance(fog) + 1e-9), 1.0);
    return storable(mix(lit * fog, particle.color * light + particle.emission, kept));
}
