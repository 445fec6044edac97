#pragma once

#include <algorithm>
#include <cmath>

#include "karst/voxel/volume.h"

namespace karst::field {

struct Stamp {
    explicit Stamp(Volume voxels) : volume(std::move(voxels)), bounds(volume.bounds()) {}

    Volume volume;
    Box bounds;
};

/// The voxel that holds a coordinate; just outside the world if the coordinate is.
inline int voxel_coordinate(double coordinate) {
    return static_cast<int>(std::clamp(std::floor(coordinate), -1.0 - world_limit, 1.0 * world_limit));
}

inline double stamp_at(const Stamp& stamp, double x, double y, double z) {
    return stamp.volume.get({voxel_coordinate(x), voxel_coordinate(y), voxel_coordinate(z)});
}

}  // namespace karst::field
