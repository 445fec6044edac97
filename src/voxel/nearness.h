// The encoding of `Chunk::nearness`.
#pragma once

#include <cmath>

#include "karst/voxel/chunk.h"
#include "karst/voxel/material.h"

namespace karst {

inline constexpr float nearness_steps_per_voxel = 64;
inline constexpr int max_nearness = 254;

/// Whether the smooth surface encloses it. An unknown material is solid.
inline bool is_solid(MaterialId id, const MaterialTable& materials) {
    return id >= materials.size() || materials[id].state == MatterState::solid;
}

/// NaN counts as far. The centre is never exactly on the surface, so that its side can be told.
inline std::uint16_t nearness_of(float distance) {
    const float gap = max_surface_distance - std::max(std::abs(distance), 1 / nearness_steps_per_voxel);
    return static_cast<std::uint16_t>(gap > 0 ? (static_cast<int>(gap * 2 * nearness_steps_per_voxel) + 1) / 2
                                              : 0);
}

inline float signed_distance(std::uint16_t nearness, MaterialId id, const MaterialTable& materials) {
    const float magnitude = max_surface_distance - static_cast<float>(nearness) / nearness_steps_per_voxel;
    return is_solid(id, materials) ? -magnitude : magnitude;
}

}  // namespace karst
