// Box against box by separating axes (Gottschalk et al., 1996), with the touching faces clipped against each
// other. Only axes that leave both boxes through open faces may push.
#include <array>
#include <utility>

#include "physics/collision/contacts.h"

namespace karst::physics {
namespace {

/// Faces that share no more than this merely graze, as when a box slides onto a ledge that is flush.
constexpr double graze = 0.02;

/// A candidate separating axis, and the gap between the boxes along it. The gap is negative where they
/// overlap.
struct Axis {
    /// The first three are B's faces, the next three A's, and the other nine pairs of edges.
    int index = -1;
    Vec normal{0};
    double separation = -infinity;
};

/// The two boxes, with B's centre as the origin.
struct Boxes {
    const Piece& a;
    const Piece& b;
    Frame frame;  ///< Of A's centre.

    Boxes(const Piece& first, const Frame& space, const Piece& second)
        : a(first), b(second), frame{space.axes, space(first.center) - second.center} {}

    /// The two boxes, projected onto one axis.
    struct AxisProjection {
        Vec normal;
        double along;  ///< From B's centre to A's.
        double reach;  ///< The sum of their half widths.
    };

    /// Calls `visit(index, AxisProjection)` until it returns false. Parallel edges have no axis. The closed
    /// forms rest on both frames being rotations, and save projecting the boxes.
    template <class Visit>
    void for_each_axis(Visit visit) const {
        const glm::dmat3& turn = frame.axes;
        const glm::dmat3 extent(glm::abs(turn[0]), glm::abs(turn[1]), glm::abs(turn[2]));
        const Vec face_reach = b.half + extent * a.half;
        for (int i = 0; i < 3; ++i) {
            Vec normal(0);
            normal[i] = 1;
            if (!visit(i, AxisProjection{normal, frame.origin[i], face_reach[i]})) return;
        }
        for (int j = 0; j < 3; ++j) {
            const double reach = glm::dot(extent[j], b.half) + a.half[j];
            if (!visit(3 + j, AxisProjection{turn[j], glm::dot(turn[j], frame.origin), reach})) return;
        }
        const auto across_edges = [&](int i, int j) {
            const auto [i1, i2, j1, j2] = std::array{(i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3};
            const double square = turn[j][i1] * turn[j][i1] + turn[j][i2] * turn[j][i2];
            if (square <= 1e-4) return true;
            const double scale = 1 / std::sqrt(square);
            Vec normal(0);
            normal[i1] = -turn[j][i2] * scale;
            normal[i2] = turn[j][i1] * scale;
            const double reach = b.half[i1] * extent[j][i2] + b.half[i2] * extent[j][i1] +
                                 a.half[j1] * extent[j2][i] + a.half[j2] * extent[j1][i];
            return visit(6 + 3 * i + j,
                         AxisProjection{normal, normal[i1] * frame.origin[i1] + normal[i2] * frame.origin[i2],
                                        reach * scale});
        };
        // Unrolled, so that every index above is a constant.
        [&]<int... Pair>(std::integer_sequence<int, Pair...>) {
            static_cast<void>((across_edges(Pair / 3, Pair % 3) && ...));
        }(std::make_integer_sequence<int, 9>());
    }
    [[nodiscard]] std::optional<Vec> exposed(Vec normal) const {
        return a.exposes(-normal * frame.axes) ? b.exposes(normal) : std::nullopt;
    }
    /// B's point that is nearest to A's centre, on its side towards `normal`.
    [[nodiscard]] Contact rough_contact(Vec normal, double distance) const {
        Vec point = glm::clamp(frame.origin, -b.half, b.half);
        for (int i = 0; i < 3; ++i) {
            if (std::abs(normal[i]) > graze) point[i] = std::copysign(b.half[i], normal[i]);
        }
        return {point + b.center, normal, distance, just_inside(b, point + b.center)};
    }
};

/// The axis with the widest gap, and the widest among those that leave both boxes through open faces.
struct Separation {
    Axis widest, exposed;

