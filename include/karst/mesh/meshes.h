// The meshes of a whole volume, or of a world around a loader. docs/meshes.md is the guide.
#pragma once

#include <memory>

#include "karst/core/jobs.h"
#include "karst/mesh/blocks.h"
#include "karst/mesh/smooth.h"

namespace karst {

struct SmoothSamples;

enum class Mesher : std::uint8_t {
    none,
    blocks,
    smooth,
    smooth_on_gpu,  ///< Leaves `ChunkMesh::samples`, which the renderer meshes in a compute shader.
};

/// A point p of it is at `key.box().min + p * 2^key.level` in the world.
struct ChunkMesh {
    ChunkKey key;
    BlockMesh blocks{};  ///< Beside a smooth surface, only the passable plants and boxes.
    SmoothMesh smooth{};
    std::shared_ptr<const SmoothSamples> samples{};  ///< Only `Renderer` can read them.
};

struct MeshOptions {
    Mesher mesher = Mesher::blocks;
    bool light = true;          ///< False is faster, and puts everything under `open_sky`.
    JobSystem* jobs = nullptr;  ///< Borrowed for the call.
};

/// Meshes that fit together with no crack and no overlap. It never changes: copies are cheap and any number
/// of threads may use it.
class Meshes {
public:
    Meshes();

    [[nodiscard]] static Meshes build(const Volume& volume, const MaterialTable& materials,
                                      const MeshOptions& options = {});

    /// Those that are not empty, in the order of their keys. A world's later meshes have the same pointer for
    /// as long as a chunk's mesh is unchanged.
    [[nodiscard]] std::span<const std::shared_ptr<const ChunkMesh>> chunks() const;

    /// For things that move among the meshes. It is `open_sky` away from the chunks of the finest level.
    [[nodiscard]] LightLevels light(VoxelPos p) const;

private:
    friend class Remesher;
    struct Content;

    std::shared_ptr<const Content> content_;
};

}  // namespace karst
