// The values that `Physics` takes and gives. Lengths are in voxels, times in seconds and masses in kilograms.
// Plain values, for any thread.
#pragma once

#include <optional>
#include <vector>

#include "karst/physics/character.h"
#include "karst/scene/body.h"
#include "karst/scene/joint.h"

namespace karst {

/// A body as of the last step. Its instance lags up to a step behind, so that it moves evenly.
struct BodyState {
    Pose pose;
    Motion motion;
    glm::dvec3 center_of_mass;
    double mass;
    bool asleep;
    bool held;  ///< The ground around it has not loaded, so it waits.
};

/// A joint as of the last step.
struct JointState {
    glm::dvec3 anchor{0};  ///< Where its body's end is.
    double position =
        0;              ///< As its `JointKind` says. An angle counts whole turns since the world was opened.
    double speed = 0;   ///< Degrees or voxels a second.
    double force = 0;   ///< The newtons that it bears...
    double torque = 0;  ///< ...and the newton metres about its anchor.
};

/// Where a shape or a ray meets the terrain, a body or a character.
struct Touch {
    InstanceId body{};          ///< Null for a character, and for the terrain...
    MaterialId material = air;  ///< ...whose material this is.
    glm::dvec3 point{0};
    glm::dvec3 normal{0};  ///< Out of what was touched.
    double distance = 0;   ///< How far a sweep or a ray went, or how deep an overlap is.
    CharacterId character{};
};

struct ContactEvent {
    enum class Kind : std::uint8_t { began, ended, splashed };
    Kind kind = Kind::began;
    InstanceId body{};
    Touch touch{};     ///< What it met. For `ended`, only `Touch::body` is set.
    double speed = 0;  ///< At which the two closed.
};

/// A body has struck a character, or has begun to pin it.
struct CharacterHit {
    CharacterId character{};
    InstanceId body{};
    glm::dvec3 point{0};
    glm::dvec3 normal{0};  ///< The way in which it pushed the character.
    double speed = 0;      ///< At which the two closed.
    double impulse =
        0;  ///< Kilograms times voxels a second: what the blow gives to a character who gives way.
    bool pinned = false;  ///< The character had no room to give way, so the body was stopped.
};

struct TriggerEvent {
    enum class Kind : std::uint8_t { entered, left };
    Kind kind = Kind::entered;
    InstanceId trigger{};
    InstanceId body{};  ///< One of these two is set.
    CharacterId character{};
};

/// A joint is gone, other than through `Physics::remove_joint`.
struct JointBreak {
    enum class Cause : std::uint8_t {
        overloaded,  ///< It bore more than its breaking force or torque.
        dug_away,    ///< The voxel that held it is gone.
        removed,     ///< By an edit, an undo or another world, or with one of its bodies.
    };
    Cause cause = Cause::overloaded;
    JointId joint{};
    InstanceId body{}, other{};
    glm::dvec3 point{0};  ///< Its anchor.
};

/// What has happened beside contacts. Each list is in order.
struct PhysicsEvents {
    std::vector<CharacterHit> hits;
    std::vector<TriggerEvent> triggers;
    std::vector<JointBreak> broken_joints;
};

}  // namespace karst
