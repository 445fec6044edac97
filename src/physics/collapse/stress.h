// The stress in a cross-section that carries a known load, by beam theory.
#pragma once

#include <span>

#include "physics/collision/geometry.h"

namespace karst::physics::collapse {

/// A voxel of a cross-section.
struct Fibre {
    Vec center;       ///< Of the face that bears, in voxels.
    double strength;  ///< In pascals.
};

/// A force on what the cross-section holds.
struct Load {
    Vec force;  ///< In newtons, divided by the area of a voxel's face in square metres.
    Vec point;  ///< Where it acts.
};

/// Each is a share of what the cross-section can bear.
struct Stress {
    double axial = 0, bending = 0, shear = 0;
    Vec centroid{0};
    Vec bent_along{0};  ///< The direction in which the bending stress grows. Zero if there is none.

    /// All together, for a beam that meets the cross-section at a slant: its centroid moves by `drift` from
    /// one layer to the next. Above 1, the beam breaks.
    [[nodiscard]] double usage(Vec drift = Vec(0)) const;
};

/// The fibres lie in one plane, whose normal is along `axis`. There must be some.
[[nodiscard]] Stress stress_in(std::span<const Fibre> fibres, int axis, const Load& load);

}  // namespace karst::physics::collapse
