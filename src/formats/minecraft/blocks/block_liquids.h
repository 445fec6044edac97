// How block states tell of liquids: the level of water and lava, and the water that a block stands in.
#pragma once

#include <cstdint>

#include "formats/minecraft/blocks/block_state.h"

namespace karst::minecraft {

/// The `Chunk::fill` for the property `level` of a liquid. A source is full, and each of the levels from 1 to
/// 7 has an eighth less. From 8 on, the liquid is falling.
[[nodiscard]] std::uint16_t fill_of_level(std::string_view level);
/// The nearest level to a fill. Even the thinnest film has one.
[[nodiscard]] int level_of_fill(std::uint16_t fill);

/// Whether the block exists only in water, as kelp does.
[[nodiscard]] bool is_always_in_water(const BlockState& state);
/// Whether the game gives it `waterlogged=true` if its state does not say.
[[nodiscard]] bool is_waterlogged_by_default(const BlockState& state);
/// Whether it is in water, by a state that would say so.
[[nodiscard]] inline bool stands_in_water(const BlockState& state) {
    const std::string_view waterlogged = state["waterlogged"];
    return waterlogged == "true" || is_always_in_water(state) ||
           (waterlogged.empty() && is_waterlogged_by_default(state));
}
/// Whether it has the property `waterlogged` in the game. Solid cubes, such as leaves, count only if their
/// state names it.
[[nodiscard]] bool can_be_waterlogged(const BlockState& state);

}  // namespace karst::minecraft
