// Prepares all that paths read and never change: materials, the light tree, the sun and the sky.
#include "render/path/path_scene.h"

#include <glm/trigonometric.hpp>
#include <limits>

namespace karst {

using shading::pi;

SunDisc::SunDisc(const Sun& sun)
    : axis_(glm::normalize(sun.direction)),
      tangent_(glm::normalize(
          glm::cross(axis_, std::abs(axis_.y) < 0.9f ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0)))),
      bitangent_(glm::cross(axis_, tangent_)),
      radiance_(sun.irradiance / (pi * std::pow(std::sin(glm::radians(sun.radius_deg)), 2.0f))),
      depth_(2 * std::pow(std::sin(glm::radians(sun.radius_deg) / 2), 2.0f)),
      density_(1 / (2 * pi * depth_)) {}

PathScene::PathScene(const Snapshot& snapshot, const MaterialTable& materials, const Lighting& lighting,
                     const Camera& view, const PathOptions& path_options)
    : voxels(snapshot.with_shapes(materials, path_options.textures)),
      voxels_for_light(voxels.for_light()),
      fog(lighting.fog),
      options(path_options),
      camera(view, options.size),
      optics(materials, options.textures, snapshot),
      emitters(voxels, optics, view.eye),
      sun(lighting.sun),
      firefly_limit(options.denoise ? 2 + std::sqrt(static_cast<float>(options.samples))
                                    : std::numeric_limits<float>::infinity()) {
    if (const auto* sky = std::get_if<EnvironmentSky>(&lighting.sky)) environment.emplace(*sky);
    if (const auto* sky = std::get_if<UniformSky>(&lighting.sky)) uniform_sky = sky->radiance;
    if (const auto* sky = std::get_if<DaylightSky>(&lighting.sky)) {
        daylight = shading::make_daylight(glm::normalize(lighting.sun.direction), sky->strength);
    }
    if (options.ground && view.eye.y >= voxels.bounds().min.y) ground_height = voxels.bounds().min.y;
}

LightSample PathScene::sky_towards(glm::vec3 direction) const {
    if (environment) return environment->towards(direction);
    return {direction, daylight ? shading::daylight_radiance(*daylight, direction) : uniform_sky, 0};
}

}  // namespace karst
