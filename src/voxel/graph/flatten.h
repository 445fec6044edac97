// Putting placed volumes onto the world's grid.
#pragma once

#include "karst/voxel/model.h"

namespace karst {

/// The voxels of the world that a placed volume may touch.
[[nodiscard]] Box box_in_world(const PlacedVolume& placed);

/// Samples volumes that are turned, scaled or moved off the grid, up to a limit on all the work together.
class GridSampler {
public:
    /// Each voxel of the box takes the material that the placed volume has at its middle. Throws past the
    /// limit.
    [[nodiscard]] Volume sample(const PlacedVolume& placed, const Box& box);

private:
    double sampled_cells_ = 0;
};

}  // namespace karst
