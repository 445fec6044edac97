// Turns voxels and their liquids into the block states that a file stores.
#pragma once

#include <string>
#include <vector>

#include "formats/minecraft/blocks/block_state.h"
#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst::minecraft {

struct BuildBlocks {
    /// Its ids index `states`. A voxel with no level and no shared liquid keeps the id of its material.
    Volume voxels;
    std::vector<BlockState> states;  ///< Only those that some voxel has are valid.
};

/// Adds a warning for each thing that blocks cannot hold. Throws if a voxel has an id that the table lacks.
[[nodiscard]] BuildBlocks blocks_of_build(const Volume& voxels, const MaterialTable& materials,
                                          const Textures& textures, std::vector<std::string>& warnings);

}  // namespace karst::minecraft
