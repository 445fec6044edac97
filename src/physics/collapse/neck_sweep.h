// Finds the cross-sections that carry all that lies beyond them, and the stress in each.
#pragma once

#include "physics/collapse/backlog.h"
#include "physics/collapse/flood.h"
#include "physics/collapse/frozen_ground.h"
#include "physics/collision/geometry.h"

namespace karst::physics::collapse {

/// A layer of voxels without which the ground beyond it would come loose. It may have several patches, as the
/// legs of a table do.
struct Neck {
    int level = 0;  ///< Its coordinate along the heading, with that one's sign.
    SparseBits voxels{};
    Box load{};  ///< Around all that it carries.
    /// The share of its strength that is used, and the same without the correction for a slant, which depends
    /// on where the sweep began.
    double usage = 0, plain_usage = 0;
};

struct SweepInput {
    FrozenGround* ground = nullptr;
    const Sites* earlier = nullptr;  ///< If set, the sweep sees the ground as it was before these changed.
    /// If set, voxels that are known to be anchored beyond any plane that they lie beyond. It only saves
    /// time.
    const SparseBits* footing = nullptr;
    const CollapseOptions* options = nullptr;
    Vec gravity{0};  ///< Metres a second squared.
    double voxel_size = 1;
    Face heading = Face::pos_y;  ///< From a neck to its load.
    double least_usage = 1;      ///< Necks that use less of their strength are left out.
};

/// Appends the necks that carry any of the seeds.
Task sweep_for_necks(const SweepInput& input, const SparseBits& seeds, std::vector<Neck>& necks);

}  // namespace karst::physics::collapse
