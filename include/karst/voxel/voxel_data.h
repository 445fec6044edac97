#pragma once

#include <map>
#include <string>

#include "karst/core/coords.h"

namespace karst {

/// The host's own bytes for some voxels, such as what a chest holds. No entry is empty.
using VoxelData = std::map<VoxelPos, std::string>;

}  // namespace karst
