// Visits the part of one box that lies outside another, which is what a moving window gains or loses.
#pragma once

#include "karst/core/box.h"

namespace karst {

/// Calls `visit(VoxelPos)` for each voxel of `box` that `other` lacks, in the order of `for_each_voxel`. It
/// skips the part of each row that the two share.
template <class Visit>
void for_each_voxel_beyond(const Box& box, const Box& other, Visit visit) {
    const Box shared = intersection(box, other);
    for (int z = box.min.z; z < box.max.z; ++z) {
        for (int y = box.min.y; y < box.max.y; ++y) {
            const bool meets = shared.contains({shared.min.x, y, z});
            for (int x = box.min.x; x < (meets ? shared.min.x : box.max.x); ++x) visit(VoxelPos{x, y, z});
            for (int x = meets ? shared.max.x : box.max.x; x < box.max.x; ++x) visit(VoxelPos{x, y, z});
        }
    }
}

}  // namespace karst
