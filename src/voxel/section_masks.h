// Work on a section by whole bricks and by its palette, without unpacking it.
#pragma once

#include <functional>

#include <algorithm>
#include "karst/voxel/section.h"

namespace karst {

/// A bit for each voxel of a section, in the order of `Section::Values`: a word for each brick.
using VoxelMask = std::array<std::uint64_t, 64>;

/// Calls `visit(value)` once for each value that the section has, and perhaps for some that it once had.
template <class Visit>
void for_each_value(const Section& section, Visit visit) {
    const std::uint16_t only = section.uniform() ? section.get(0) : 0;
    for (const std::uint16_t value : section.uniform() ? std::span(&only, 1) : packed_of(section).palette)
        visit(value);
}

/// Whether `holds(value)` for any of those.
template <class Holds>
[[nodiscard]] bool any_value(const Section& section, Holds holds) {
    return section.uniform() ? holds(section.get(0)) : std::ranges::any_of(packed_of(section).palette, holds);
}

/// Where the section has `value`.
[[nodiscard]] VoxelMask mask_of(const Section& section, std::uint16_t value);

/// Calls `visit(value, count)` for the values under the mask. One value may come more than once.
void count_under(const Section& section, const VoxelMask& mask,
                 const std::function<void(std::uint16_t, int)>& visit);

}  // namespace karst
