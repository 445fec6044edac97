// Reads the shapes of materials, and the records of their `faces`, as "gpu/scene/face_table.cpp" writes them.
// A face is known by its first texel.
#ifndef KARST_GPU_SHADERS_FACE_RECORDS_GLSL
#define KARST_GPU_SHADERS_FACE_RECORDS_GLSL

#include "gpu/shaders/common/optics.glsl"

struct Shape {
    int first_box;  ///< A texel of `materials`.
    int box_count;  ///< 0 for a cross.
    int flags;
    int first_group;  ///< Likewise.
    int face_count;   ///< If it has any, they show in place of the boxes.
};

/// 0 for a plain cube.
int shape_texel(int material, int model) {
    return texelFetch(materials, record_of(material, model) + 5).w;
}

Shape shape_at(int texel) {
    const ivec4 header = texelFetch(materials, texel);
    return Shape(texel + 1, header.x, header.y, header.z, with_faces ? header.w : 0);
}

int face_in(Shape shape, int index) {
    return shape.first_group + (shape.face_count + faces_a_group - 1) / faces_a_group + index * face_texels;
}

vec4 face_floats(int face, int texel) {
    return intBitsToFloat(texelFetch(materials, face + texel));
}

/// As `karst::TracedFace::height`, so it starts with the normal.
vec4 plane_of_face(int face) {
    return face_floats(face, 0);
}

/// Of its two edges, at a point in the voxel's space.
vec2 shares_on_face(int face, vec3 point) {
    return vec2(dot(face_floats(face, 1), vec4(point, 1)), dot(face_floats(face, 2), vec4(point, 1)));
}

/// Its two edges, and its corner.
mat3 edges_of_face(int face) {
    const vec4 corner = face_floats(face, 5);
    const vec4 across = face_floats(face, 6);
    return mat3(across.xyz, vec3(corner.w, across.w, face_floats(face, 4).z), corner.xyz);
}

int side_of_face(int face) {
    return texelFetch(materials, face + 4).w & 7;
}

/// Its number in the atlas, or -1.
int picture_of_face(int face) {
    return with_patterns ? (texelFetch(materials, face + 4).w >> 3) - 1 : -1;
}

vec2 uv_on_face(int face, vec2 shares) {
    const vec4 first = face_floats(face, 3);
    // On the very edge, the picture must not repeat.
    shares = clamp(shares, 1e-4, 1.0 - 1e-4);
    return min(fract(first.xy + shares.x * first.zw + shares.y * face_floats(face, 4).xy), 0.99999);
}

/// `flags` are those of its shape.
bool is_hole_in_face(int face, int flags, vec2 shares) {
    if ((flags & (shape_is_cut | shape_is_clear)) == 0 || picture_of_face(face) < 0) return false;
    return alpha_in(picture_of_face(face), uv_on_face(face, shares)) <
           ((flags & shape_is_cut) != 0 ? 0.5 : 0.002);
}

/// As `color_at`.
vec3 color_on_face(Optics optics, ivec3 voxel, vec3 within, int face, float width) {
    if (!with_patterns) return optics.color;
    vec3 color = optics.color * voxel_shade(voxel, optics.variation / max(width, 1.0));
    if (picture_of_face(face) >= 0) {
        const float pictures_a_voxel =
            max(length(face_floats(face, 3).zw) * length(face_floats(face, 1).xyz),
                length(face_floats(face, 4).xy) * length(face_floats(face, 2).xyz));
        color *= tint_in(picture_of_face(face), uv_on_face(face, shares_on_face(face, within)),
                         width * pictures_a_voxel);
    }
    return min(color, 1.0);
}

#endif
