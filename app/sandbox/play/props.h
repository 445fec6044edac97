// The small models that the player carries and throws.
#pragma once

#include "karst/voxel/model.h"

namespace karst::app::sandbox {

/// Things with materials of their own, so that they suit any world. The thrown ones are centred on their
/// origin.
enum class Prop : std::uint8_t { torch, light, charge };

inline constexpr double prop_voxel_metres = 0.04;
inline constexpr int thrown_prop_side = 6;

[[nodiscard]] ModelSet model_of(Prop prop);

}  // namespace karst::app::sandbox
