// Gives blocks their generated textures.
#pragma once

#include "formats/minecraft/blocks/block_placement.h"

namespace karst::minecraft {

[[nodiscard]] bool is_block_texture(std::string_view name);
/// The names of all the generated textures, with commas between them.
[[nodiscard]] std::string block_texture_names();

/// Gives a material that has its colour and shape the texture of `look`, which must name one, and adds the
/// pictures that `textures` lacks.
void apply_block_texture(const BlockAppearance& look, const PlacedBlock& placed, Material& material,
                         Textures& textures);

}  // namespace karst::minecraft
