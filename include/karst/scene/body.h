// What a world knows of a rigid body, with or without the physics module. Lengths are in voxels, times in
// seconds and masses in kilograms. Plain values, for any thread.
#pragma once

#include <optional>

#include "karst/voxel/models.h"

namespace karst {

/// A box, a sphere or a capsule, centred on the origin. It is at most 1,024 voxels across.
struct Solid {
    enum class Kind : std::uint8_t { box, sphere, capsule };
    Kind kind = Kind::box;
    glm::dvec3 size{1};  ///< Full sizes, each at least 0.01.

    static constexpr Solid box(double x, double y, double z) { return {Kind::box, {x, y, z}}; }
    static constexpr Solid sphere(double radius) { return {Kind::sphere, glm::dvec3(2 * radius)}; }
    /// It stands along Y, and `height` includes the round ends.
    static constexpr Solid capsule(double radius, double height) {
        return {Kind::capsule, {2 * radius, height, 2 * radius}};
    }

    friend bool operator==(const Solid&, const Solid&) = default;
};

/// A set of collision layers, with a bit for each of 32. The host gives them their meaning.
using Layers = std::uint32_t;
inline constexpr Layers all_layers = 0xFFFFFFFF;

struct BodyOptions {
    /// In place of the solid voxels of the instance's model. The instance's scale does not apply to it.
    std::optional<Solid> shape{};
    /// Left out, these come from the voxels' materials. A shape has those of a default `Material`.
    std::optional<double> mass{}, friction{};
    double bounce = 0;  ///< 0 to 1: the share of its speed that it keeps when it hits something.
    std::optional<glm::dvec3> gravity{};  ///< Metres a second squared, in place of the world's.
    bool fixed = false;                   ///< Nothing pushes it, so it keeps the motion that it is given.
    /// The layers that it is on, and those that it meets. Two things collide if each is on a layer in the
    /// other's mask. The terrain stops every body.
    Layers layers = 1, mask = all_layers;
    /// It stops nothing, and reports the bodies and characters that enter and leave it. It moves as a `fixed`
    /// body does.
    bool trigger = false;

    friend bool operator==(const BodyOptions&, const BodyOptions&) = default;
};

struct Motion {
    glm::dvec3 velocity{0};  ///< Of the centre of mass. It is limited to 32 voxels a step.
    glm::dvec3 spin{0};      ///< Radians a second, anticlockwise about the world's axes.

    friend bool operator==(const Motion&, const Motion&) = default;
};

/// Makes an instance a rigid body. A body has the id of its instance, and goes when the instance does.
struct Body {
    BodyOptions options{};
    Motion motion{};

    /// The most that any part of a velocity or a spin may be.
    static constexpr double max_speed = 1e6;
    /// The same for gravity.
    static constexpr double max_gravity = 1e4;
    /// Fails on a value that is out of range or not a number.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Body&, const Body&) = default;
};

}  // namespace karst
