// Camera rays of one tile cross the same empty space. Crossing it once for all of them saves most steps.
#pragma once

#include <array>

#include "trace/forest.h"

namespace karst {

/// Bounds on rays of one octant, in the mirrored grid of "walk.h".
struct Beam {
    struct Axis {
        bool mirrored;
        int base;  ///< The voxel from which the origins are measured.
        float low_origin, high_origin, low_speed, high_speed;
    };
    std::array<Axis, 3> axes;
    float limit;  ///< No ray goes further.
};

/// A distance up to which, inclusive, every ray of the beam is in empty voxels; 0 if none is known.
[[nodiscard]] float clear_distance(const Forest& forest, const Beam& beam);

}  // namespace karst
