// What a body is like: its collider, and how its mass and volume are spread.
#pragma once

#include "karst/physics/body.h"
#include "physics/collision/collider.h"

namespace karst::physics {

inline constexpr int largest_body = 1024;

/// A share of the volume, which a liquid lifts.
struct Float {
    Vec center{0};
    double volume = 0;
};

/// All is measured from the centre of mass, along the instance's axes, in the world's voxels.
struct BodyShape {
    Collider collider;
    Vec collider_origin{0};  ///< Where the collider measures from.
    Vec center{0};           ///< From the instance's origin.
    double mass = 0;
    glm::dmat3 inertia{0};
    double friction = 0;
    double core = 0;  ///< Half of what may be its thinnest part.
    std::vector<Float> floats;
    Vec float_size{0};

    [[nodiscard]] Bounds bounds() const {
        return {collider.bounds().min + collider_origin, collider.bounds().max + collider_origin};
    }
    [[nodiscard]] double radius() const { return glm::length(glm::max(-bounds().min, bounds().max)); }
    void set_mass(double kilograms) {
        inertia *= kilograms / mass;
        mass = kilograms;
    }
};

[[nodiscard]] Result<Collider> collider_of(const Solid& shape);
[[nodiscard]] Result<BodyShape> body_shape_of(const Solid& shape, double voxel_size);

/// Whether a point, in the shape's space, is in it.
[[nodiscard]] bool holds(const Solid& shape, Vec point);

}  // namespace karst::physics
