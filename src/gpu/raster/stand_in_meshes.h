// Fills the mesh pool when it cannot hold all meshes, with coarser ones in place of some.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "gpu/raster/coarse_mesh.h"
#include "gpu/raster/mesh_pool.h"
#include "gpu/scene/detail_plan.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// While it is in use, it alone decides what is in the pool. A chunk keeps its mesh until the next one is
/// there.
class StandInMeshes {
public:
    /// Makes and uploads as much as suits one frame, and returns the bytes that it uploaded.
    std::size_t update(Commands& commands, MeshPool& pool, std::span<const MeshedVoxels> all, Eyes eyes,
                       const RenderSettings& settings);

    [[nodiscard]] bool in_use() const { return !eyes_.empty(); }
    [[nodiscard]] const Eyes& eyes() const { return eyes_; }
    /// What is shown in place of a mesh, or null.
    [[nodiscard]] const CoarseMesh* find(const ChunkMesh* mesh) const;
    [[nodiscard]] std::size_t awaited() const { return awaited_; }
    [[nodiscard]] std::size_t dropped() const { return dropped_; }

private:
    /// A chunk's mesh by the number of its halvings. The first is the original, and the others are null until
    /// they are made.
    struct Versions {
        std::array<CoarseMesh, chunk_shift + 1> meshes;
        std::uint64_t content = 0;  ///< Of its coarse chunk, once that is made.
        int wanted = 0, shown = 0;
        bool listed = false;
    };
    struct Source;
    using Sources = std::vector<Source>;

    Sources list(std::span<const MeshedVoxels> all, std::span<const Covers> covers);
    void plan(const Sources& sources, std::size_t room);
    bool make(const Source& source);
    void release(MeshPool& pool, bool keeps_shown);
    bool upload(Commands& commands, MeshPool& pool, const Sources& sources, const RenderSettings& settings);
    void fill(Commands& commands, MeshPool& pool, const Sources& sources, RenderSettings settings);

    Eyes eyes_;
    CoarseChunks coarse_;
    std::unordered_map<const ChunkMesh*, Versions> chunks_;
    std::unordered_map<std::uint64_t, std::shared_ptr<const ChunkMesh>> cubes_;  // By content.
    std::size_t uploaded_ = 0, awaited_ = 0, dropped_ = 0;
};

}  // namespace karst::gpu
