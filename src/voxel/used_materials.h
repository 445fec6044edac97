#pragma once

#include "karst/voxel/volume.h"
#include "voxel/section_masks.h"

namespace karst {

/// Calls `visit(MaterialId)` at least once for each material that a volume has, and for each liquid that
/// shares a voxel there. Air may come too, and so may some that it once had.
template <class Visit>
void for_each_material(const Volume& volume, const Visit& visit) {
    for (const ChunkPos position : volume.chunk_positions()) {
        const Chunk& chunk = volume.chunk(position);
        for (int s = 0; s < 64; ++s) {
            for_each_value(chunk.ids.section(s), visit);
            for_each_value(chunk.liquid.section(s), visit);
        }
    }
}

}  // namespace karst
