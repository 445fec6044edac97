// The lights beyond the voxels that the path tracer samples: the sun, and a panorama.
#pragma once

#include <vector>

#include "karst/scene/lighting.h"
#include "render/lights/light_sample.h"
#include "render/shading/sampling.h"

namespace karst {

/// The sun as a cap of the sphere of directions.
class SunDisc {
public:
    explicit SunDisc(const Sun& sun);

    [[nodiscard]] bool shines() const { return radiance_ != glm::vec3(0); }
    /// Uniform over the disc.
    [[nodiscard]] glm::vec3 direction(glm::vec2 u) const {
        const glm::vec3 local = shading::cap_direction(u, depth_);
        return local.x * tangent_ + local.y * bitangent_ + local.z * axis_;
    }
    /// The light from a direction that is within the disc.
    [[nodiscard]] LightSample sample(glm::vec3 within) const { return {within, radiance_, density_}; }
    /// Zero radiance beside the disc.
    [[nodiscard]] LightSample towards(glm::vec3 direction) const {
        // The chord, since a cosine this near to 1 has few digits left.
        const glm::vec3 chord = direction - axis_;
        return glm::dot(chord, chord) > 2 * depth_ ? LightSample{} : sample(direction);
    }

private:
    glm::vec3 axis_, tangent_, bitangent_, radiance_;
    float depth_;  // 1 - cos(radius).
    float density_;
};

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
