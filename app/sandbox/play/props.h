// The small models of play mode.
#pragma once

#include "karst/voxel/model.h"

namespace karst::app::sandbox {

/// Things with materials of their own, so that they suit any world. A door and a creature stand on their
/// origin, and the others but the torch are centred on it.
enum class Prop : std::uint8_t { torch, light, charge, door, cart, wheel, creature };

// In the voxels of the props.
inline constexpr int thrown_prop_side = 6, door_half_width = 12, wheel_radius = 11;
inline constexpr glm::ivec3 cart_half_size{15, 2, 24};

/// The `Instance::name` of a charge.
inline constexpr const char* charge_name = "charge";
/// What a blast gives to a small body at its centre, in metres a second.
inline constexpr double blast_speed = 12;
/// Of the hole that a charge makes, in voxels.
[[nodiscard]] double blast_radius_in(double voxel_size);

/// The `Pose::scale` at which those are 4 cm wide.
[[nodiscard]] double prop_scale(double voxel_size);

[[nodiscard]] ModelSet model_of(Prop prop);

}  // namespace karst::app::sandbox
