// What Java Edition before 1.13, and Bedrock Edition still, keep in a block's entity and not in its state.
#pragma once

#include "formats/minecraft/blocks/block_state.h"
#include "formats/minecraft/files/nbt.h"

namespace karst::minecraft {

/// An upgraded state with the colour of its banner or bed, the kind and turn of its skull, or the plant of
/// its pot. Tags that are missing or make no sense change nothing.
[[nodiscard]] BlockState with_block_entity(BlockState state, const nbt::Compound& entity);

/// The flower pot that holds a plant, which is empty for a block that no pot can hold.
[[nodiscard]] BlockState potted(const BlockState& plant);

}  // namespace karst::minecraft
