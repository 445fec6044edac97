// Any thread may call this, on values of its own.
#pragma once

#include <span>

#include "karst/scene/scene.h"

namespace karst {

/// A level, matt floor for a model to stand on.
struct Floor {
    glm::vec3 color{0.3f};  ///< Linear reflectance, 0 to 1.
    int height = 0;         ///< The y of its top. No voxel should be lower.
};

/// Makes a floor of voxels, which every renderer can draw and light. Near the box `under` it is
/// added to each `terrain`, such as the frames of an animation. One flat model in `scene` carries it on for
/// at least 8,000 voxels. The CPU path tracer is faster with `PathOptions::floor`. Fails on a colour or
/// height out of range, or a full table of materials.
[[nodiscard]] Result<> add_floor(Scene& scene, std::span<Volume> terrain, const Box& under,
                                 const Floor& floor);

}  // namespace karst
