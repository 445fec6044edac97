// Translates the blocks of Bedrock Edition to those of Java Edition.
#pragma once

#include "formats/minecraft/blocks/block_state.h"

namespace karst::minecraft {

/// `block` has Bedrock's name and states, with numbers and truth values as decimal digits. An add-on's block
/// keeps only its name. What Bedrock leaves to the neighbours is missing; see `DraftBlocks`.
[[nodiscard]] BlockState from_bedrock(const BlockState& block);

}  // namespace karst::minecraft
