// Collides spheres and capsules, each as a line segment with a radius. A contact is at the segment's point
// that is nearest to the other piece, and a sweep uses conservative advancement.
#include "physics/collision/contacts.h"

namespace karst::physics {
namespace {

/// A's centre line, measured from B's centre.
struct Line {
    Vec start, along;

    Line(const Piece& a, const Frame& frame, const Piece& b)
        : start(frame(a.center - a.half) - b.center), along(frame.axes * (2.0 * a.half)) {}
    Vec operator()(double share) const { return start + share * along; }
};

/// The shares of the line at which it crosses the planes of a box's faces.
template <class Visit>
void for_each_crossing(const Line& line, Vec half, Visit visit) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(line.along[axis]) < 1e-9) continue;
        for (const double plane : {-half[axis], half[axis]}) {
            const double share = (plane - line.start[axis]) / line.along[axis];
            if (share > 0 && share < 1) visit(share);
        }
    }
}

/// The fraction of the line at which it is nearest to a box. The squared distance is convex along the line,
/// and its slope is linear between the crossings, so the minimum is found exactly.
double nearest_share(const Line& line, Vec half) {
    const auto slope = [&](double share) {
        return glm::dot(line(share) - glm::clamp(line(share), -half, half), line.along);
    };
    double low = 0;
    double high = 1;
    if (slope(low) >= 0) return low;
    if (slope(high) <= 0) return high;
    for_each_crossing(line, half, [&](double share) {
        if (share > low && share < high) (slope(share) < 0 ? low : high) = share;
    });
    return glm::mix(low, high, slope(low) / (slope(low) - slope(high)));
}

/// A point in a box leaves it by the nearest face, or by an open one that is not much further.
Contact penetration_contact(Vec point, double radius, const Piece& b) {
    Contact best{.distance = -infinity};
    double best_score = -infinity;
    for (int face = 0; face < 6; ++face) {
        const Vec normal = normal_of(static_cast<Face>(face));
        const double depth = b.half[face / 2] - glm::dot(normal, point);
        const bool open = (b.open >> face & 1) != 0;
        const double score = -depth + (open ? longest_detour + radius : 0);
        if (score <= best_score) continue;
        best_score = score;
        best = {b.center + point + depth * normal, normal, -depth - radius - b.radius,
                just_inside(b, b.center + point), !open};
    }
    best.point += b.radius * best.normal;
    return best;
}

/// The contact of a sphere at `point`, which is measured from B's centre. It is marked `buried` whenever it
/// faces a closed face, even from a distance.
Contact ball_contact(Vec point, double radius, const Piece& b) {
    const Vec nearest = glm::clamp(point, -b.half, b.half);
    const double length = glm::distance(point, nearest);
    if (length < 1e-9) return penetration_contact(point, radius, b);
    const Vec away = (point - nearest) / length;
    const std::optional<Vec> normal = b.exposes(away);
    return {b.center + nearest + b.radius * away, normal.value_or(away), length - radius - b.radius,
            just_inside(b, b.center + nearest), !normal};
}

}  // namespace

void round_contacts(const Piece& a, const Frame& frame, const Piece& b, double margin,
                    std::vector<Contact>& out) {
    const Line line(a, frame, b);
    const auto offer = [&](double share) {
        const Contact contact = ball_contact(line(share), a.radius, b);
        if (contact.distance > (contact.buried ? 0 : margin)) return false;
        out.push_back(contact);
        return true;
    };
    const double nearest = nearest_share(line, b.half);
    offer(nearest);
    if (a.half.y == 0) return;
    // A capsule that lies on something needs a point at each end of where it does.
    for (const double end : {0.0, 1.0}) {
        if (end != nearest) offer(end);
    }
    for_each_crossing(line, b.half, offer);
}

Impact round_impact(const Piece& a, const Frame& frame, const Piece& b, const Sweep& sweep) {
    // The distance is convex in time too, so Newton's method closes in on the touch and never passes it.
    constexpr int most_steps = 64;
    double share = 0;
    for (int step = 0; step < most_steps && share <= 1; ++step) {
        const Line line(a, frame.moved(share * sweep.translation), b);
        const Vec point = line(nearest_share(line, b.half));
        const Contact contact = ball_contact(point, a.radius, b);
        if (contact.distance < 1e-7) {
            // What only grazes it closes ever more slowly.
            const bool grazes =
                -glm::dot(contact.normal, sweep.translation) < 2e-3 * glm::length(sweep.translation) &&
                contact.distance > -1e-6 && b.radius == 0 && share > 0 && most(glm::abs(contact.normal)) < 1;
            return contact.buried || grazes ? Impact() : sweep.impact(share, contact);
        }
        const Vec away = glm::normalize(point - glm::clamp(point, -b.half, b.half));
        const double closing = -glm::dot(away, sweep.translation);
        if (closing <= 0) break;
        share += contact.distance / closing;
    }
    return {};
}

}  // namespace karst::physics
