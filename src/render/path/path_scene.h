// The scene as the path tracer reads it. All threads share one, and none changes it.
#pragma once

#include <optional>

#include "karst/render/path_tracer.h"
#include "render/camera_rays.h"
#include "render/lights/lights.h"
#include "render/shading/atmosphere.h"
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

/// All that stays the same during a picture, ready for paths. Its arguments have been checked.
struct PathScene {
    PathScene(const Snapshot& snapshot, const MaterialTable& materials, const Lighting& lighting,
              const Camera& view, const PathOptions& path_options);
    PathScene(const PathScene&) = delete;
    PathScene& operator=(const PathScene&) = delete;

    /// The sky without the sun. The density is zero if the sky is not sampled as a light.
    [[nodiscard]] LightSample sky_towards(glm::vec3 direction) const;

    Snapshot voxels, voxels_for_light;
    Fog fog;
    const PathOptions& options;
    CameraRays camera;
    OpticsTable optics;
    EmitterTree emitters;
    SunDisc sun;
    std::optional<Environment> environment;
    std::optional<shading::Daylight> daylight;
    glm::vec3 uniform_sky{0};
    std::optional<double> ground_height;
    /// The most that a path may carry after its first bounce.
    float firefly_limit;
};

}  // namespace karst
