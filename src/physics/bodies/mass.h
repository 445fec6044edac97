// Sums over boxes, from which a body's mass properties and floats follow.
#pragma once

#include <array>
#include <vector>

#include "physics/bodies/body_shape.h"

namespace karst::physics {

[[nodiscard]] inline double volume_of(Vec size) {
    return size.x * size.y * size.z;
}

[[nodiscard]] inline glm::dmat3 diagonal(Vec v) {
    return {v.x, 0, 0, 0, v.y, 0, 0, 0, v.z};
}

/// From the mass-weighted sum of each point times its transpose.
[[nodiscard]] inline glm::dmat3 inertia_from(const glm::dmat3& spread) {
    return glm::dmat3(spread[0][0] + spread[1][1] + spread[2][2]) - spread;
}

/// The moments of a mass about some origin.
class MassAccumulator {
public:
    void add(const Bounds& box, double density, double friction);
    /// Adds sums whose origin lies at `offset`.
    void add(const MassAccumulator& other, Vec offset);

    [[nodiscard]] double volume() const { return volume_; }
    /// A shape that has only its centre, mass, inertia and friction.
    [[nodiscard]] BodyShape geometry() const;

private:
    double mass_ = 0, volume_ = 0, friction_ = 0;
    Vec moment_{0};
    glm::dmat3 spread_{0};
};

/// Shares a volume out among the 3x3x3 cells of its bounds. Each cell becomes a `Float`.
class FloatGrid {
public:
    /// The volume in one cell, and its first moment.
    struct Share {
        int cell = 0;
        double volume = 0;
        Vec moment{0};
    };

    explicit FloatGrid(const Bounds& bounds)
        : corner_(bounds.min), cell_((bounds.max - bounds.min) / double{side}) {}

    void add(const Bounds& box);
    /// From another grid with the same bounds.
    void add(const Share& share);

    /// Those of the cells that are not empty.
    [[nodiscard]] std::vector<Share> shares() const;
    /// Gives a shape its floats. `center` is its centre of mass, measured as the bounds are.
    void fill_in(BodyShape& geometry, Vec center) const;

private:
    static constexpr int side = 3;

    Vec corner_, cell_;
    std::array<Share, std::size_t{side} * side * side> cells_{};
};

}  // namespace karst::physics
