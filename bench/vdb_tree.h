// The baselines for storage and smooth meshes. OpenVDB's headers are slow to compile, so only vdb_tree.cpp
// sees them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "volumes.h"

namespace karst::bench {

/// A pruned OpenVDB tree of bytes.
class VdbTree {
public:
    explicit VdbTree(const Terrain& terrain);

    [[nodiscard]] VdbTree deep_copy() const;
    [[nodiscard]] std::size_t memory_bytes() const;
    /// The sum of the ids at `positions`, read straight from the tree or through a caching accessor.
    [[nodiscard]] std::uint64_t sum(std::span<const VoxelPos> positions) const;
    [[nodiscard]] std::uint64_t sum_with_accessor(std::span<const VoxelPos> positions) const;
    /// Empties the voxels whose centres are in a ball, through an accessor.
    void carve(VoxelPos center, int radius);
    /// The same for a torus that lies around the Y axis.
    void carve_torus(VoxelPos center, int ring_radius, int tube_radius);

private:
    struct Tree;
    std::shared_ptr<Tree> tree_;
};

/// A terrain's field as a narrow-band level set, with air outside the cube.
class VdbLevelSet {
public:
    explicit VdbLevelSet(const Terrain& terrain);

    /// Runs `volumeToMesh` on one thread, and keeps its quads.
    void mesh();
    void forget_mesh();
    [[nodiscard]] std::size_t triangle_count() const;
    [[nodiscard]] double enclosed_volume() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace karst::bench
