#pragma once

#include "formats/vox/vox_losses.h"
#include "karst/voxel/model.h"

namespace karst {

/// A `ModelSet` as a .vox file has it: models of limited size, and a tree of nodes.
struct VoxLayout {
    /// A part of one of the set's models. Its pivot is the middle of the box.
    struct Tile {
        std::uint32_t model = 0;
        Box box;
        std::vector<ChunkPos> chunks;
    };

    std::vector<Tile> tiles;  ///< In the order of their ids in the file.
    std::string graph;        ///< The nTRN, nGRP, nSHP and LAYR chunks.
};

/// The set must have passed its check. With `earlier_wins`, children are reversed. Throws if a node is off
/// the grid, or if there would be too many.
[[nodiscard]] VoxLayout lay_out_vox(const ModelSet& set, bool earlier_wins, VoxLosses& losses);

}  // namespace karst
