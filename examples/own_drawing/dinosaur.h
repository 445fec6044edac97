// A skinned mesh and its walk, which a game would load from a file.
#pragma once

#include <glm/mat4x4.hpp>
#include <vector>

#include "skin_pipeline.h"

namespace dinosaur {

struct BonePose {
    glm::dmat4 to_world;  ///< From the mesh at rest.
    glm::dvec3 joint;     ///< In the world, and always in the open air.
};

/// Three vertices for each triangle.
std::vector<SkinVertex> mesh();
/// At a time in seconds.
std::vector<BonePose> pose(float time);

}  // namespace dinosaur
