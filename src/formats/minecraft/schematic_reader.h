// Minecraft builds: Sponge, Litematica, structure and legacy schematic files.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst::minecraft {

/// From NBT with or without gzip. Throws.
[[nodiscard]] VoxelFile decode_schematic(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst::minecraft
