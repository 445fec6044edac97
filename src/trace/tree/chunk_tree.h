#pragma once

#include <cstdint>
#include <vector>

#include "karst/voxel/chunk.h"

namespace karst {

/// The tree of one chunk, root first, with its materials after all its nodes. See "tree_words.h".
/// It depends on no other chunk, and works at any address.
[[nodiscard]] std::vector<std::int32_t> build_chunk_tree(const Channel& ids);

/// The word for a cell that is all of `material`, with no reach if that is air.
[[nodiscard]] std::int32_t uniform_word(std::uint16_t material);

}  // namespace karst
