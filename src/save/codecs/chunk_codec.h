// Turns chunks and volumes into the bytes of a record, and back. Decoding throws `damaged` on bad bytes.
#pragma once

#include "karst/voxel/chunk_source.h"
#include "karst/voxel/volume.h"
#include "save/codecs/archive.h"

namespace karst::save {

/// The new id for each old one. Ids past its end stay as they are.
using IdMap = std::span<const MaterialId>;

/// Codes a chunk as predicted run lengths, with its ids mapped through `ids`. The result is not compressed
/// yet.
[[nodiscard]] Bytes encode_chunk(const Chunk& chunk, IdMap ids = {});
[[nodiscard]] Chunk decode_chunk(std::span<const std::uint8_t> bytes, IdMap ids = {});

/// Limits the memory that decoding may take. A few bytes can stand for a whole chunk, so without a limit a
/// small file could exhaust the machine.
class MemoryAllowance {
public:
    /// Half of the memory that this process may use.
    MemoryAllowance();
    explicit MemoryAllowance(std::size_t bytes) : limit_(bytes) {}

    /// Counts `bytes` against the limit, and throws `out_of_memory` once it is passed. That does not count as
    /// damage, since a larger machine may have the room.
    void take(std::size_t bytes);

private:
    std::size_t limit_, taken_ = 0;
};

using EncodedVolume = std::vector<std::pair<ChunkPos, Bytes>>;
[[nodiscard]] EncodedVolume encode_volume(const Volume& volume, IdMap ids = {});
[[nodiscard]] Volume decode_volume(const EncodedVolume& chunks, MemoryAllowance& allowance, IdMap ids = {});

/// Whether the chunk's level exists and its position is within the world's limits.
[[nodiscard]] bool in_world(ChunkKey key);

}  // namespace karst::save
