// Tells which materials are Minecraft's blocks, and which version of the game has them.
#pragma once

#include <optional>

#include "formats/minecraft/files/upgrade/upgrade.h"
#include "karst/voxel/material.h"

namespace karst::minecraft {

struct SavedBlock {
    BlockState state;
    bool is_known = true;  ///< False for a mod's block, and for a name that Karst's table lacks.
};

/// The block that a material was read as, or that its name asks for with "minecraft:". A name alone does not
/// tell, since a scene may call its own materials `stone` or `wall`.
[[nodiscard]] std::optional<SavedBlock> saved_block(const Material& material);

/// The oldest of a few widely played versions that has the block and its properties. The first is 1.16.5.
[[nodiscard]] DataVersion version_for(const BlockState& state);

}  // namespace karst::minecraft
