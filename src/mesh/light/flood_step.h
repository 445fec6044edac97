// One step of flood light in one section.
#pragma once

#include "mesh/light/light_planes.h"

namespace karst {

/// The cells of a section that light has reached. The margins let a step load rows at an offset, and their
/// values never count.
struct alignas(32) ReachedCells {
    std::array<std::uint16_t, section_side> margin_before;
    Rows rows;
    std::array<std::uint16_t, section_side> margin_after;
};

struct FloodStep {
    /// By `Face`: what the last level reached in each neighbour, and at `Face::none` in the section itself.
    std::array<const ReachedCells*, 7> reached;
    const Rows* occluders;
    /// Cells that this level reaches in any case: lamps, and those that dim the level before. The step
    /// replaces them with those for the next level. It is null for a section that has neither kind.
    Rows* due;
    const Rows* dimmers;  ///< Read only if there is `due`.
};

/// What a step changed.
struct FloodGrowth {
    unsigned faces = 0;  ///< A bit for each `Face` at which there are new cells.
    bool grew = false, more_due = false;
};

/// Writes the cells that have this level or a higher one into `next`.
[[nodiscard]] FloodGrowth take_step(const FloodStep& step, Rows& next);

/// Gives `level` to the cells that are in `after` and not in `before`.
void record_level(const Rows& before, const Rows& after, int level, LevelPlanes& planes);

}  // namespace karst