    [[nodiscard]] bool can_push() const { return exposed.separation >= widest.separation - longest_detour; }
};

/// Tests all 15 axes. It stops as soon as the boxes are known to be further apart than `margin`.
[[gnu::flatten]] Separation separate(const Boxes& boxes, double margin) {
    Separation found;
    const auto offer = [&](int index, Vec normal, double separation) {
        if (separation > found.widest.separation) found.widest = {index, normal, separation};
        // Among near ties the earlier kind wins, so that the choice does not flicker.
        const double edge_lead = index < 6 ? 0.002 : 0.01;
        if (separation <= found.exposed.separation + (index < 3 ? 0 : edge_lead)) return;
        if (const std::optional<Vec> exposed = boxes.exposed(normal))
            found.exposed = {index, *exposed, separation};
    };
    boxes.for_each_axis([&](int index, const Boxes::AxisProjection& projection) {
        offer(index, projection.normal, projection.along - projection.reach);
        offer(index, -projection.normal, -projection.along - projection.reach);
        return found.widest.separation <= margin;
    });
    return found;
}

/// A convex polygon, clipped by one plane at a time (Sutherland and Hodgman, 1974).
struct Polygon {
    std::array<Vec, 10> corners;
    int count = 0;

    /// Keeps the part where `sign * p[axis] <= limit`.
    void clip(int axis, double sign, double limit) {
        const auto beyond = [&](int i) { return sign * corners[i][axis] - limit; };
        bool crosses = false;
        for (int i = 0; i < count; ++i) crosses = crosses || beyond(i) > 0;
        if (!crosses) return;
        Polygon kept;
        for (int i = 0, last = count - 1; i < count && kept.count + 2 <= std::ssize(corners); last = i++) {
            if ((beyond(last) > 0) != (beyond(i) > 0)) {
                kept.corners[kept.count++] =
                    glm::mix(corners[last], corners[i], beyond(last) / (beyond(last) - beyond(i)));
            }
            if (beyond(i) <= 0) kept.corners[kept.count++] = corners[i];
        }
        *this = kept;
    }
};

/// The part of the other box's opposing face that lies over a face of `piece`, from the piece's centre.
Polygon over_face(const Piece& piece, int axis, double sign, const Frame& other, Vec other_half) {
    const Vec facing = sign * Vec(other.axes[0][axis], other.axes[1][axis], other.axes[2][axis]);
    int opposing = 0;
    for (int i = 1; i < 3; ++i) opposing = std::abs(facing[i]) > std::abs(facing[opposing]) ? i : opposing;
    const Vec middle =
        other.origin - other.axes[opposing] * std::copysign(other_half[opposing], facing[opposing]);
    const Vec u = other.axes[(opposing + 1) % 3] * other_half[(opposing + 1) % 3];
    const Vec v = other.axes[(opposing + 2) % 3] * other_half[(opposing + 2) % 3];
    Polygon polygon{{middle + u + v, middle - u + v, middle - u - v, middle + u - v}, 4};
    for (const int side : {(axis + 1) % 3, (axis + 2) % 3}) {
        for (const bool positive : {false, true}) {
            const bool open = (piece.open & face_bit(side, positive)) != 0;
            const double inset = open ? std::min(graze, 0.1 * piece.half[side]) : 0;
            polygon.clip(side, positive ? 1 : -1, piece.half[side] - inset);
        }
    }
    return polygon;
}

/// Calls `visit(point on B, distance)`.
template <class Visit>
void face_points(const Boxes& boxes, const Axis& axis, Visit visit) {
    const int face = axis.index % 3;
    if (axis.index < 3) {
        const double sign = axis.normal[face];
        const Polygon polygon = over_face(boxes.b, face, sign, boxes.frame, boxes.a.half);
        for (int i = 0; i < polygon.count; ++i) {
            const double distance = sign * polygon.corners[i][face] - boxes.b.half[face];
            visit(polygon.corners[i] - distance * axis.normal, distance);
        }
        return;
    }
    const double sign = std::copysign(1.0, -glm::dot(axis.normal, boxes.frame.axes[face]));
    const Polygon polygon = over_face(boxes.a, face, sign, Frame().seen_from(boxes.frame), boxes.b.half);
    for (int i = 0; i < polygon.count; ++i)
        visit(boxes.frame(polygon.corners[i]), sign * polygon.corners[i][face] - boxes.a.half[face]);
}

/// The point on B's edge that is nearest to A's edge, for an axis that is a pair of edges.
Vec edge_point(const Boxes& boxes, const Axis& axis) {
    const int of_b = axis.index / 3 - 2;
    const int of_a = axis.index % 3;
    Vec on_b = glm::sign(axis.normal) * boxes.b.half;
    Vec on_a = glm::sign(-axis.normal * boxes.frame.axes) * boxes.a.half;
    on_b[of_b] = on_a[of_a] = 0;
    const Vec between = boxes.frame(on_a) - on_b;
    const Vec along = boxes.frame.axes[of_a];
    const double cosine = along[of_b];
    on_b[of_b] = (between[of_b] - cosine * glm::dot(between, along)) / (1 - cosine * cosine);
    return glm::clamp(on_b, -boxes.b.half, boxes.b.half);
}

template <class Visit>
void points_along(const Boxes& boxes, const Axis& axis, Visit visit) {
    const auto as_contact = [&](Vec point, double distance) {
        point += boxes.b.center;
        visit(Contact{point, axis.normal, distance, just_inside(boxes.b, point)});
    };
    if (axis.index < 6) {
        face_points(boxes, axis, as_contact);
    } else {
        as_contact(edge_point(boxes, axis), axis.separation);
    }
}

Contact nearest_along(const Boxes& boxes, const Axis& axis) {
    Contact nearest = boxes.rough_contact(axis.normal, infinity);
    points_along(boxes, axis, [&](const Contact& contact) {
        if (contact.distance < nearest.distance) nearest = contact;
    });
    nearest.distance = axis.separation;
    return nearest;
}

}  // namespace

void box_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                  std::vector<Contact>& out) {
    const Boxes boxes(a, frame, b);
    const Separation found = separate(boxes, margin);
    if (found.widest.separation > margin) return;
    const std::size_t before = out.size();
    if (found.can_push()) {
        points_along(boxes, found.exposed, [&](const Contact& contact) {
            if (contact.distance <= margin) out.push_back(contact);
        });
    }
    if (out.size() > before || found.widest.separation >= 0) return;
    out.push_back(boxes.rough_contact(found.widest.normal, found.widest.separation));
    out.back().buried = true;
}

Impact box_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep) {
    // To slide along a face that is flush is no impact, however far out it is rounded.
    const double depth = std::max(sweep.depth, 1e-6);
    Boxes boxes(a, frame, b);
    Axis entry;
    double touch = -infinity;
    // A swept separating axis test. These are the fractions of the translation between which they overlap by
    // `depth` on every axis.
    double sunk = 0;
    double left = 1;
    boxes.for_each_axis([&](int index, Boxes::AxisProjection projection) {
        if (glm::dot(projection.normal, sweep.translation) > 0)
            projection = {-projection.normal, -projection.along, projection.reach};
        const auto [normal, along, reach] = projection;
        const double closing = -glm::dot(normal, sweep.translation);
        if (closing < 1e-12) {
            if (std::abs(along) >= reach - depth) left = 0;  // They stay apart throughout.
            return sunk < left;
        }
        sunk = std::max(sunk, (along - reach + depth) / closing);
        left = std::min(left, (along + reach - depth) / closing);
        if (const double share = (along - reach) / closing; share > touch + 1e-12) {
            touch = share;
            entry = {index, normal, 0};
        }
        return sunk < left;
    });
    if (sunk >= left) return {};
    if (touch < 0) {
        const Separation found = separate(boxes, infinity);
        return found.can_push() ? sweep.impact(0, nearest_along(boxes, found.exposed)) : Impact();
    }
    const std::optional<Vec> normal = boxes.exposed(entry.normal);
    if (!normal) return {};
    boxes.frame.origin += touch * sweep.translation;
    return sweep.impact(touch, nearest_along(boxes, {entry.index, *normal, 0}));
}

}  // namespace karst::physics
