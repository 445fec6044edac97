#pragma once

#include "formats/limits.h"
#include "formats/minecraft/block_palette.h"
#include "formats/minecraft/nbt.h"

namespace karst::minecraft {

/// The blocks of a schematic from before 1.13. What the game then worked out from a block's neighbours, such
/// as where a fence joins, is worked out here. Throws.
[[nodiscard]] Volume read_legacy_blocks(const nbt::Compound& root, limits::Size size, BlockPalette& palette);

}  // namespace karst::minecraft
