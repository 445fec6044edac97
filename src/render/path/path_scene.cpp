// Prepares all that paths read and never change: materials, the light tree, the sun, the sky and the
// grass.
#include "render/path/path_scene.h"

#include "render/sky/noise_table.h"

namespace karst {

PathScene::PathScene(const Snapshot& snapshot, const MaterialTable& materials, const Lighting& lighting,
                     const Camera& view, PathOptions path_options)
    : voxels(snapshot.smoothed().with_shapes(materials, path_options.textures)),
      voxels_for_light(voxels.for_light()),
      fog(bounded_fog(lighting.fog)),
      clouds(lighting.clouds),
      options(std::move(path_options)),
      window(options.window.value_or(PictureWindow{options.size})),
      camera(view, window.whole),
      optics(materials, options.textures, voxels),
      emitters(voxels, optics, view.eye),
      sun(lighting.sun),
      outdoors(lighting) {
    if (const auto* sky = std::get_if<EnvironmentSky>(&lighting.sky)) environment.emplace(*sky);
    look_through(view);
}

void PathScene::look_through(const Camera& view) {
    camera = CameraRays(view, window.whole).from_corner(window.corner);
    if (options.foliage) meadow = Meadow(voxels, optics, view, options);
    ground_height.reset();
    const double height = options.floor ? options.floor->height : voxels.bounds().min.y;
    if ((options.floor || options.ground) && view.eye.y >= height) ground_height = height;
}

LightSample PathScene::sky_towards(glm::vec3 direction) const {
    if (environment) return environment->towards(direction);
    // An even sky is the studio's, and so is worth a short cut.
    if (outdoors.air.width == 1 && !has_clouds()) return {direction, outdoors.sky.ambient, 0};
    return {direction, shading::sky_light(outdoors.air, outdoors.sky, direction), 0};
}

glm::vec3 PathScene::sky_in_sight(const Ray& ray, glm::vec3 disc, float u) const {
    if (environment || !outdoors.has_detail()) return sky_towards(ray.direction).radiance + disc;
    return shading::sky_in_sight(outdoors.air, noise_table(), outdoors.sky,
                                 in_cloud_space(clouds, ray.origin), ray.direction, disc, u);
}

float PathScene::cloud_shade(glm::dvec3 point) const {
    if (!has_clouds()) return 1;
    return shading::cloud_shade(noise_table(), clouds.cover, in_cloud_space(clouds, point), outdoors.sky.sun);
}

}  // namespace karst
