#pragma once

#include <glm/vec3.hpp>

namespace karst {

/// A direction towards a light.
struct LightSample {
    glm::vec3 direction{0};  ///< Of unit length.
    glm::vec3 radiance{0};
    float density = 0;  ///< Per steradian; zero if there is no sample.
};

}  // namespace karst
