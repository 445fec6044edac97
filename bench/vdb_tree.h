// The baseline for storage. OpenVDB's headers are slow to compile, so only vdb_tree.cpp sees them.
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
    void carve(VoxelPos centre, int radius);

private:
    struct Tree;
    std::shared_ptr<Tree> tree_;
};

}  // namespace karst::bench
