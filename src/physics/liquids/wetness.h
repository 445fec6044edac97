// How deep a place is in a liquid, and how that liquid flows. Both come from the voxels alone.
#pragma once

#include "physics/collision/voxels.h"

namespace karst::physics {

/// Of an upright line.
struct Wetness {
    double share = 0;    ///< How much of it is in a liquid...
    double falling = 0;  ///< ...and in one that falls, and so lifts nothing.
    MaterialId liquid = air;
    double top = 0;  ///< The height of its highest wet point.
};

[[nodiscard]] Wetness wetness(Voxels& voxels, Vec foot, double height);

/// The velocity of the liquid along that line, in voxels a second. `gravity` pulls downwards, in voxels a
/// second squared.
[[nodiscard]] Vec current_along(Voxels& voxels, Vec foot, const Wetness& wet, double gravity,
                                double voxel_size);

/// Stokes' drag on a ball of that many cubic metres, in kilograms a second.
[[nodiscard]] double viscous_drag(const Material& liquid, double volume);

}  // namespace karst::physics
