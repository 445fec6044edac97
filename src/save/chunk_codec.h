#pragma once

#include "karst/voxel/chunk_source.h"
#include "karst/voxel/volume.h"
#include "save/archive.h"

namespace karst::save {

/// The new id for each old one. Ids past its end stay as they are.
using IdMap = std::span<const MaterialId>;

/// Runs up each column, as differences from a neighbouring column's, ready to be compressed.
[[nodiscard]] Bytes encode_chunk(const Chunk& chunk, IdMap ids = {});
[[nodiscard]] Chunk decode_chunk(std::span<const std::uint8_t> bytes, IdMap ids = {});

using EncodedVolume = std::vector<std::pair<ChunkPos, Bytes>>;
[[nodiscard]] EncodedVolume encode_volume(const Volume& volume, IdMap ids = {});
[[nodiscard]] Volume decode_volume(const EncodedVolume& chunks, IdMap ids = {});

[[nodiscard]] bool in_world(ChunkKey key);

}  // namespace karst::save
