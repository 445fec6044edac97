#pragma once

#include "karst/world/world.h"
#include "physics/bodies/simulation.h"

namespace karst::physics {

/// The most that one act of destruction may span, in voxels.
inline constexpr int widest_demolition = 256;

/// The values must have been checked.
[[nodiscard]] Result<Damage> carve(Simulation& simulation, const Solid& shape, const Pose& pose,
                                   const CarveOptions& options);
[[nodiscard]] Result<Damage> loosen(Simulation& simulation, const Box& region, AuthorId author);
[[nodiscard]] Result<Damage> explode(Simulation& simulation, const Explosion& explosion);

/// Takes voxels of its model out of a body, which may be none, and makes a body of each part that is left.
[[nodiscard]] Result<Damage> chip(Simulation& simulation, const RigidBody& body,
                                  std::span<const VoxelPos> voxels, const CommitOptions& options);

/// Adds a body of the world's materials to an edit, with its model's origin at `origin`. Failures throw.
InstanceId place_piece(Edit& edit, Volume voxels, VoxelPos origin, VoxelData data);

}  // namespace karst::physics
