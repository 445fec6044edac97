// Qubicle's binary exchange format. Parsed here because Debian packages no library that reads it.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst {

/// The format has no magic, so this goes by the header's four flags.
[[nodiscard]] bool is_qb(std::span<const std::uint8_t> bytes);

/// Throws.
[[nodiscard]] VoxelFile decode_qb(std::span<const std::uint8_t> bytes);

/// Throws.
[[nodiscard]] VoxelFile decode_png_voxels(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst

namespace karst::minecraft {

/// From NBT with or without gzip. Throws.
[[nodiscard]] VoxelFile decode_schematic(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst::minecraft
