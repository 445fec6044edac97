// A PNG as voxels: a height map, or a flat picture.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst {

/// Throws.
[[nodiscard]] VoxelFile decode_png_voxels(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst
