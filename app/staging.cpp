#include "staging.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "karst/formats/image_file.h"
#include "karst/render/best_view.h"

namespace karst::app {

namespace {

glm::dvec3 sun_direction(const LightOptions& options, Orbit view) {
    // From here the sun lights the top and one side that the camera sees, and leaves the other in shade.
    return options.sun_direction.value_or(Orbit{view.yaw_deg - 62, 46}.direction());
}

bool sun_shines(const LightOptions& options) {
    return !options.no_sun &&
           (options.environment.empty() || options.sun_direction || options.sun_irradiance);
}

}  // namespace

Camera make_camera(const RenderOptions& render, const Volume& volume, const Snapshot& voxels) {
    const ViewOptions& options = render.view;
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
        Framing framing{1.0 * render.path.size.width / render.path.size.height, orbit};
        if (render.path.ground && sun_shines(render.light) && orbit.pitch_deg > 0)
            framing.shadow_from = Orbit::towards(sun_direction(render.light, orbit));
        camera = frame_volume(camera, volume, framing);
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
    const glm::dvec3 sun = sun_direction(options, Orbit::towards(camera.eye - camera.target));
    Lighting lighting{Sun::daylight(sun), DaylightSky{options.sky_strength}};
    lighting.sun.radius_deg = options.sun_radius_deg;
    if (!sun_shines(options)) lighting.sun.irradiance = glm::vec3(0);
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
