// Which voxels of a section are not air, worked out on its packed words.
#pragma once

#include <array>
#include <cstdint>

#include "karst/core/box.h"
#include "karst/voxel/chunk.h"
#include "voxel/packed_fields.h"

namespace karst {

/// For each stored brick, in the order of `PackedSection::bricks`, a bit for each voxel that is not air.
[[nodiscard]] std::array<std::uint64_t, 64> stored_brick_masks(const PackedSection& section);

/// The tight box of the voxels that are not air, for a section whose lowest voxel is `corner`.
[[nodiscard]] Box solid_bounds(const Section& section, VoxelPos corner);

}  // namespace karst
