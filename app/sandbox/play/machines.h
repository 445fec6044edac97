// Doors and carts, made of bodies and joints. The world has all their state, so they are saved with it.
// Failures throw.
#pragma once

#include "karst/physics/physics.h"
#include "karst/world/edit.h"

namespace karst::app::sandbox {

enum class Machine : std::uint8_t { door, cart };

/// Stands one on a point of the ground. A cart faces `forward`, which is level, and a door lies across it.
void build_machine(Edit& edit, Machine machine, glm::dvec3 ground, glm::dvec3 forward, double voxel_size);

/// Opens or shuts a door, or starts or stops a cart. Returns false if the body is part of neither.
bool use_machine(World& world, InstanceId body);

/// If the body is part of a cart that is running, turns that towards a level direction.
void steer_cart(World& world, InstanceId body, glm::dvec3 towards);

}  // namespace karst::app::sandbox
