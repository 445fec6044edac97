#pragma once

#include "brush/edit_buffer.h"

namespace karst {

/// A box of voxels, unpacked, with signed distances.
struct Tile {
    Tile(const Volume& volume, const Box& where, const MaterialTable& materials);

    [[nodiscard]] int index(VoxelPos p) const {
        const glm::ivec3 offset = p - box.min;
        return offset.x + offset.y * stride.y + offset.z * stride.z;
    }

    Box box;
    glm::ivec3 stride;  ///< The step in the index along each axis.
    std::vector<MaterialId> ids;
    std::vector<float> distances;
};

/// Distances depend on voxels no further away than this.
inline constexpr int distance_reach = 6;

/// Makes the values distances to the surface that they describe, without moving it. Within `distance_reach`
/// of the tile's sides they may be too large.
void redistance(Tile& tile);

/// Does that around all that the buffer's stroke has changed.
void mend_distances(EditBuffer& buffer);

}  // namespace karst
