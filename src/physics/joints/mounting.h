// How a body that is jointed to the terrain meets that terrain. A door that fills its frame overlaps it a
// little as it turns, and must not jam.
#pragma once

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// Drops the contacts with the terrain that only fight the body's joints, since no motion that those allow
/// eases them.
void drop_mounting_contacts(const RigidBody& body, std::vector<Contact>& contacts);

/// How far a body that is hinged or fixed to the terrain moves in a step. Nothing for any other, nor for one
/// so fast that it must be swept all the same.
[[nodiscard]] std::optional<double> swing_in_a_step(const RigidBody& body, double seconds);

}  // namespace karst::physics
