// As "trace/shapes/block_geometry.h": what a ray meets inside a voxel that is not a plain cube.
#include "gpu/shaders/rays/block_shape_data.h"

const float no_limit = 1e30;
const int no_face = 6;
// Values of `Meeting::part`. The sides of a cross are in the order of `karst::first_diagonal`.
const int whole_cube = 0, box_part = 1, first_diagonal = 2;

struct Form {
    int first_box;  ///< A texel of `materials`.
    int box_count;  ///< 0 for a cross.
    int flags;
};

/// A ray from where it enters a voxel, or starts in it.
struct Passage {
    ivec3 voxel;  ///< In the world, or in its model.
    int entry;    ///< A face, or `no_face`.
    vec3 point;
    vec3 direction;
};

struct Meeting {
    float distance;  ///< `no_limit` if there is none.
    int face;        ///< On a cross, the one whose texture it has.
    int part;
    vec3 within;
};

/// 0 for a plain cube.
int form_texel(int material, int model) {
    return texelFetch(materials, record_of(material, model) + 5).w;
}

Form form_at(int texel) {
    const ivec4 header = texelFetch(materials, texel);
    return Form(texel + 1, header.x, header.y);
}

vec3 diagonal_normal(int part) {
    return vec3(1, 0, part < first_diagonal + 2 ? -1 : 1) * ((part & 1) == 0 ? 0.70710678 : -0.70710678);
}

/// The stretch of a ray that is in a box, along each axis.
struct Span {
    vec3 low, high;
    vec3 near, far;
};

Span span_in(int texel, Passage passage) {
    const ivec2 corners = texelFetch(materials, texel).xy;
    const ivec3 shifts = ivec3(0, 1, 2) * form_corner_bits;
    const int mask = (1 << form_corner_bits) - 1;
    const vec3 low = vec3(ivec3(corners.x) >> shifts & mask) / float(form_steps);
    const vec3 high = vec3(ivec3(corners.y) >> shifts & mask) / float(form_steps);
    const vec3 inverse =
        mix(vec3(1), vec3(-1), lessThan(passage.direction, vec3(0))) / max(abs(passage.direction), 1e-20);
    const vec3 to_low = (low - passage.point) * inverse;
    const vec3 to_high = (high - passage.point) * inverse;
    return Span(low, high, min(to_low, to_high), max(to_low, to_high));
}

/// The side that faces the ray, along the axis on which `distances` has `distance`.
int face_at(vec3 distances, float distance, Passage passage) {
    const int axis = distances.x == distance ? 0 : distances.y == distance ? 1 : 2;
    const ivec3 backward = ivec3(lessThan(passage.direction, vec3(0)));
    return 2 * axis + (axis == 0 ? backward.x : axis == 1 ? backward.y : backward.z);
}

/// The point is in the plane of the box's side `side`, and within its edges.
Meeting on_box(Span span, Passage passage, float distance, int face, int side) {
    const vec3 inset = min(0.5 * (span.high - span.low), 1e-3);
    const vec3 point =
        clamp(passage.point + distance * passage.direction, span.low + inset, span.high - inset);
    const vec3 plane = (side & 1) == 0 ? span.low : span.high;
    return Meeting(distance, face, box_part, mix(point, plane, equal(ivec3(side >> 1), ivec3(0, 1, 2))));
}

Meeting enter_box(int texel, Passage passage) {
    const Span span = span_in(texel, passage);
    const float distance = max(largest(span.near), 0.0);
    const int face = distance > 0.0 ? face_at(span.near, distance, passage) : passage.entry;
    Meeting met = on_box(span, passage, distance, face, face);
    if (distance >= -largest(-span.far)) met.distance = no_limit;
    return met;
}

Meeting enter_diagonal(int plane, Passage passage) {
    const float slope = float(2 * plane - 1);
    const float above = passage.point.x + slope * passage.point.z - float(plane);
    const float rise = passage.direction.x + slope * passage.direction.z;
    const float distance = -above / rise;
    const vec2 point = passage.point.xy + distance * passage.direction.xy;
    const bool meets = above * rise < 0.0 && point == clamp(point, 0.0, 1.0);
    const vec2 inner = clamp(point, 2e-3, 1.0 - 2e-3);
    return Meeting(meets ? distance : no_limit, 5, first_diagonal + 2 * plane + int(above < 0.0),
                   vec3(inner, plane == 0 ? inner.x : 1.0 - inner.x));
}

/// The first surface that faces a ray from outside.
Meeting enter_form(Form form, Optics optics, Passage passage) {
    Meeting best = Meeting(no_limit, no_face, whole_cube, vec3(0));
    const bool is_cross = form.box_count == 0;
    for (int i = 0; i < (is_cross ? 2 : form.box_count); ++i) {
        const Meeting met = is_cross ? enter_diagonal(i, passage) : enter_box(form.first_box + i, passage);
        if (met.distance >= best.distance) continue;
        const bool open = (form.flags & form_is_cut) != 0 &&
                          (met.face == no_face || is_hole(optics, passage.voxel, met.within, met.face));
        if (!open) best = met;
    }
    return best;
}

/// Where a ray in the boxes comes out of them, unless it stays in them to the end of the voxel.
Meeting leave_form(Form form, Passage passage) {
    Meeting last = Meeting(0.0, passage.entry, whole_cube, vec3(0));
    for (int i = 0; i < form.box_count; ++i) {
        const Span span = span_in(form.first_box + i, passage);
        const float far = -largest(-span.far);
        if (largest(span.near) > last.distance || far <= last.distance) continue;
        const int face = face_at(span.far, far, passage);
        last = on_box(span, passage, far, face, face ^ 1);
        if (largest(abs(last.within - 0.5)) == 0.5) last.distance = no_limit;
        i = -1;  // Any other box may go on from here.
    }
    return last;
}
