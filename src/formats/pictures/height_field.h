#pragma once

#include <vector>

#include "karst/core/jobs.h"
#include "karst/voxel/volume.h"

namespace karst {

/// Columns that stand on y = 0, x fastest and then z.
struct HeightField {
    int width = 0, depth = 0;
    std::vector<std::uint16_t> heights{};  ///< In voxels, each at least 1.
    std::vector<MaterialId> surface{};     ///< For all of a column that can be seen from above or beside.
    MaterialId inside = air;

    /// Returns about how many sections the surface passes through. Throws `BadFile` if the heights are too
    /// rough to keep in memory.
    [[nodiscard]] std::uint64_t check_size() const;
    [[nodiscard]] Volume voxels(JobSystem* jobs) const;
};

}  // namespace karst
