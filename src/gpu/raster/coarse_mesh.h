// The mesh that stands in for a chunk's own.
#pragma once

#include <memory>

#include "gpu/scene/coarse_chunk.h"
#include "karst/mesh/meshes.h"

namespace karst::gpu {

/// A point p of `mesh` is at `origin + p * cell`, in the voxels of the terrain or the model.
struct CoarseMesh {
    std::shared_ptr<const ChunkMesh> mesh;  ///< Only the level of its key counts. It may have no quads.
    glm::dvec3 origin{0}, cell{1};
    glm::vec3 low{0}, high{0};  ///< Its bounds, in cells.
};

/// The meshes of the terrain or of a model, and what they were made from.
struct MeshedVoxels {
    const Meshes* meshes;
    const Accel* accel;
    const BlockTypes* types;
    std::size_t material_count;
};

[[nodiscard]] Covers covers_for_meshes(const MeshedVoxels& voxels);

/// Blocks that are closed on all sides, so that they leave no crack beside a chunk of any detail. They keep
/// within the bounds of the chunk's voxels, and have the flood light of the original. After `chunk_shift`
/// halvings it is a unit cube, stretched over those bounds, which many chunks can share.
[[nodiscard]] CoarseMesh make_coarse_mesh(const MeshedVoxels& voxels, ChunkKey key, const CoarseChunk& chunk,
                                          int halvings);

}  // namespace karst::gpu
