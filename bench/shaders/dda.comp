// The baseline: camera rays through a dense grid, a voxel at a time (Amanatides and Woo, 1987).
#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform isamplerBuffer voxels;
layout(binding = 1) uniform View {
    vec3 eye, right, up, forward;  // The eye is in the grid. Right and up reach the picture's edges.
};
layout(binding = 2, rgba32f) uniform writeonly image2D hits;  // The normal and the distance, or 0.

const int side = 256;

void main() {
    const vec2 point = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(hits)) * 2.0 - 1.0;
    const vec3 direction = normalize(forward + point.x * right - point.y * up);
    const ivec3 ahead = ivec3(sign(direction));
    const vec3 across = 1.0 / max(abs(direction), 1e-20);
    ivec3 voxel = ivec3(eye);
    vec3 exits = abs(vec3(voxel + max(ahead, 0)) - eye) * across;
    // The hit is made inside the loop, since lavapipe 22.3 garbles a mask that is read after it.
    const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 hit = vec4(0);
    while (true) {
        const float distance = min(exits.x, min(exits.y, exits.z));
        const bvec3 crossed = equal(exits, vec3(distance));
        exits = mix(exits, exits + across, crossed);
        voxel = mix(voxel, voxel + ahead, crossed);
        if (uint(voxel.x | voxel.y | voxel.z) >= side) break;
        if (texelFetch(voxels, voxel.x + side * (voxel.y + side * voxel.z)).x == 0) continue;
        hit = vec4(mix(ivec3(0), -ahead, crossed), distance);
        break;
    }
    imageStore(hits, pixel, hit);
}
