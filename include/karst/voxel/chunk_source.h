// Plain values, for any thread.
#pragma once

#include <functional>

#include "karst/core/box.h"
#include "karst/voxel/chunk.h"

namespace karst {

inline constexpr int max_level = 15;

/// A chunk of a level of detail. Its 64^3 cells are each 2^level voxels wide.
struct ChunkKey {
    ChunkPos position;  ///< In chunks of that level.
    int level = 0;

    static constexpr ChunkKey holding(VoxelPos p, int level) {
        const int shift = chunk_shift + level;
        return {{p.x >> shift, p.y >> shift, p.z >> shift}, level};
    }
    /// The voxels that it covers.
    [[nodiscard]] constexpr Box box() const {
        const int side = chunk_side << level;
        return Box::cube({position.x * side, position.y * side, position.z * side}, side);
    }

    /// The middle of one of its cells, in voxels.
    [[nodiscard]] constexpr glm::dvec3 center_of(LocalPos cell) const {
        const double side = 1 << level;
        const VoxelPos corner = box().min;
        return {corner.x + (cell.x + 0.5) * side, corner.y + (cell.y + 0.5) * side,
                corner.z + (cell.z + 0.5) * side};
    }

    friend constexpr auto operator<=>(const ChunkKey&, const ChunkKey&) = default;
};

/// Makes any chunk of a world, the same each time. Many threads call it at once. Distances are in cells.
using ChunkSource = std::function<Chunk(ChunkKey)>;

}  // namespace karst
