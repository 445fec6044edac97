// The values that `Physics` takes and gives. Lengths are in voxels, times in seconds and masses in kilograms.
// Plain values, for any thread.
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
};

struct BodyOptions {
    /// In place of the solid voxels of the instance's model. The instance's scale does not apply to it.
    std::optional<Solid> shape{};
    /// Left out, these come from the voxels' materials. A shape has those of a default `Material`.
    std::optional<double> mass{}, friction{};
    double bounce = 0;  ///< 0 to 1: the share of its speed that it keeps when it hits something.
    std::optional<glm::dvec3> gravity{};  ///< Metres a second squared, in place of the world's.
    bool fixed = false;                   ///< Nothing pushes it, so it keeps the motion that it is given.
};

struct Motion {
    glm::dvec3 velocity{0};  ///< Of the centre of mass. It is limited to 32 voxels a step.
    glm::dvec3 spin{0};      ///< Radians a second, anticlockwise about the world's axes.
};

/// A body as of the last step. Its instance lags up to a step behind, so that it moves evenly.
struct BodyState {
    Pose pose;
    Motion motion;
    glm::dvec3 center_of_mass;
    double mass;
    bool asleep;
    bool held;  ///< The ground around it has not loaded, so it waits.
};

/// Where a shape meets the terrain or a body.
struct Touch {
    InstanceId body{};          ///< Null for the terrain...
    MaterialId material = air;  ///< ...whose material this is.
    glm::dvec3 point{0};
    glm::dvec3 normal{0};  ///< Out of what was touched.
    double distance = 0;   ///< How far a sweep went, or how deep an overlap is.
};

struct ContactEvent {
    enum class Kind : std::uint8_t { began, ended, splashed };
    Kind kind = Kind::began;
    InstanceId body{};
    Touch touch{};     ///< What it met. For `ended`, only `Touch::body` is set.
    double speed = 0;  ///< At which the two closed.
};

}  // namespace karst
