#pragma once

#include "karst/world/change.h"

namespace karst {

struct DecodeLimits {
    std::size_t memory_bytes = 0;  ///< For its unpacked bytes, and again for what they stand for.
    std::size_t chunks = 0;        ///< Of the terrain.
};

/// As `Change::decode`, but it refuses a change that passes the limits as `too_large`, before that costs
/// time.
[[nodiscard]] Result<Change> decode_change(std::span<const std::uint8_t> bytes,
                                           const std::optional<DecodeLimits>& limits);

}  // namespace karst
