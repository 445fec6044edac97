// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>
#include <map>

#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst {

/// Figures about the voxels that are not air. All are zero if there are none.
struct VolumeSummary {
    std::uint64_t voxels = 0;
    Box bounds;              ///< The tight box.
    glm::dvec3 centroid{0};  ///< The mean voxel index, from `bounds.min`.
    int colors = 0;          ///< Distinct 8-bit sRGB colours.
    glm::dvec3 mean_rgb{0};  ///< The mean of those bytes over the voxels, with no gamma conversion.
    std::map<MaterialId, std::uint64_t> voxels_by_id;
    /// For each liquid, how many of those voxels it shares with plants, stairs and the like.
    std::map<MaterialId, std::uint64_t> shared_by_liquid;
};

/// Ids that `materials` lacks count as voxels, and as black.
[[nodiscard]] VolumeSummary summarize(const Volume& volume, const MaterialTable& materials,
                                      const Box& region = Box::world());

/// Whether light passes through it unchanged, as through Minecraft's barrier. Such voxels still collide, but
/// are in no picture or mesh.
[[nodiscard]] bool is_invisible(const Material& material);
/// A copy with air in place of those, or else the liquid that they stood in.
[[nodiscard]] Volume without_invisible(const Volume& volume, const MaterialTable& materials);

}  // namespace karst
