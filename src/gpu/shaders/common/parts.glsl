// Reads the transforms and the tree of a placed model, from the records that "gpu/scene/part_table.cpp"
// writes.
#ifndef KARST_GPU_SHADERS_PARTS_GLSL
#define KARST_GPU_SHADERS_PARTS_GLSL

vec4 part_floats(int model, int texel) {
    return intBitsToFloat(texelFetch(parts, frame.first_part + (model - 1) * part_texels + texel));
}

ivec4 part_words(int model, int texel) {
    return texelFetch(parts, frame.first_part + (model - 1) * part_texels + texel);
}

/// An affine transform, to be applied as `vec4(point, 1) * transform`.
mat3x4 part_transform(int model, int texel) {
    return mat3x4(part_floats(model, texel), part_floats(model, texel + 1), part_floats(model, texel + 2));
}

mat3x4 into_part(int model) {
    return part_transform(model, 0);
}

mat3x4 out_of_part(int model) {
    return part_transform(model, 6);
}

/// From where a point of it is to where it was in the last frame.
mat3x4 part_motion(int model) {
    return part_transform(model, 9);
}

Tree tree_of_part(int model) {
    const ivec4 low = part_words(model, 3);
    const ivec4 high = part_words(model, 4);
    return Tree(ivec3(0), low.w, low.xyz, high.w & 15, high.xyz, high.w >> 4 & 31);
}

/// From the origin of its tree to the voxel that its material's pattern counts from.
ivec3 origin_of_part(int model) {
    return part_words(model, 5).xyz;
}

#endif
