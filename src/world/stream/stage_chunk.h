#pragma once

#include "world/stream/chunk_work.h"

namespace karst {

/// What one run of a stage has read of the chunks around its own.
struct StageChunk::Neighbors {
    ChunkWork& work;
    const ChunkLoader& load;
    std::array<std::optional<Chunk>, 27> chunks{};

    /// Notes that these cells, which lie in the chunk at `offset`, are read.
    [[nodiscard]] const Chunk& read(glm::ivec3 offset, const Box& cells);
};

}  // namespace karst
