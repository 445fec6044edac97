// Putting placed volumes onto the world's grid.
#pragma once

#include "karst/voxel/model.h"

namespace karst {

/// The voxels of the world that a box of a placed volume may touch.
[[nodiscard]] Box box_in_world(const PlacedVolume& placed, const Box& own);
/// The same for all of it.
[[nodiscard]] inline Box box_in_world(const PlacedVolume& placed) {
    return box_in_world(placed, placed.volume->bounds());
}

/// Samples volumes that are turned, scaled or moved off the grid, up to a limit on all the work together.
class GridSampler {
public:
    /// Each voxel of the box takes the material and the liquid that the placed volume has at its middle.
    /// Throws past the limit.
    [[nodiscard]] Volume sample(const PlacedVolume& placed, const Box& box);

private:
    double sampled_cells_ = 0;
};

}  // namespace karst
