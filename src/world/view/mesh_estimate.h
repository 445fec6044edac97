// The memory that meshes will take, estimated from the voxels before they are meshed.
//
// Meshes can take ten times the memory of their voxels, and a round makes many at once, so the memory budget
// cannot wait to measure them. The estimate counts every face as if none were merged. It depends only on the
// chunks, and not on the order in which they arrive.
#pragma once

#include <unordered_map>

#include "karst/mesh/meshes.h"
#include "voxel/chunk_keys.h"

namespace karst {

/// For the faces within one chunk.
[[nodiscard]] std::size_t estimate_mesh_bytes(const Channel& ids, int level, const BlockTypes& types,
                                              Mesher mesher);

/// The total for a changing set of chunks, with the faces between them.
class MeshEstimate {
public:
    MeshEstimate() = default;
    MeshEstimate(Mesher mesher, int top_level) : mesher_(mesher), top_level_(top_level) {}

    [[nodiscard]] bool is_for(Mesher mesher, int top_level) const {
        return mesher == mesher_ && top_level == top_level_;
    }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Adds a chunk, or replaces it. There must be a mesher.
    void put(ChunkKey key, const Channel& ids, const BlockTypes& types);
    /// Does nothing if it is not there.
    void remove(ChunkKey key);

private:
    struct Entry {
        Channel ids;
        std::size_t bytes;
    };

    /// What a chunk changes in the faces between chunks. Closing a gap makes that negative.
    [[nodiscard]] std::ptrdiff_t seam_bytes(ChunkKey key, const Channel& ids) const;

    Mesher mesher_ = Mesher::none;
    int top_level_ = 0;
    std::unordered_map<ChunkKey, Entry, HashChunkKey> chunks_;
    std::size_t bytes_ = 0;
};

}  // namespace karst
