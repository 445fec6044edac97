#include "world/stream/stage_chunk.h"

#include "save/codecs/chunk_codec.h"

namespace karst {

const Chunk& StageChunk::Neighbors::read(glm::ivec3 offset, const Box& cells) {
    assert(Box::cube({-1, -1, -1}, 3).contains(VoxelPos::from(offset)));
    work.neighbor_cells = enclosing(work.neighbor_cells, cells);
    std::optional<Chunk>& chunk = chunks.at((offset.x + 1) + 3 * (offset.y + 1) + 9 * (offset.z + 1));
    if (chunk) return *chunk;
    const ChunkKey key{work.key.position + offset, work.key.level};
    return chunk.emplace(save::in_world(key) ? load(key).value_or(Chunk()) : Chunk());
}

const Chunk& StageChunk::neighbor(glm::ivec3 offset) const {
    if (offset == glm::ivec3(0)) return *this;
    return neighbors_->read(offset, Box::cube(VoxelPos::from(offset * chunk_side), chunk_side));
}

MaterialId StageChunk::get(glm::ivec3 cell) const {
    const VoxelPos p = VoxelPos::from(cell);
    const glm::ivec3 offset = chunk_of(p).vec();
    return (offset == glm::ivec3(0) ? ids : neighbors_->read(offset, Box::cube(p, 1)).ids).get(local_of(p));
}

}  // namespace karst
