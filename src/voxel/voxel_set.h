#pragma once

#include <map>
#include <set>
#include <vector>

#include "karst/core/box.h"
#include "karst/voxel/chunk.h"

namespace karst {

/// A sparse set of voxel positions, such as those that have data. It is ordered as voxels are stored, so a
/// query costs no more than the part of the set that lies in the bricks which it asks about.
class VoxelSet {
public:
    /// A voxel's place in its chunk: its section in the upper 6 of 18 bits, and its index there in the rest.
    using Code = std::uint32_t;
    [[nodiscard]] static Code code_of(VoxelPos p);
    [[nodiscard]] static VoxelPos position_of(ChunkPos chunk, Code code);

    void insert(VoxelPos p) { chunks_[chunk_of(p)].insert(code_of(p)); }
    void erase(VoxelPos p);
    [[nodiscard]] bool contains(VoxelPos p) const;

    /// The members in a box of any size.
    [[nodiscard]] std::vector<VoxelPos> in(const Box& box) const;
    /// The members in a chunk that are air in `after`, but were not in `before`.
    [[nodiscard]] std::vector<VoxelPos> emptied(ChunkPos position, const Chunk& before,
                                                const Chunk& after) const;

private:
    std::map<ChunkPos, std::set<Code>> chunks_;  // None is empty.
};

}  // namespace karst
