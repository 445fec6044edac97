// The values that `Physics` takes and gives. Lengths are in voxels, times in seconds and masses in kilograms.
// Plain values, for any thread.
#pragma once

#include <optional>

#include "karst/scene/body.h"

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
