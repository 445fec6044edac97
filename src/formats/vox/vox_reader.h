// MagicaVoxel files, after the specification at github.com/ephtracy/voxel-model.
// Parsed here because each count in a stranger's file must be checked against `limits` before it is
// allocated.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst {

inline constexpr std::string_view vox_magic = "VOX ";

/// What an asset keeps of its .vox file and voxels cannot hold, as in `VoxelFile::left_out`.
[[nodiscard]] std::vector<std::string> unused_vox_parts(const ModelSet& content);

/// `bytes` start with `vox_magic`.
[[nodiscard]] Result<VoxelFile> decode_vox(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst
