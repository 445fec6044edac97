// How Bullet's solver is set up. The benchmarks give their peer the same settings.
#pragma once

#include <BulletDynamics/ConstraintSolver/btContactSolverInfo.h>

#include <algorithm>

namespace karst::physics {

/// For steps of `seconds`, with lengths in voxels that are `voxel_size` metres wide.
[[nodiscard]] inline btContactSolverInfo solver_settings(double seconds, double voxel_size) {
    // What closes more slowly than this, in metres a second, does not bounce.
    constexpr double least_bounce = 0.5;
    // An island is solved once a round changes no body's acceleration by more than this. It is in metres a
    // second squared, or in voxels where those are smaller.
    constexpr double settled_acceleration = 0.6;
    const double settled_speed = settled_acceleration * seconds / std::max(voxel_size, 1.0);

    btContactSolverInfo settings;
    settings.m_timeStep = seconds;
    settings.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
    settings.m_restitutionVelocityThreshold = least_bounce / voxel_size;
    // Overlaps are undone without adding speed, and a slight one is left alone, so that piles come to rest.
    settings.m_splitImpulsePenetrationThreshold = 0;
    settings.m_linearSlop = 0.001;
    settings.m_warmstartingFactor = 1;
    settings.m_minimumSolverBatchSize = 1;  // Each island is solved alone, so that it can stop early.
    settings.m_leastSquaresResidualThreshold = settled_speed * settled_speed;
    return settings;
}

}  // namespace karst::physics
