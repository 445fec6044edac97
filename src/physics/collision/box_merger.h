// Turns solid voxels into boxes.
#pragma once

#include <vector>

#include "physics/collision/voxels.h"

namespace karst::physics {

struct VoxelPieces {
    std::vector<Piece> pieces;
    bool wet = false;  ///< Whether some voxel is a liquid.
};

/// The solid voxels of a region as boxes, measured from the region's lowest corner. Voxels merge where their
/// open faces agree. The result depends on the region and on the voxels that touch it.
[[nodiscard]] VoxelPieces pieces_in(Voxels& voxels, const Box& region);

}  // namespace karst::physics
