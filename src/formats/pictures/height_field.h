// Turns a grid of heights into voxels.
#pragma once

#include <vector>

#include "karst/formats/voxel_file.h"
#include "karst/voxel/volume.h"

namespace karst {

/// Columns that stand on y = 0, x fastest and then z.
struct HeightField {
    int width = 0, depth = 0;
    std::vector<std::uint16_t> heights{};  ///< In voxels, each at least 1.
    std::vector<MaterialId> surface{};     ///< For all of a column that can be seen from above or beside.
    MaterialId inside = air;

    /// Throws if the heights are too rough to keep in memory.
    void check_size() const;
    /// Builds the voxels. Their memory depends on how well they pack, so it is requested from `options` bit
    /// by bit as they are made.
    [[nodiscard]] Volume voxels(const ReadOptions& options) const;
};

}  // namespace karst
