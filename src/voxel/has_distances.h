// Tells a volume that has a smooth surface of its own from one of plain blocks.
#pragma once

#include <algorithm>

#include "karst/voxel/volume.h"

namespace karst {

/// Whether a distance was written anywhere in it.
[[nodiscard]] inline bool has_distances(const Volume& volume) {
    return std::ranges::any_of(volume.chunk_positions(),
                               [&](ChunkPos position) { return !volume.chunk(position).nearness.is(0); });
}

}  // namespace karst
