#pragma once

#include <vector>

#include "physics/collision/voxels.h"

namespace karst::physics {

struct VoxelPieces {
    std::vector<Piece> pieces;
    bool wet = false;  ///< Whether some voxel is a liquid.
};

/// The solid of a region as boxes, from the region's lowest corner. Voxels merge where their open faces
/// agree.
[[nodiscard]] VoxelPieces pieces_in(Voxels& voxels, const Box& region);

}  // namespace karst::physics
