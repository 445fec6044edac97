// Decides what fills the part of a solid cell that is over the smooth surface.
#pragma once

#include <optional>

#include "mesh/smooth/masks.h"
#include "trace/tree/leaf_materials.h"

namespace karst::shell {

/// A liquid fills its own cells up to its level, and runs on at that level into the solid cells beside it,
/// and into those under it. So it meets its bed and its shore with no gap. It borrows its arguments.
class Shores {
public:
    /// `solid` is from `cells_in_state`.
    Shores(const smooth::Field& field, const smooth::Masks& solid);

    /// The liquid, if there is one, for a solid cell of the chunk. Unlike that of a wet voxel, it may be
    /// full.
    [[nodiscard]] LiquidLevel open_in(glm::ivec3 cell) const;
    [[nodiscard]] bool is_liquid(MaterialId id) const { return field_.state_of(id) == MatterState::liquid; }

private:
    /// For a cell that has a liquid.
    [[nodiscard]] LiquidLevel level_in(glm::ivec3 cell) const;
    /// The lowest liquid at the cell's height, up to `reach` cells away along x and z. A higher one would
    /// show over the far side of a dam.
    [[nodiscard]] LiquidLevel liquid_around(const smooth::Masks& liquid, glm::ivec3 cell, int reach) const;
    /// Whether there is air or a dry plant among the nine cells at its height.
    [[nodiscard]] bool has_air_around(const smooth::Masks& liquid, glm::ivec3 cell) const;
    /// Whether nothing overhangs in or beside the cell, so that it is no part of a roof or of a cave's wall.
    [[nodiscard]] bool is_open_slope(glm::ivec3 cell) const;

    const smooth::Field& field_;
    const smooth::Masks& solid_;
    std::optional<smooth::Masks> liquid_;  // Nothing if there is none near the chunk.
    bool has_levels_ = false;              // Whether any voxel near it may be wet.
};

}  // namespace karst::shell
