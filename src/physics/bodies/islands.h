// Which voxels of the terrain hold together. Two do if they share so much as a corner, as in much voxel art.
#pragma once

#include <functional>
#include <vector>

#include "karst/voxel/volume.h"

namespace karst::physics {

using Island = std::vector<VoxelPos>;

/// The groups of solid voxels that meet a region, but for those that exceed a side or a count.
/// `solid` is asked about each voxel at most once.
[[nodiscard]] std::vector<Island> islands_in(const Box& region, const std::function<bool(VoxelPos)>& solid,
                                             int longest_side, std::size_t most_voxels);

}  // namespace karst::physics
