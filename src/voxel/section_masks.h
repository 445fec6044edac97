// Edits of a section by whole bricks, on its packed words.
#pragma once

#include <functional>

#include "karst/voxel/section.h"

namespace karst {

/// A bit for each voxel of a section, in the order of `Section::Values`: a word for each brick.
using VoxelMask = std::array<std::uint64_t, 64>;

/// Where the section has `value`.
[[nodiscard]] VoxelMask mask_of(const Section& section, std::uint16_t value);

/// Calls `visit(value, count)` for the values under the mask. One value may come more than once.
void count_under(const Section& section, const VoxelMask& mask,
                 const std::function<void(std::uint16_t, int)>& visit);

}  // namespace karst
