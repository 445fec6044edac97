#pragma once

#include "karst/world/change.h"

namespace karst {

/// What decoding a stranger's change may cost, and what it has.
struct DecodeBudget {
    std::size_t most_bytes = 0;   ///< For its unpacked bytes, and again for what they stand for.
    std::size_t most_chunks = 0;  ///< Of the terrain, in which it changes voxels or their data.
    std::size_t bytes = 0, chunks = 0;
};

/// As `Change::decode`. Given a budget, it refuses a change that passes it as `too_large`, before that costs
/// time.
[[nodiscard]] Result<Change> decode_change(std::span<const std::uint8_t> bytes, DecodeBudget* budget);

}  // namespace karst
