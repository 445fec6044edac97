// The unit in which a Minecraft world is read: all of Karst's chunks that lie above each other.
#pragma once

#include <bitset>
#include <map>

#include "formats/minecraft/anvil/regions.h"
#include "karst/voxel/chunk.h"

namespace karst::minecraft {

/// From the game's chunks to columns of the finest level, and from those to regions.
inline constexpr int column_shift = chunk_shift - game_chunk_shift,
                     columns_shift = region_shift - column_shift;

struct Column {
    std::map<int, Chunk> chunks{};  ///< By their y. Empty ones are left out.
    /// False if it has holes where chunks could not be read, or if its regions have changed since the world
    /// was opened. Another run may then find something else.
    bool is_whole = true;
    /// At the finest level: which of the game's chunks are finished and could be read, with x fastest.
    std::bitset<1 << 2 * column_shift> explored{};
    bool lacks_old_chunks =
        false;  ///< Whether some were left out as unfinished because they await their upgrade to 1.18.
};

/// The blocks that a dimension has room for. `max` is excluded, and both are multiples of 16.
struct Heights {
    int min = -64, max = 320;
};

}  // namespace karst::minecraft
