// Other programs' voxel files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "karst/core/result.h"
#include "karst/voxel/model.h"

namespace karst {

struct VoxelFile {
    std::string format;                 ///< For people, such as "MagicaVoxel 150".
    ModelSet content;                   ///< In Karst's frame, with Y up. `flatten` gives one volume.
    std::vector<std::string> warnings;  ///< What was odd, and what was done about it.
};

/// Reads a MagicaVoxel file, which it knows by content. Palette colour N becomes material id N, named
/// "palette-N". An error starts with the file's name.
[[nodiscard]] Result<VoxelFile> read_voxel_file(const std::filesystem::path& path);

/// The same, from memory.
[[nodiscard]] Result<VoxelFile> decode_voxel_file(std::span<const std::uint8_t> bytes);

}  // namespace karst
