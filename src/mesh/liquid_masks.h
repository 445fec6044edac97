// Which cells of a section hold a liquid, and in which it is drawn lower than the cell.
#pragma once

#include "karst/mesh/block_types.h"
#include "mesh/brick_masks.h"
#include "voxel/liquid_cells.h"

namespace karst {

/// Whether it is drawn up to its level. A liquid with a shape of its own keeps that shape.
[[nodiscard]] inline bool has_level(const BlockType& type) {
    return type.cube && type.state == MatterState::liquid;
}

/// Such a liquid hides faces and stops light only in the cells that it fills.
[[nodiscard]] inline bool is_opaque_liquid(const BlockType& type) {
    return type.occludes && type.state == MatterState::liquid;
}

/// For a value of `Chunk::fill`.
[[nodiscard]] constexpr bool is_low(std::uint16_t fill) {
    return drawn_height_of(fill) < Liquid::full;
}

[[nodiscard]] inline VoxelMask low_cells(const Section& fill) {
    return mask_where(fill, [](std::uint16_t value) { return is_low(value); });
}

}  // namespace karst
