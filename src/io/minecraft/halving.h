// Makes a coarse column from the four under it, so that the surface keeps its look.
#pragma once

#include "formats/minecraft/anvil/block_catalog.h"
#include "formats/minecraft/anvil/column.h"

namespace karst::minecraft {

/// A cell is filled if at least half of its eight children are; plants, torches and the like fill nothing,
/// and a liquid must reach into the upper half. It takes the material that most of its top shows from above,
/// counting what lies on it and was too little for a cell of its own, such as snow or the top layer of a
/// slope. The bits of an index into `quarters` are x and z.
[[nodiscard]] Column halved(const std::array<const Column*, 4>& quarters, const BlockCatalog& catalog);

}  // namespace karst::minecraft
