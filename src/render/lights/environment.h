#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "karst/scene/lighting.h"
#include "render/lights/light_sample.h"

namespace karst {

/// A panorama as a light, sampled in proportion to its brightness.
class Environment {
public:
    explicit Environment(EnvironmentSky sky);

    /// Directions are of unit length. Pixels are interpolated.
    [[nodiscard]] LightSample towards(glm::vec3 direction) const;
    [[nodiscard]] LightSample sample(glm::vec2 u) const;

private:
    [[nodiscard]] glm::vec3 pixel(int x, int y) const;
    /// `point` is in pixels.
    [[nodiscard]] glm::vec3 radiance_at(glm::vec2 point) const;
    [[nodiscard]] float density_at(int x, int y, float sine) const;

    EnvironmentSky sky_;
    int width_, height_;
    float turn_;  // The rotation, in whole turns.
    // Running totals, each list from 0 to 1: of the rows, and within each row.
    std::vector<float> rows_, columns_;
};

}  // namespace karst
