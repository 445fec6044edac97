// A face is darker near the voxels that stand beside it, and along its edges if those are asked for. Both
// fade out as voxels get small in the picture, before they would make moire. It is a plain loop, which
// Highway compiles once for each SIMD target.
#include "render/modelling/face_lanes.h"

#include <cmath>

#include "render/columns.h"
#include "render/modelling/lane_math.h"
#include "render/modelling/outlines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/modelling/face_lanes.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::modelling::HWY_NAMESPACE {
namespace {

// The shares of a face's brightness that these take.
constexpr float contact_strength = 0.2f, edge_strength = 0.3f, crease_strength = 0.26f;

/// How one of a face's two coordinates lies in the picture.
struct FaceCoordinate {
    float within;  // From 0 to 1.
    float dx, dy;  // From one pixel to the next.
    float pixels;  // From edge to edge along a row or a column, whichever is shorter.

    FaceCoordinate(float place, float x_step, float y_step)
        : within(unit_clamp(place)),
          dx(x_step),
          dy(y_step),
          pixels(1 / larger(larger(std::abs(dx), std::abs(dy)), 1e-9f)) {}

    /// How much of it is left in the direction of a step.
    [[nodiscard]] float room(float step) const { return step > 0 ? 1 - within : within; }
    /// Of its edges, against the nearer of a row and a column.
    [[nodiscard]] float slope() const { return smaller(std::abs(dx), std::abs(dy)) * pixels; }
    /// The share of the pixel that a line along the nearer edge covers.
    [[nodiscard]] float line() const {
        return larger(1 - smaller(within, 1 - within) * pixels, 0) * ramp(pixels, 3, 9);
    }
};

/// One byte of `Outline::reach`, for the neighbour on the side of `sign`.
template <bool AlongRow>
HWY_INLINE float reach_towards(const FaceCoordinate& u, const FaceCoordinate& v, float sign) {
    constexpr float none = Outline::no_edge;
    const auto step = [&](const FaceCoordinate& c) HWY_ATTR { return sign * (AlongRow ? c.dx : c.dy); };
    const auto crosses_squarely = [](const FaceCoordinate& c)
                                      HWY_ATTR { return (std::abs(c.dx) >= std::abs(c.dy)) == AlongRow; };
    const auto to_edge = [&](const FaceCoordinate& c) HWY_ATTR {
        return crosses_squarely(c) ? smaller(c.room(step(c)) * c.pixels * Outline::pixel, none) : none;
    };
    // Where both edges pass between the two pixels, one is most often only that to the next voxel of a flat
    // side. The other is the one that matters, and the likelier for that is the one that runs closer to a row
    // or column. In a large face, one that is crossed at a slant always is.
    const auto takes_over = [&](const FaceCoordinate& c, const FaceCoordinate& other) HWY_ATTR {
        const float if_slanted = c.pixels > 4 ? -1 : 2;
        const float rank = crosses_squarely(c) ? c.slope() : if_slanted;
        return c.room(step(c)) < (rank < other.slope() ? std::abs(step(c)) : 0);
    };
    return smaller(takes_over(v, u) ? none : to_edge(u), takes_over(u, v) ? none : to_edge(v));
}

HWY_INLINE int reach_of(const FaceCoordinate& u, const FaceCoordinate& v) {
    return word_of(reach_towards<true>(u, v, -1), reach_towards<true>(u, v, 1),
                   reach_towards<false>(u, v, -1), reach_towards<false>(u, v, 1));
}

/// From 0 to 1. It is 0 in the middle of every face, which so keeps its colour.
HWY_INLINE float contact_shade(int rim, float u, float v) {
    const int column = u < 0.5f ? rim : rim >> 2;
    const int beside_v = v < 0.5f ? rim >> 1 : rim >> 7;
    const int diagonal = v < 0.5f ? column : column >> 6;
    const float near_u = (2 * u - 1) * (2 * u - 1);
    const float near_v = (2 * v - 1) * (2 * v - 1);
    const float by_u = near_u * static_cast<float>(column >> 3 & 1);
    const float by_v = near_v * static_cast<float>(beside_v & 1);
    return larger(by_u + by_v - by_u * by_v, near_u * near_v * static_cast<float>(diagonal & 1));
}

/// Puts the two axes that follow `axis` first, and that one last.
HWY_INLINE glm::vec3 turned(glm::vec3 v, int axis) {
    const auto pick = [&](float if_x, float if_y, float if_z) HWY_ATTR {
        const float other = axis == 1 ? if_y : if_z;
        return axis == 0 ? if_x : other;
    };
    return {pick(v.y, v.z, v.x), pick(v.z, v.x, v.y), pick(v.x, v.y, v.z)};
}

HWY_FLATTEN void face_lanes(const FaceSetup& shared, int count, FaceColumns& HWY_RESTRICT faces) {
    const FaceSetup setup = shared;  // A copy that the stores cannot alias.
    const float edges = setup.edges ? edge_strength : 0;
    const float kept = setup.dimmed ? 0.62f : 1;
    const glm::vec3 veil = glm::vec3(72, 76, 84) * (1 - kept);
    for (int i = 0; i < in_whole_vectors(count); ++i) {
        const int axis = faces.axis[i];
        const float depth = faces.depth[i];
        const glm::vec3 direction =
            setup.direction + setup.direction_dy * faces.y[i] + setup.direction_dx * faces.x[i];
        const glm::vec3 travelled =
            setup.origin_dy * faces.y[i] + setup.origin_dx * faces.x[i] + direction * depth;
        const glm::vec3 corner(faces.corner[0][i], faces.corner[1][i], faces.corner[2][i]);
        const float cells = 1 / larger(static_cast<float>(faces.width[i]), 1);
        const glm::vec3 point = turned(setup.origin - corner + travelled, axis) * cells;
        // The next pixel's ray at this depth, slid along the ray into the face's plane.
        const glm::vec3 way = turned(direction, axis);
        const glm::vec3 slope = way * (1 / std::copysign(larger(std::abs(way.z), 1e-12f), way.z));
        const glm::vec3 dx = turned(setup.origin_dx + setup.direction_dx * depth, axis) * cells;
        const glm::vec3 dy = turned(setup.origin_dy + setup.direction_dy * depth, axis) * cells;
        const FaceCoordinate u(point.x, dx.x - slope.x * dx.z, dy.x - slope.x * dy.z);
        const FaceCoordinate v(point.y, dx.y - slope.y * dx.z, dy.y - slope.y * dy.z);

        const bool is_square = axis != FaceColumns::no_square;
        const float pixels = 1 / ((setup.pixel_width + setup.pixel_spread * depth) * cells);
        const float detail = ramp(pixels, FaceColumns::least_contact_pixels, 5);
        const float contact = contact_strength * detail * contact_shade(faces.rim[i], u.within, v.within);
        const float line = (is_square ? edges : 0) * (cells == 1 ? larger(u.line(), v.line()) : 0);
        const float light = faces.light[i] * (1 - contact) * (1 - line);
        const auto channel = [&](int c) HWY_ATTR {
            return (byte_of(faces.lit[i], c) * light + byte_of(faces.unlit[i], c) * (1 - light)) * kept;
        };
        faces.color[i] = word_of(channel(0) + veil.r, channel(1) + veil.g, channel(2) + veil.b, 255);
        faces.reach[i] = reach_of(u, v) | (is_square ? 0 : -1);
        faces.crease[i] = static_cast<int>(255 * crease_strength * detail);
        faces.plane[i] = turned(travelled * setup.thickness, axis).z;
    }
}

}  // namespace
}  // namespace karst::modelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst::modelling {

HWY_EXPORT(face_lanes);

void shade_faces(const FaceSetup& setup, int count, FaceColumns& faces) {
    HWY_DYNAMIC_DISPATCH(face_lanes)(setup, count, faces);
}

}  // namespace karst::modelling
#endif
