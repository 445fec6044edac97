// The last step of reading a build: what its materials say of liquids moves into its voxels.
#pragma once

#include "formats/minecraft/blocks/block_palette.h"

namespace karst::minecraft {

struct LiquidSources {
    /// Gives water to a build that needs some and has none. Without it, such a build stays dry.
    BlockPalette* palette = nullptr;
    /// For a format that keeps the water in blocks apart from their states, and has one model: 1 more than
    /// the `Chunk::fill` of each voxel that has such water.
    const Volume* second_layer = nullptr;
    /// The block that a material's name stands for, if that is not the name itself.
    std::function<BlockState(const BlockState&)> block_of{};
};

/// Makes one material of all the levels of a liquid, gives each voxel its level, and fills the blocks that
/// stand in water, if they have room. Call it after `BlockPalette::finish`, so that the water is not counted
/// as a type.
void settle_liquids(ModelSet& build, const LiquidSources& sources);

}  // namespace karst::minecraft
