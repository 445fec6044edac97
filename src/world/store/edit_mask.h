// Which voxels of a chunk were edited, so that an upgrade can keep those and generate the rest anew.
//
// A mask is a chunk. Its ids count the edits to each voxel's material that have not been undone, and its
// nearness is 1 where an edit has changed the distance. It is a record of its own, and is worked out in the
// background, so that a commit pays nothing for it. An edited chunk may have none, as those of format 1 and
// of imported voxels do. Its edits are then the cells that differ from what the generator gives.
#pragma once

#include <map>

#include "karst/voxel/chunk.h"

namespace karst {

/// What one commit did to a chunk.
struct ChunkEdit {
    Chunk before, after;
    bool is_inverse = false;  ///< Whether it takes an edit back.
};

using ChunkEdits = std::map<ChunkPos, ChunkEdit>;

/// The mask of a chunk that has no record of one.
[[nodiscard]] Chunk implied_mask(const Chunk& chunk, const Chunk& generated);
/// The mask after an edit. `generated` is needed only for an inverse. If it is null, that counts as a plain
/// edit.
[[nodiscard]] Chunk mask_after(const Chunk& mask, const ChunkEdit& edit, const Chunk* generated);
/// The edited cells of `chunk`, over a chunk from another generator. `old` is what the old one gave, or null
/// if that is not known.
[[nodiscard]] Chunk rebased(const Chunk& chunk, const Chunk& mask, const Chunk& generated, const Chunk* old);

}  // namespace karst
