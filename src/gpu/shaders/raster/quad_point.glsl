// Finds the voxel of a quad's fragment and its place in that voxel, which texturing needs because a merged
// quad spans many voxels.
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/optics.glsl"

// For one of a material's `faces`, the first two count from its own voxel.
layout(location = 0) in vec3 cell;
layout(location = 1) flat in ivec4 chunk;  // Its first voxel, and its level.
layout(location = 2) flat in ivec3 kind;   // Facing, material and model.

struct QuadPoint {
    ivec3 voxel;
    vec3 within;
    int face;
};

/// The texel of one of the material's `faces`, or 0 for any other quad.
int this_face() {
    return with_faces ? max(-kind.x, 0) : 0;
}

QuadPoint this_point() {
    if (this_face() != 0) return QuadPoint(chunk.xyz, cell, 0);
    const bool diagonal = kind.x >= no_face;
    const vec3 p = cell * float(1 << chunk.w);
    const vec3 inner = floor(p - (diagonal ? vec3(0) : 1e-3 * vec3(normal_of(kind.x))));
    return QuadPoint(chunk.xyz + ivec3(inner), clamp(p - inner, 0.0, 1.0), min(kind.x, 5));
}

bool is_cut_away(Optics optics, QuadPoint point) {
    if ((cuts_out || peels) && this_face() != 0) {
        // Only its front shows, and only as far as it lies in its voxel.
        return (peels && !gl_FrontFacing) || largest(abs(point.within - 0.5)) > 0.5 + 1e-4 ||
               is_hole_in_face(this_face(), shape_at(shape_texel(kind.y, kind.z)).flags,
                               shares_on_face(this_face(), point.within));
    }
    return cuts_out && chunk.w == 0 && is_hole(optics, point.voxel, point.within, point.face);
}
