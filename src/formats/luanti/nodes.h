// Gives the nodes of Luanti the looks of Minecraft's blocks. A schematic has only their names, and what they
// look like is in the code of a game.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/minecraft/blocks/block_state.h"
#include "karst/voxel/material.h"

namespace karst::luanti {

/// The nearest block, turned as `param2` says. An unknown node keeps its name, and has the property `param2`.
/// Stairs and slabs that lie on their side have the property `facedir`; see `turn_by_facedir`.
[[nodiscard]] minecraft::BlockState block_of_node(std::string_view node, std::uint8_t param2);

/// Turns the boxes of a material as the property `facedir` of its state says, if it has that.
void turn_by_facedir(const minecraft::BlockState& state, Material& material);

/// The block that a material stands for, if it has the name of a known node and the properties of that block.
[[nodiscard]] std::optional<minecraft::BlockState> block_of_material(const minecraft::BlockState& material);

}  // namespace karst::luanti
