// Qubicle's binary exchange format. Parsed here because Debian packages no library that reads it.
#pragma once

#include "karst/formats/voxel_file.h"

namespace karst {

/// The format has no magic, so this goes by the header's four flags.
[[nodiscard]] bool is_qb(std::span<const std::uint8_t> bytes);

/// Throws.
[[nodiscard]] VoxelFile decode_qb(std::span<const std::uint8_t> bytes);

}  // namespace karst
