#pragma once

#include "karst/voxel/material.h"

namespace karst {

/// Whether a material is drawn up to its level, and in the voxels that it shares. Any other fills its own
/// voxels and no more, whatever their channels say, as a liquid does that has frozen or that has a shape.
[[nodiscard]] inline bool has_level(const Material& material) {
    return material.state == MatterState::liquid && material.shape == BlockShape::cube;
}

}  // namespace karst
