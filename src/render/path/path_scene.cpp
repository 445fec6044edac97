// Prepares all that paths read and never change: materials, the light tree, the sun and the sky.
#include "render/path/path_scene.h"

namespace karst {

PathScene::PathScene(const Snapshot& snapshot, const MaterialTable& materials, const Lighting& lighting,
                     const Camera& view, PathOptions path_options)
    : voxels(snapshot.with_shapes(materials, path_options.textures)),
      voxels_for_light(voxels.for_light()),
      fog(lighting.fog),
      options(std::move(path_options)),
      camera(view, options.size),
      optics(materials, options.textures, snapshot),
      emitters(voxels, optics, view.eye),
      sun(lighting.sun) {
    if (const auto* sky = std::get_if<EnvironmentSky>(&lighting.sky)) environment.emplace(*sky);
    if (const auto* sky = std::get_if<UniformSky>(&lighting.sky)) uniform_sky = sky->radiance;
    if (const auto* sky = std::get_if<DaylightSky>(&lighting.sky)) {
        daylight = shading::make_daylight(glm::normalize(lighting.sun.direction), sky->strength);
    }
    look_through(view);
}

void PathScene::look_through(const Camera& view) {
    camera = CameraRays(view, options.size);
    ground_height.reset();
    const double height = options.floor ? options.floor->height : voxels.bounds().min.y;
    if ((options.floor || options.ground) && view.eye.y >= height) ground_height = height;
}

LightSample PathScene::sky_towards(glm::vec3 direction) const {
    if (environment) return environment->towards(direction);
    return {direction, daylight ? shading::daylight_radiance(*daylight, direction) : uniform_sky, 0};
}

}  // namespace karst
