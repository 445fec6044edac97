#include "staging.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "karst/formats/image_file.h"
#include "karst/render/best_view.h"

namespace karst::app {

Camera make_camera(const ViewOptions& options, const Volume& volume, const Snapshot& voxels, ImageSize size) {
    Camera camera = options.camera;
    Orbit orbit = options.isometric ? Orbit::isometric() : Orbit();
    if (options.orbit) orbit = *options.orbit;
    if (!options.orbit && !options.eye) orbit = best_orbit(voxels, orbit);
    if (options.isometric) {
        camera.projection = Projection::orthographic;
        orbit.pitch_deg = Orbit::isometric().pitch_deg;
    }
    if (options.eye) {
        const Box bounds = voxels.bounds();
        camera.eye = *options.eye;
        camera.target =
            options.target.value_or((glm::dvec3(bounds.min.vec()) + glm::dvec3(bounds.max.vec())) / 2.0);
    } else {
        camera = frame_volume(camera, volume, 1.0 * size.width / size.height, orbit);
        if (options.target) {
            camera.eye += *options.target - camera.target;
            camera.target = *options.target;
        }
    }
    camera.fov_deg = 2 * glm::degrees(std::atan(std::tan(glm::radians(camera.fov_deg) / 2) / options.zoom));
    camera.fov_deg = std::min(camera.fov_deg, 179.0);
    must<UsageError>(camera.check());
    return camera;
}

Lighting make_lighting(const LightOptions& options, const Camera& camera) {
    // From here the sun lights the top and one side that the camera sees, and leaves the other in shade.
    const Orbit beside_camera{Orbit::towards(camera.eye - camera.target).yaw_deg - 62, 46};
    Lighting lighting{Sun::daylight(options.sun_direction.value_or(beside_camera.direction())),
                      DaylightSky{options.sky_strength}};
    lighting.sun.radius_deg = options.sun_radius_deg;
    if (options.no_sun || (!options.environment.empty() && !options.sun_direction))
        lighting.sun.irradiance = glm::vec3(0);
    lighting.sun.irradiance = options.sun_irradiance.value_or(lighting.sun.irradiance);
    if (options.sky_radiance) lighting.sky = UniformSky{*options.sky_radiance * options.sky_strength};
    must<UsageError>(lighting.check());
    if (!options.environment.empty()) {
        lighting.sky = EnvironmentSky{std::make_shared<Image>(must(read_hdr(options.environment))),
                                      options.sky_strength, options.environment_rotation_deg};
        must(lighting.check(), options.environment + ": ");
    }
    return lighting;
}

}  // namespace karst::app
