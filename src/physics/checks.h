// The ranges of what the host may give.
#pragma once

#include "core/ranges.h"
#include "karst/physics/physics.h"

namespace karst::physics {

[[nodiscard]] Result<> check(const PhysicsOptions& options, double voxel_size);
[[nodiscard]] Result<> check(const Pose& pose);
[[nodiscard]] Result<> check(const Character& character, const Intent& intent, double voxel_size);
[[nodiscard]] Result<> check(const Ray& ray);
[[nodiscard]] Result<> check(const Explosion& explosion);

}  // namespace karst::physics
