// Reads the numeric block ids of schematics from before Minecraft 1.13.
#pragma once

#include "formats/limits.h"
#include "formats/minecraft/blocks/block_palette.h"
#include "formats/minecraft/blocks/block_state.h"
#include "formats/minecraft/files/nbt.h"

namespace karst::minecraft {

/// The blocks of a schematic from before 1.13. What the game then worked out from a block's neighbours, such
/// as where a fence joins, is worked out here. Throws.
[[nodiscard]] Volume read_legacy_blocks(const nbt::Compound& root, limits::Size size, BlockPalette& palette);

/// What a numeric id from before Minecraft 1.13 is called since, with the properties that its four bits of
/// `data` give. An unknown id is named `legacy:ID`.
[[nodiscard]] BlockState legacy_state(int id, int data);

}  // namespace karst::minecraft
