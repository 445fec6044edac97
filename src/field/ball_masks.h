// Rasterises a sphere into bit masks, without evaluating a tape.
#pragma once

#include "field/shape_data.h"
#include "voxel/section_masks.h"

namespace karst::field {

/// The voxels of a ball in a chunk, exactly those of its shape, for the commonest brush.
class BallMasks {
public:
    BallMasks(const Ball& ball, ChunkPos position);

    /// A bit for each section that has any.
    [[nodiscard]] std::uint64_t sections() const;
    [[nodiscard]] VoxelMask mask(int section) const;

private:
    std::array<std::array<double, chunk_side>, 3> squares_;  // Of distances from the centre, along each axis.
    double limit_;                                           // A voxel is inside if its squares sum to less.
};

}  // namespace karst::field
