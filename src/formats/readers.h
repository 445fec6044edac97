// The readers of Qubicle files, pictures and Minecraft builds, which `voxel_file.cpp` dispatches to. They
// throw on bad input. Those of .vox files and of meshes are in `vox/` and `triangles/`.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst {

/// Whether the bytes start a Qubicle file. The format has no magic number, so this goes by the header's four
/// flags.
[[nodiscard]] bool is_qb(std::span<const std::uint8_t> bytes);

/// Reads Qubicle's binary exchange format. It is parsed here because Debian packages no library that reads
/// it.
[[nodiscard]] VoxelFile decode_qb(std::span<const std::uint8_t> bytes);

/// Reads a Goxel project.
[[nodiscard]] VoxelFile decode_gox(std::span<const std::uint8_t> bytes, const ReadOptions& options);

[[nodiscard]] VoxelFile decode_binvox(std::span<const std::uint8_t> bytes, const ReadOptions& options);

/// Reads a mesh or a point cloud. A texture that it names is looked for in `folder`.
[[nodiscard]] VoxelFile decode_ply(std::span<const std::uint8_t> bytes, const ReadOptions& options,
                                   const std::optional<std::filesystem::path>& folder);

/// Reads a PNG as a height map, or as a flat picture.
[[nodiscard]] VoxelFile decode_png_voxels(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst

namespace karst::minecraft {

/// Reads a Sponge, Litematica, structure or legacy schematic file, from NBT with or without gzip.
[[nodiscard]] VoxelFile decode_schematic(std::span<const std::uint8_t> bytes, const ReadOptions& options);

/// Reads a structure of Bedrock Edition.
[[nodiscard]] VoxelFile decode_mcstructure(std::span<const std::uint8_t> bytes, const ReadOptions& options);

/// Reads a schematic of Luanti, which was called Minetest.
[[nodiscard]] VoxelFile decode_mts(std::span<const std::uint8_t> bytes, const ReadOptions& options);

}  // namespace karst::minecraft
