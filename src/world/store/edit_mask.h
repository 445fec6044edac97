// Which voxels of a chunk were edited, so that an upgrade can keep those and generate the rest anew.
//
// A mask is a chunk with 1 in each cell of each channel that an edit has changed. It is a record of its own,
// and is worked out in the background, so that a commit pays nothing for it. An edited chunk may have none,
// as those of format 1 and of imported voxels do. Its edits are then the cells that differ from what the
// generator gives.
#pragma once

#include "karst/voxel/chunk.h"

namespace karst {

/// What one commit did to a chunk.
struct ChunkEdit {
    Chunk before, after;
    /// It takes an edit back, so a cell that it returns to its generated value counts as untouched again.
    bool is_inverse = false;
};

/// The mask of a chunk that has no record of one.
[[nodiscard]] Chunk implied_mask(const Chunk& chunk, const Chunk& generated);
/// The mask after an edit. `generated` is needed only for an inverse. If it is null, that counts as a plain
/// edit.
[[nodiscard]] Chunk mask_after(const Chunk& mask, const ChunkEdit& edit, const Chunk* generated);
/// The edited cells of `chunk`, over a chunk from another generator.
[[nodiscard]] Chunk rebased(const Chunk& chunk, const Chunk& mask, const Chunk& generated);

}  // namespace karst
