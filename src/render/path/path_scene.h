// The scene as the path tracer reads it. All threads share one, and none changes it.
#pragma once

#include <optional>

#include "karst/render/path_tracer.h"
#include "render/camera_rays.h"
#include "render/lights/emitter_tree.h"
#include "render/lights/sky_lights.h"
#include "render/shading/atmosphere.h"

namespace karst {

/// All that stays the same during a picture, ready for paths. Its arguments have been checked.
struct PathScene {
    PathScene(const Snapshot& snapshot, const MaterialTable& materials, const Lighting& lighting,
              const Camera& view, PathOptions path_options);
    PathScene(const PathScene&) = delete;
    PathScene& operator=(const PathScene&) = delete;

    /// Changes the view, which must not be done while paths are traced.
    void look_through(const Camera& view);

    /// The sky without the sun. The density is zero if the sky is not sampled as a light.
    [[nodiscard]] LightSample sky_towards(glm::vec3 direction) const;

    Snapshot voxels, voxels_for_light;
    Fog fog;
    PathOptions options;
    CameraRays camera;
    OpticsTable optics;
    EmitterTree emitters;
    SunDisc sun;
    std::optional<Environment> environment;
    std::optional<shading::Daylight> daylight;
    glm::vec3 uniform_sky{0};
    std::optional<double> ground_height;
};

}  // namespace karst
