// Finds the terrain that edits have cut loose.
#pragma once

#include "physics/collapse/backlog.h"
#include "physics/collapse/flood.h"
#include "physics/collapse/frozen_ground.h"

namespace karst::physics::collapse {

struct LoosePart {
    SparseBits voxels{};
    Box bounds{};
    Cause cause{};
};

struct Findings {
    std::vector<LoosePart> loose;
    /// The solids that have been built or doubted, or that touch what has been built or dug.
    SparseBits disturbed;
    /// A chunk that is not loaded, and for that reason holds something up from above, or from the side.
    std::optional<ChunkPos> missing_above, missing_beside;
};

Task find_loose_parts(FrozenGround& ground, const Sites& sites, const CollapseOptions& options,
                      Findings& found);

}  // namespace karst::physics::collapse
