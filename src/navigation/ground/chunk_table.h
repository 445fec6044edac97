#pragma once

#include <array>
#include <memory>
#include <vector>

#include "karst/voxel/chunk.h"

namespace karst::navigation {

using SharedChunk = std::shared_ptr<const Chunk>;

/// Chunks by position, in a hash trie whose copies share all that they have not changed. So a view costs the
/// same however much is loaded.
class ChunkTable {
public:
    /// Null if it has none.
    [[nodiscard]] SharedChunk find(ChunkPos position) const;
    /// Null removes it.
    void set(ChunkPos position, SharedChunk chunk);

private:
    static constexpr std::size_t fan_out = 32;
    using Bucket = std::vector<std::pair<ChunkPos, SharedChunk>>;
    using Branch = std::array<std::shared_ptr<const Bucket>, fan_out>;

    std::array<std::shared_ptr<const Branch>, fan_out> branches_;
};

}  // namespace karst::navigation
