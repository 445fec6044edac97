// Stands in for the game's models when a pack of textures is given without the game's jar.
#pragma once

#include "formats/minecraft/packs/block_states.h"
#include "formats/minecraft/packs/model_file.h"
#include "formats/minecraft/packs/pack_files.h"

namespace karst::minecraft {

struct GuessedModel {
    std::vector<ModelElement> elements;  ///< Their faces name textures, and not variables.
    ModelUse use;
};

/// A cube or a cross with the textures that are named after the block. It has no elements if the packs lack
/// those, or for any other shape.
[[nodiscard]] GuessedModel guess_model(const BlockState& state, BlockShape shape, const PackFiles& files);

}  // namespace karst::minecraft
