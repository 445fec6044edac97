// Goes through the terrain of a world that need not fit in memory. Failures throw.
#pragma once

#include "karst/voxel/summary.h"
#include "karst/world/world.h"

namespace karst::io {

/// Whether its terrain comes from a Minecraft world, whose materials turn up as it is read.
[[nodiscard]] bool is_from_minecraft(World& world);

/// As `summarize`. A damaged chunk is air, and one of the world's problems.
[[nodiscard]] VolumeSummary summary_of(World& world, const Box& region);

/// Reads a region, so that the world has all its materials. They get the same ids on any number of threads.
void find_materials(World& world, const Box& region);

/// Gives `to` the voxels of a region as edits, with the materials that turn up. It must have been made with
/// the present materials of `from`. What does not fit in memory goes to its journal.
void copy_terrain(World& from, const Box& region, World& to);

}  // namespace karst::io
