// Intersects a ray with the boxes or the cross inside one voxel. It is the GLSL twin of
// "trace/shapes/block_geometry.cpp".

const float no_limit = 1e30;
const int no_face = 6;
// Values of `ShapeHit::part`. The sides of a cross are in the order of `karst::first_diagonal`. One of a
// material's `faces` has the negative of its texel.
const int whole_cube = 0, box_part = 1, first_diagonal = 2;

/// A ray from where it enters a voxel, or starts in it.
struct VoxelRay {
    ivec3 voxel;  ///< In the world, or in its model.
    int entry;    ///< A face, or `no_face`.
    vec3 point;
    vec3 direction;
};

struct ShapeHit {
    float distance;  ///< `no_limit` if there is none.
    int face;        ///< On a cross, the one whose texture it has.
    int part;
    vec3 within;
};

vec3 diagonal_normal(int part) {
    return vec3(1, 0, part < first_diagonal + 2 ? -1 : 1) * ((part & 1) == 0 ? 0.70710678 : -0.70710678);
}

/// The stretch of a ray that is in a box, along each axis.
struct Span {
    vec3 low, high;
    vec3 near, far;
};

Span span_in(int texel, VoxelRay voxel_ray) {
    const ivec2 corners = texelFetch(materials, texel).xy;
    const ivec3 shifts = ivec3(0, 1, 2) * shape_corner_bits;
    const int mask = (1 << shape_corner_bits) - 1;
    const vec3 low = vec3(ivec3(corners.x) >> shifts & mask) / float(shape_steps);
    const vec3 high = vec3(ivec3(corners.y) >> shifts & mask) / float(shape_steps);
    const vec3 inverse =
        mix(vec3(1), vec3(-1), lessThan(voxel_ray.direction, vec3(0))) / max(abs(voxel_ray.direction), 1e-20);
    const vec3 to_low = (low - voxel_ray.point) * inverse;
    const vec3 to_high = (high - voxel_ray.point) * inverse;
    return Span(low, high, min(to_low, to_high), max(to_low, to_high));
}

/// The side that faces the ray, along the axis on which `distances` has `distance`.
int face_at(vec3 distances, float distance, VoxelRay voxel_ray) {
    const int axis = distances.x == distance ? 0 : distances.y == distance ? 1 : 2;
    const ivec3 backward = ivec3(lessThan(voxel_ray.direction, vec3(0)));
    return 2 * axis + (axis == 0 ? backward.x : axis == 1 ? backward.y : backward.z);
}

/// The point is in the plane of the box's side `side`, and within its edges.
ShapeHit on_box(Span span, VoxelRay voxel_ray, float distance, int face, int side) {
    const vec3 inset = min(0.5 * (span.high - span.low), 1e-3);
    const vec3 point =
        clamp(voxel_ray.point + distance * voxel_ray.direction, span.low + inset, span.high - inset);
    const vec3 plane = (side & 1) == 0 ? span.low : span.high;
    return ShapeHit(distance, face, box_part, mix(point, plane, equal(ivec3(side >> 1), ivec3(0, 1, 2))));
}

ShapeHit enter_box(int texel, VoxelRay voxel_ray) {
    const Span span = span_in(texel, voxel_ray);
    const float distance = max(largest(span.near), 0.0);
    const int face = distance > 0.0 ? face_at(span.near, distance, voxel_ray) : voxel_ray.entry;
    ShapeHit met = on_box(span, voxel_ray, distance, face, face);
    if (distance >= -largest(-span.far)) met.distance = no_limit;
    return met;
}

ShapeHit enter_diagonal(int plane, VoxelRay voxel_ray) {
    const float slope = float(2 * plane - 1);
    const float above = voxel_ray.point.x + slope * voxel_ray.point.z - float(plane);
    const float rise = voxel_ray.direction.x + slope * voxel_ray.direction.z;
    const float distance = -above / rise;
    const vec2 point = voxel_ray.point.xy + distance * voxel_ray.direction.xy;
    const bool meets = above * rise < 0.0 && point == clamp(point, 0.0, 1.0);
    const vec2 inner = clamp(point, 2e-3, 1.0 - 2e-3);
    return ShapeHit(meets ? distance : no_limit, 5, first_diagonal + 2 * plane + int(above < 0.0),
                    vec3(inner, plane == 0 ? inner.x : 1.0 - inner.x));
}

/// The first surface that faces a ray from outside. `record` is the first texel of the material.
ShapeHit enter_shape(Shape shape, int record, VoxelRay voxel_ray) {
    ShapeHit best = ShapeHit(no_limit, no_face, whole_cube, vec3(0));
    const bool is_cross = shape.box_count == 0;
    for (int i = 0; i < (is_cross ? 2 : shape.box_count); ++i) {
        const ShapeHit met =
            is_cross ? enter_diagonal(i, voxel_ray) : enter_box(shape.first_box + i, voxel_ray);
        if (met.distance >= best.distance) continue;
        const bool open =
            (shape.flags & shape_is_cut) != 0 &&
            (met.face == no_face || is_hole(optics_at(record), voxel_ray.voxel, met.within, met.face));
        if (!open) best = met;
    }
    return best;
}

/// Where a ray in the boxes comes out of them, unless it stays in them to the end of the voxel.
ShapeHit leave_shape(Shape shape, VoxelRay voxel_ray) {
    ShapeHit last = ShapeHit(0.0, voxel_ray.entry, whole_cube, vec3(0));
    for (int i = 0; i < shape.box_count; ++i) {
        const Span span = span_in(shape.first_box + i, voxel_ray);
        const float far = -largest(-span.far);
        if (largest(span.near) > last.distance || far <= last.distance) continue;
        const int face = face_at(span.far, far, voxel_ray);
        last = on_box(span, voxel_ray, far, face, face ^ 1);
        if (largest(abs(last.within - 0.5)) == 0.5) last.distance = no_limit;
        i = -1;  // Any other box may go on from here.
    }
    return last;
}
