#pragma once

#include <vector>

#include "karst/world/world.h"
#include "navigation/ground/chunk_table.h"
#include "navigation/rules.h"

namespace karst::navigation {

/// Adds boxes that hold every voxel of a chunk which has changed for the agent. Painting with a material of
/// the same cost is no change, and nor is most of what a flood does. Both states must have the chunk.
void add_differences(const ChunkTable& before, const World& after, ChunkPos position, const Rules& rules,
                     std::vector<Box>& boxes);

}  // namespace karst::navigation
