// The translation, rotation and scale of an exported node from frame to frame.
#pragma once

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <vector>

#include "karst/voxel/model.h"

namespace karst::meshes {

/// Frames count from the first that is played. A track has a key only where its value changes, so one with
/// fewer than two does not move.
struct Tracks {
    std::vector<Keyframe<glm::dvec3>> translation{};
    std::vector<Keyframe<glm::vec4>> rotation{};
    std::vector<Keyframe<glm::vec3>> scale{};

    /// Frames must be added in order.
    void add(int frame, const Pose& pose);
};

}  // namespace karst::meshes
