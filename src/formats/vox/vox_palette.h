#pragma once

#include <map>

#include "karst/formats/voxel_file.h"

namespace karst {

/// The 255 entries of a .vox file that stand for some materials.
struct VoxPalette {
    std::vector<std::uint8_t> entry_of;  ///< By material id.
    std::string chunks;                  ///< Those that `VoxMaterials` reads.
};

/// Whether `ForeignData` of this kind is written with the palette, and not as it is.
[[nodiscard]] bool is_vox_palette_data(std::string_view kind);

/// A table that fits keeps its ids, and what the asset has kept of its own file's palette goes back wherever
/// it still holds. Otherwise those in `voxels_by_id` are merged, or if need be reduced.
[[nodiscard]] VoxPalette make_vox_palette(const ModelSet& set,
                                          const std::map<MaterialId, std::uint64_t>& voxels_by_id,
                                          std::vector<std::string>& warnings);

}  // namespace karst
