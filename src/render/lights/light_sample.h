// What sampling any light gives.
#pragma once

#include <glm/vec3.hpp>

#include "render/columns.h"

namespace karst {

/// A direction towards a light.
struct LightSample {
    glm::vec3 direction{0};  ///< Of unit length.
    glm::vec3 radiance{0};
    float density = 0;  ///< Per steradian; zero if there is no sample.
};

/// One for each path of a batch.
struct LightSamples {
    Vec3Column direction, radiance;
    BatchColumn<float> density{};

    void set(int lane, const LightSample& light) {
        direction.set(lane, light.direction);
        radiance.set(lane, light.radiance);
        density[lane] = light.density;
    }
};

}  // namespace karst
