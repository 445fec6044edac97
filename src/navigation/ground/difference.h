#pragma once

#include <vector>

#include "karst/voxel/chunk.h"
#include "navigation/rules.h"

namespace karst::navigation {

/// Adds boxes that hold every voxel in which the two states of a chunk differ for the agent. Painting with a
/// material of the same cost is no difference, and nor is most of what a flood does.
void add_differences(const Chunk& before, const Chunk& after, ChunkPos position, const Rules& rules,
                     std::vector<Box>& boxes);

}  // namespace karst::navigation
