#pragma once

#include "liquid/grid.h"

namespace karst::liquid {

/// A column of one liquid that rests on a floor: full cells, and then perhaps one that is partly full.
struct Run {
    VoxelPos floor;  ///< Its lowest cell, by which it is known.
    int top = 0;     ///< The Y of its highest cell...
    int amount = 0;  ///< ...and what that holds.
    MaterialId liquid = air;
    bool is_capped = false;   ///< It is full up to a ceiling.
    bool is_endless = false;  ///< Its highest cell is a source.

    /// Of its surface, in the steps of `Liquid::amount`.
    [[nodiscard]] std::int64_t level() const { return std::int64_t{top} * full + amount; }
    [[nodiscard]] VoxelPos top_voxel() const { return {floor.x, top, floor.z}; }
};

/// The lowest cell of the run that holds a cell. Nothing if that is dry, or falling.
[[nodiscard]] std::optional<Place> floor_under(Grid& grid, Place place);
/// The run on a floor. `place` is any cell of it.
[[nodiscard]] Run run_through(Grid& grid, VoxelPos floor, Place place);
[[nodiscard]] inline Run run_from(Grid& grid, Place floor) {
    return run_through(grid, floor.voxel(), floor);
}
[[nodiscard]] std::optional<Run> run_at(Grid& grid, Place place);
/// The run whose surface a change to a cell has moved, if any.
[[nodiscard]] std::optional<Run> run_with_surface_at(Grid& grid, Place place);

}  // namespace karst::liquid
