// Incremental meshing: a `Remesher` finds the chunks that changes affect, and a `ChunkJob` relights and
// remeshes one of them.
#pragma once

#include <map>

#include "karst/voxel/liquid.h"
#include "mesh/leaves.h"

namespace karst {

/// Brings the light and the mesh of one leaf up to date.
struct ChunkJob {
    ChunkKey key;
    int sections = 0;  ///< How many it may have to mesh.

    // Results, as in `Leaf`.
    std::shared_ptr<const ChunkMesh> mesh{};
    PackedLight light{};
    std::vector<std::uint64_t> light_hashes{};
    int sections_meshed = 0;

    /// Only reads the leaves, so many jobs may run at once.
    void run(const Leaves& leaves, const BlockTypes& types, const MeshOptions& options);
};

struct Meshes::Content {
    std::vector<std::shared_ptr<const ChunkMesh>> chunks;
    std::vector<std::pair<ChunkPos, PackedLight>>
        light;                                       ///< In order. Those under the open sky are left out.
    std::vector<std::pair<ChunkPos, Chunk>> levels;  ///< In order. Those that have levels of liquid.
};

/// Keeps the meshes of a changing set of chunks, in rounds: any changes, `plan`, the jobs, and `finish`.
/// Since a round's meshes appear together, each always fits its neighbours.
class Remesher {
public:
    Remesher(const MeshOptions& options, BlockTypes types, int top_level)
        : options_(options), types_(std::move(types)), leaves_(top_level) {}

    [[nodiscard]] const Leaves& leaves() const { return leaves_; }

    /// Changes a leaf's voxels, or adds it as `Leaves::add` does.
    void put(ChunkKey key, const Chunk& chunk);
    void remove_root(ChunkKey key);
    void set_types(BlockTypes types);

    /// Leaves that touch must now be at most a level apart, and only roots may lack a neighbour.
    [[nodiscard]] std::vector<ChunkJob> plan();
    /// Any threads may run different jobs at once, after `plan` and before `finish`.
    void run(ChunkJob& job) const { job.run(leaves_, types_, options_); }
    [[nodiscard]] Meshes finish(std::span<ChunkJob> jobs);

    /// The liquid that some meshes show in a voxel, with its drawn height as the amount. There is none unless
    /// the voxel is partly full or shared.
    [[nodiscard]] static Liquid level_at(const Meshes& meshes, VoxelPos p, const MaterialTable& materials);

private:
    /// By the depth of their tops, since the sky comes from above.
    using SkyQueue = std::map<std::pair<int, ChunkKey>, bool>;

    /// What a change of some voxels can alter around them.
    enum class Effect : std::uint8_t { light, shape, both };

    void note(ChunkKey key, const Box& cells);
    void note_section(ChunkKey key, const Chunk& before, const Chunk& after, int section);
    void mark(ChunkKey key, const Box& voxels, Effect effect);
    void follow_sky(SkyQueue queue);

    MeshOptions options_;
    BlockTypes types_;
    Leaves leaves_;
    std::map<ChunkKey, std::vector<Box>> changes_;         // In voxels.
    std::vector<std::pair<ChunkKey, Box>> level_changes_;  // Likewise, of nothing but the levels of liquids.
    std::set<ChunkKey> marked_;
};

}  // namespace karst
