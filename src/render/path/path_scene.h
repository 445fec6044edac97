// The scene as the path tracer reads it. All threads share one, and none changes it.
#pragma once

#include <optional>

#include "karst/render/path_tracer.h"
#include "render/camera_rays.h"
#include "render/lights/emitter_tree.h"
#include "render/lights/sky_lights.h"
#include "render/path/meadow.h"
#include "render/sky/sky_model.h"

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
    /// The sky as the eye sees it, with its stars and clouds, and `disc`, the sun's light along the ray. `u`
    /// is a random number, which only clouds need.
    [[nodiscard]] glm::vec3 sky_in_sight(const Ray& ray, glm::vec3 disc, float u) const;
    /// The share of the sun's light that the clouds let through to a point.
    [[nodiscard]] float cloud_shade(glm::dvec3 point) const;
    [[nodiscard]] bool has_clouds() const { return clouds.cover > 0; }

    Snapshot voxels, voxels_for_light;
    Fog fog;
    Clouds clouds;
    PathOptions options;
    PictureWindow window;  ///< The whole picture, if the options name no part.
    CameraRays camera;
    OpticsTable optics;
    EmitterTree emitters;
    SunDisc sun;
    std::optional<Environment> environment;
    SkyModel outdoors;
    Meadow meadow;
    std::optional<double> ground_height;
};

}  // namespace karst
