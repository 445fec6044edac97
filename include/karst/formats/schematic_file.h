// Voxels as a Minecraft build. docs/minecraft.md is the guide.
// Any thread may call this, each on files of its own. It returns when it is done, and keeps nothing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst {

struct SchematicFileOptions {
    bool replace = false;  ///< Whether a file that exists may be replaced.
};

/// Writes the tight box of the voxels as a Sponge schematic, whole or not at all. A material that was read
/// from a Minecraft build keeps its block and its state, a liquid becomes water or lava at its level, and any
/// other takes the solid block that looks most like it. Fails on a side of more than 65,535, and on a box of
/// more than 2^28 cells. Returns a warning for each thing that the format could not hold.
[[nodiscard]] Result<std::vector<std::string>> write_schematic(const std::filesystem::path& path,
                                                               const Volume& voxels,
                                                               const MaterialTable& materials,
                                                               const Textures& textures = {},
                                                               const SchematicFileOptions& options = {});

}  // namespace karst
