// The game's rules for how a block joins its neighbours.
#pragma once

#include "formats/minecraft/files/upgrade/draft_blocks.h"

namespace karst::minecraft {

[[nodiscard]] DraftBlocks::Family family_of(const BlockState& state);

/// The id in a draft of the block at a place.
using DraftAt = std::function<MaterialId(VoxelPos)>;

/// All that the neighbours of the block at `p` add to its state, as a number to cache by.
[[nodiscard]] std::uint32_t context_of(const DraftBlocks& blocks, const DraftAt& draft, VoxelPos p);

/// The block in that context. It keeps the properties that it has, except that the two halves of a door or a
/// plant are made to agree.
[[nodiscard]] DraftBlocks::Block joined(const DraftBlocks& blocks, MaterialId id, std::uint32_t context);

}  // namespace karst::minecraft
