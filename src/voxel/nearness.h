// The encoding of `Chunk::nearness`.
#pragma once

#include <cmath>

#include "karst/voxel/chunk.h"
#include "karst/voxel/material.h"

namespace karst {

inline constexpr float nearness_steps_per_voxel = 64;

/// NaN counts as far. The centre is never exactly on the surface, so that its side can be told.
inline std::uint16_t nearness_of(float distance) {
    const float gap = max_surface_distance - std::max(std::abs(distance), 1 / nearness_steps_per_voxel);
    return gap > 0 ? static_cast<std::uint16_t>(std::lround(gap * nearness_steps_per_voxel)) : 0;
}

inline float signed_distance(std::uint16_t nearness, MaterialId id, const MaterialTable& materials) {
    const float magnitude = max_surface_distance - static_cast<float>(nearness) / nearness_steps_per_voxel;
    const bool inside = id >= materials.size() || materials[id].state == MatterState::solid;
    return inside ? -magnitude : magnitude;
}

}  // namespace karst
