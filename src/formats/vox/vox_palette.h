#pragma once

#include <map>

#include "formats/vox/vox_losses.h"
#include "karst/formats/voxel_file.h"

namespace karst {

/// The 255 entries of a .vox file that stand for some materials.
struct VoxPalette {
    std::vector<std::uint8_t> entry_of;  ///< By material id.
    std::string chunks;  ///< The palette's, with the foreign ones, in the order that they had.
};

/// A table that fits keeps its ids, and what the asset has kept of its own file's palette goes back wherever
/// it still holds. Otherwise those in `voxels_by_id` are merged, or if need be reduced.
[[nodiscard]] VoxPalette make_vox_palette(const ModelSet& set,
                                          const std::map<MaterialId, std::uint64_t>& voxels_by_id,
                                          VoxLosses& losses);

}  // namespace karst
