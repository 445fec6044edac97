#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// The most that one act of destruction may span, in voxels.
inline constexpr int widest_demolition = 256;

/// The values must have been checked.
[[nodiscard]] Result<Damage> carve(Simulation& simulation, const Solid& shape, const Pose& pose,
                                   const CarveOptions& options);
[[nodiscard]] Result<Damage> loosen(Simulation& simulation, const Box& region, AuthorId author);
void blast(Simulation& simulation, const Explosion& explosion);

}  // namespace karst::physics
