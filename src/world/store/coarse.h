// Edits at the coarse levels of detail.
//
// A generated coarse cell is the shape at its centre, so it need not agree with its eight children. Working
// an edited cell out from them alone would move the ground wherever anything was touched. An overlay
// therefore records what the edits did within each cell, and only that is applied to the generated cell:
//   - Matter that was added always shows, so that a thin tower is seen from afar.
//   - Matter that was removed clears the cell once most of the children that held it are clear.
//   - A new material recolours the cell, unless untouched matter covers it.
// Matter ranks as air, then fluid (liquids and plants), then solid. To add is to raise a voxel's rank, and to
// remove is to lower it.
#pragma once

#include "karst/voxel/material.h"
#include "voxel/chunk_keys.h"

namespace karst {

/// Top comes last, so that a colour from above prevails over one from the side.
inline constexpr std::array<glm::ivec3, 6> face_normals{
    {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}, {0, -1, 0}, {0, 1, 0}}};

[[nodiscard]] constexpr int opposite_face(int face) {
    return face ^ 1;
}

/// Where an eighth lies in its parent, in the order of `child_of`.
[[nodiscard]] constexpr glm::ivec3 eighth_offset(int eighth) {
    return {eighth & 1, eighth >> 2, eighth >> 1 & 1};
}

struct CoarseChunk {
    Chunk generated{}, overlay{};
};

/// The overlay of a chunk's parent, with that chunk's eighth of it worked out afresh. `stored` is the chunk's
/// record: all its voxels at the finest level, and its overlay at any other.
[[nodiscard]] Chunk reduce_into(const Chunk& parent, ChunkKey key, const Chunk& generated,
                                const Chunk& stored, const MaterialTable& materials);

/// The chunk as it shows. Colours and distances reach one cell beyond the edits, so it needs its neighbours,
/// in the order of `face_normals`. One with no edits at the shared face may be left empty.
[[nodiscard]] Chunk with_edits(const CoarseChunk& chunk, const std::array<CoarseChunk, 6>& neighbors,
                               const MaterialTable& materials);

/// False for blocks that were built in empty space, as all of an imported model is: they take nothing from
/// their neighbours, which saves reading those.
[[nodiscard]] bool depends_on_neighbors(const CoarseChunk& chunk);

/// Whether two overlays differ in the layer of cells at a face, which the neighbour there depends on.
[[nodiscard]] bool differ_at_face(const Chunk& a, const Chunk& b, int face);

}  // namespace karst
