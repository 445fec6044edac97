// The cells in which two chunks differ, as bytes.
#pragma once

#include "save/codecs/chunk_codec.h"

namespace karst::net {

[[nodiscard]] save::Bytes patch_between(const Chunk& before, const Chunk& after);
/// `ids` maps the patch's materials to the chunk's. Throws `damaged` on bad bytes.
[[nodiscard]] Chunk patched(const Chunk& chunk, std::span<const std::uint8_t> patch, save::IdMap ids);

}  // namespace karst::net
