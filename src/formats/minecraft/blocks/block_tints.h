// Which blocks the game colours in code, and how Karst's own looks follow a biome. A biome's colour travels
// in a state as the property `tint=rrggbb`, which is Karst's own.
#pragma once

#include "formats/minecraft/blocks/biomes.h"
#include "formats/minecraft/blocks/block_rules.h"

namespace karst::minecraft {

/// Nothing if no biome colours the block. That of a mod's block is guessed from its name.
[[nodiscard]] std::optional<TintKind> tint_kind_of(const BlockState& state);

/// Whether Karst's own look of the block has the part that a biome colours. Its petals have no stems.
[[nodiscard]] bool table_shows_tint(const BlockState& state);

/// Removes the biome's colour from a state, and returns it. A mod's own property of that name stays.
std::optional<Srgb8> take_tint(BlockState& state);

/// Changes a look from the tables, which is that of plains, as `tint` differs from the colour of plains.
void tint_table_look(BlockAppearance& look, const BlockState& state, Srgb8 tint);

/// What multiplies the faces of a pack's model that have this `tintindex`. `of_biome` is the biome's colour,
/// for a block that takes one.
[[nodiscard]] Srgb8 model_tint(const BlockState& state, int tint_index, Srgb8 of_biome);

}  // namespace karst::minecraft
