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

/// Whether two materials make one body, with no face inside it if they hide their own.
[[nodiscard]] inline bool are_joined(const BlockTypes& types, MaterialId a, MaterialId b) {
    return a == b || (types[a].joining_index != 0 && types[a].joining_index == types[b].joining_index);
}

/// The cells whose values are joined to `id`, or are `id` itself.
[[nodiscard]] inline VoxelMask joined_cells(const Section& section, const BlockTypes& types, MaterialId id) {
    const auto joins = [&](MaterialId other) { return are_joined(types, id, other); };
    const bool is_mixed = types[id].joining_index != 0 &&
                          any_value(section, [&](MaterialId other) { return other != id && joins(other); });
    return is_mixed ? mask_where(section, joins) : mask_of(section, id);
}

/// For a value of `Chunk::fill`.
[[nodiscard]] constexpr bool is_low(std::uint16_t fill) {
    return drawn_height_of(fill) < Liquid::full;
}

[[nodiscard]] inline VoxelMask low_cells(const Section& fill) {
    return mask_where(fill, [](std::uint16_t value) { return is_low(value); });
}

}  // namespace karst
