// Plain values, for any thread.
#pragma once

#include <cstdint>

namespace karst {

/// What a voxel holds: an index into a `MaterialTable`.
using MaterialId = std::uint16_t;

inline constexpr MaterialId air = 0;

}  // namespace karst
