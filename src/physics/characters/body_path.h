// Where a body meets a character on its way through the last step, turning as it goes.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// From a body's `before` to the `frame` that it has now.
class BodyPath {
public:
    /// It borrows the body's shape.
    explicit BodyPath(const RigidBody& body);

    /// Bounds that hold the body all the way.
    [[nodiscard]] Bounds bounds() const;
    /// Its centre of mass at a share of the way.
    [[nodiscard]] Frame frame_at(double share) const;
    [[nodiscard]] Placed placed_at(double share) const;
    /// How deep it is in a box then. 0 if they do not overlap.
    [[nodiscard]] double depth_at(double share, const Bounds& box) const;

    /// Two shares that are close together.
    struct Crossing {
        double before, after;
    };
    /// Where it first gets deeper into a box than `depth`, which it must not be at the start.
    [[nodiscard]] std::optional<Crossing> first_deeper(const Bounds& box, double depth) const;

private:
    const BodyShape& shape_;
    Frame from_, to_;
    glm::dquat turned_from_, turned_to_;
    double angle_;
    mutable std::vector<Contact> contacts_;  // Scratch.
};

}  // namespace karst::physics
