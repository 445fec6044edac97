// Reads the numeric block ids of schematics from before Minecraft 1.13.
#pragma once

#include "formats/limits.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/draft_blocks.h"

namespace karst::minecraft {

/// The draft of a schematic's blocks, whose types are their numeric ids. Throws.
[[nodiscard]] Volume read_legacy_draft(const nbt::Compound& root, limits::Size size, DraftBlocks& blocks);

}  // namespace karst::minecraft
