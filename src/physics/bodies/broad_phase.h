// Finds the bodies near a place, through Bullet's dynamic bounding volume tree.
#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <vector>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// A body costs nothing here while its bounds stay the same.
class BroadPhase {
public:
    using Leaf = btDbvtNode*;

    [[nodiscard]] Leaf insert(RigidBody& body, const Bounds& bounds);
    void update(Leaf leaf, const Bounds& bounds);
    void remove(Leaf leaf) { tree_.remove(leaf); }

    /// Appends the bodies whose leaves meet the bounds, in no particular order.
    void find(const Bounds& bounds, std::vector<RigidBody*>& found) const;

private:
    btDbvt tree_;
    int inserted_ = 0;  // Since the tree was last balanced.
};

}  // namespace karst::physics
