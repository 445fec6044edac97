// What a world knows of a joint, with or without the physics module. docs/joints.md is the guide.
// Plain values, for any thread.
#pragma once

#include <array>
#include <optional>

#include "karst/voxel/models.h"

namespace karst {

/// A default one is null. A world never gives the same number out twice.
struct JointId {
    std::uint32_t number = 0;
    friend auto operator<=>(JointId, JointId) = default;
};

/// All kinds but the first have a position, on which limits, a motor and a spring act.
enum class JointKind : std::uint8_t {
    fixed,   ///< Nothing moves.
    hinge,   ///< The body turns about the axis. Its position is in degrees anticlockwise, from 0 as it was
             ///< made.
    slider,  ///< The body moves along the axis. Its position is in voxels, from 0 as it was made.
    ball,    ///< The body turns freely about the anchor. Its position is its twist, as for a hinge.
    spring,  ///< Each end has an anchor of its own. Its position is the distance between them, in voxels.
};

/// The positions that a joint keeps between. Angles are from -360 to 360, and at most 360 apart.
struct JointLimits {
    double min = 0, max = 0;

    friend bool operator==(const JointLimits&, const JointLimits&) = default;
};

struct Motor {
    double speed = 0;  ///< Degrees or voxels a second. At 0 it is a brake.
    /// The most that it exerts, in newtons or, for an angle, in newton metres. Left out, it is about ten
    /// times what would hold the heavier body against the Earth's gravity.
    std::optional<double> force{};
    /// A position to go to and to hold. The sign of `speed` then does not matter.
    std::optional<double> target{};

    friend bool operator==(const Motor&, const Motor&) = default;
};

struct Spring {
    /// Oscillations a second that it gives to its two bodies, whatever they weigh. At 0 there is no spring.
    double frequency = 2;
    double damping = 0.2;  ///< The damping ratio: 0 swings for ever, and 1 just fails to overshoot.
    /// In place of the frequency: newtons a metre or, for an angle, newton metres a radian.
    std::optional<double> stiffness{};
    /// The position at which it exerts nothing. Left out, it is that at which the joint was made.
    std::optional<double> rest{};

    friend bool operator==(const Spring&, const Spring&) = default;
};

struct JointOptions {
    std::optional<JointLimits> limits{};
    std::optional<Motor> motor{};
    std::optional<Spring> spring{};     ///< Left out, only a `JointKind::spring` has one, with the defaults.
    std::optional<double> swing_deg{};  ///< How far a ball joint lets the axis tilt, up to 180.
    /// It breaks under more than this many newtons, or newton metres about its anchor.
    std::optional<double> breaking_force{}, breaking_torque{};
    bool collide = false;  ///< Whether its two bodies collide with each other.

    friend bool operator==(const JointOptions&, const JointOptions&) = default;
};

/// Where to make a joint, in the world's coordinates and as the bodies stand now.
struct JointPlacement {
    InstanceId body{};
    InstanceId other{};  ///< Null for the terrain.
    glm::dvec3 anchor{0};
    glm::dvec3 axis{0, 1, 0};  ///< Of any length but 0.
    /// The anchor on `other`, if it is elsewhere. A spring spans the gap, and any other joint closes it.
    std::optional<glm::dvec3> other_anchor{};
};

/// One side of a joint, in the coordinates of its body's model, or of the world for the terrain.
struct JointEnd {
    InstanceId body{};  ///< Null for the terrain.
    glm::dvec3 anchor{0};
    glm::dvec3 axis{0, 1, 0};
    glm::dvec3 normal{1, 0, 0};  ///< Across the axis. Angles count from it.
    /// The voxel that holds it. The end goes with that voxel to a piece that breaks off, and the joint breaks
    /// if the voxel is dug away. With none, no digging matters.
    std::optional<VoxelPos> voxel{};

    friend bool operator==(const JointEnd&, const JointEnd&) = default;
};

/// Holds a body to another, or to the terrain. It goes when either body does.
struct Joint {
    JointKind kind = JointKind::fixed;
    std::array<JointEnd, 2> ends{};  ///< Only the second may be on the terrain.
    double length = 0;               ///< Between the anchors when it was made, in voxels.
    JointOptions options{};

    /// Whether its position is an angle.
    [[nodiscard]] bool angular() const { return kind == JointKind::hinge || kind == JointKind::ball; }
    /// Fails on a value that is out of range or not a number, and on an option that its kind cannot have.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Joint&, const Joint&) = default;
};

}  // namespace karst
