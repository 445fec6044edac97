// Decides what fills the part of a solid cell that is over the smooth surface.
#pragma once

#include <optional>

#include "mesh/smooth/masks.h"

namespace karst::shell {

/// A liquid fills its own cells to their faces, and runs on into the solid cells beside and under it. So it
/// is level, and meets its bed and its shore with no gap. It borrows its arguments.
class Shores {
public:
    /// `solid` is from `cells_in_state`.
    Shores(const smooth::Field& field, const smooth::Masks& solid);

    /// A liquid, or air, for a solid cell of the chunk.
    [[nodiscard]] MaterialId open_in(glm::ivec3 cell) const;

private:
    /// A liquid at the cell's height, up to `reach` cells away along x and z, or else air.
    [[nodiscard]] MaterialId liquid_around(const smooth::Masks& liquid, glm::ivec3 cell, int reach) const;
    /// Whether there is air or a plant among the nine cells at its height.
    [[nodiscard]] bool has_air_around(const smooth::Masks& liquid, glm::ivec3 cell) const;

    const smooth::Field& field_;
    const smooth::Masks& solid_;
    std::optional<smooth::Masks> liquid_;  // Nothing if there is none near the chunk.
};

}  // namespace karst::shell
