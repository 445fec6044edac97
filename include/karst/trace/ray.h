// A ray's answer. A plain value, for any thread.
#pragma once

#include "karst/core/coords.h"
#include "karst/voxel/ray.h"

namespace karst {

struct Hit {
    /// In voxels; infinite for a miss. Its error is about 1e-7 of itself, wherever in the world the ray is.
    float distance = std::numeric_limits<float>::infinity();
    VoxelPos voxel;
    /// Of `voxel`: air where a ray leaves its medium. The smooth surface cuts through voxels, so on that it
    /// is the material beyond the surface, and the voxel itself may be air. In a voxel that a liquid fills in
    /// part or shares, it is likewise what the ray enters: the liquid, the air over it, or the block.
    MaterialId material = air;
    /// The side of `voxel` by which the ray entered it, or the side of its box that was hit. A cross, a
    /// `ShapeFace` and the smooth surface have other normals, which `Snapshot::normal` gives.
    Face face = Face::none;
    /// Tells the planes of a cross apart, and the first 249 boxes of a shape. Later boxes share one number.
    /// The level of a liquid inside a voxel has a number of its own. On the smooth surface it names a
    /// triangle, and together with `face` it names a `ShapeFace`. It is 0 on a plain cube.
    std::uint8_t part = 0;
    /// 0 for the terrain. Otherwise it names a volume of `Snapshot::model`, to which the four above refer.
    /// The number holds only within one snapshot; `PlacedVolume::instance` lasts.
    std::uint32_t model = 0;

    explicit operator bool() const { return distance != std::numeric_limits<float>::infinity(); }
};

}  // namespace karst
