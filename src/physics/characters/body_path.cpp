// The way is tried in strides so short that no point can cross the box between two of them, and then halved.
#include "physics/characters/body_path.h"

#include "physics/bodies/stepping.h"

namespace karst::physics {

BodyPath::BodyPath(const RigidBody& body)
    : shape_(body.geometry),
      from_(body.before),
      to_(body.frame),
      turned_from_(glm::quat_cast(from_.axes)),
      turned_to_(glm::quat_cast(to_.axes)),
      angle_(arc_to(to_.axes, body, 1)) {}

Bounds BodyPath::bounds() const {
    const double bulge = shape_.radius() * (1 - std::cos(0.5 * angle_));
    return placed_at(0).bounds().with(placed_at(1).bounds()).grown(bulge);
}

Frame BodyPath::frame_at(double share) const {
    if (share == 0 || share == 1) return share == 0 ? from_ : to_;
    return {from_.axes == to_.axes
                ? to_.axes
                : glm::mat3_cast(glm::normalize(glm::slerp(turned_from_, turned_to_, share))),
            from_.origin + share * (to_.origin - from_.origin)};
}

Placed BodyPath::placed_at(double share) const {
    const Frame frame = frame_at(share);
    return {&shape_.collider, {frame.axes, frame(shape_.collider_origin)}};
}

double BodyPath::depth_at(double share, const Bounds& box) const {
    contacts_.clear();
    find_contacts(placed_at(share), box, 0, contacts_);
    double depth = 0;
    for (const Contact& contact : contacts_) depth = std::max(depth, -contact.distance);
    return depth;
}

std::optional<BodyPath::Crossing> BodyPath::first_deeper(const Bounds& box, double depth) const {
    constexpr int halvings = 10;
    constexpr double most_strides = 1 << 14;
    const double way = glm::distance(from_.origin, to_.origin);
    const double arm = std::min(
        shape_.radius(), glm::distance(from_.origin, box.center()) + glm::distance(box.min, box.max) + way);
    const int strides =
        static_cast<int>(std::min((way + angle_ * arm) / (0.3 * least(box.max - box.min)), most_strides)) + 1;
    for (int i = 1; i <= strides; ++i) {
        Crossing crossing{static_cast<double>(i - 1) / strides, static_cast<double>(i) / strides};
        if (depth_at(crossing.after, box) <= depth) continue;
        for (int k = 0; k < halvings; ++k) {
            const double middle = 0.5 * (crossing.before + crossing.after);
            (depth_at(middle, box) > depth ? crossing.after : crossing.before) = middle;
        }
        return crossing;
    }
    return std::nullopt;
}

}  // namespace karst::physics
