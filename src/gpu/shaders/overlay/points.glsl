// Reads the points at which the light is measured, from the records that "gpu/overlay/overlay.cpp" writes.
layout(binding = points_slot) uniform isamplerBuffer points;

struct LightPoint {
    vec3 position;
    int medium;
    int earlier;        ///< The point of the last frame whose light it goes on from, or -1.
    uint flood;         ///< The levels of flood light there, for meshes.
    float most_frames;  ///< Of light that it may average.
};

LightPoint light_point(uint index) {
    const ivec4 first = texelFetch(points, int(index) * point_texels);
    const ivec4 second = texelFetch(points, int(index) * point_texels + 1);
    return LightPoint(intBitsToFloat(first.xyz), first.w, second.x, uint(second.y), intBitsToFloat(second.z));
}
