#include "rendering/camera_and_light.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "karst/render/best_view.h"

namespace karst::app {

namespace {

glm::dvec3 sun_direction(const LightOptions& options, const RenderInput& source, Orbit view) {
    // From here the sun lights the top and one side that the camera sees, and leaves the other in shade.
    const glm::dvec3 beside_camera = Orbit{view.yaw_deg - 62, 46}.direction();
    return options.sun_direction.value_or(
        source.input.file ? beside_camera : glm::dvec3(source.scene.lighting.sun.direction));
}

bool sun_shines(const LightOptions& options) {
    return !options.no_sun &&
           (options.environment.empty() || options.sun_direction || options.sun_irradiance);
}

Camera framed(Camera camera, const RenderOptions& render, const RenderInput& source, const Volume& volume,
              const Snapshot& voxels) {
    const ViewOptions& options = render.view;
    Orbit orbit =
        options.orbit ? *options.orbit : best_orbit(voxels, options.isometric ? Orbit::isometric() : Orbit());
    if (options.isometric) orbit.pitch_deg = Orbit::isometric().pitch_deg;
    Framing framing{1.0 * render.path.size.width / render.path.size.height, orbit};
    if (render.path.ground && sun_shines(render.light) && orbit.pitch_deg > 0) {
        framing.shadow_from = Orbit::towards(sun_direction(render.light, source, orbit));
    }
    camera = frame_volume(camera, volume, framing);
    camera.eye += options.target.value_or(camera.target) - camera.target;
    return camera;
}

}  // namespace

bool needs_framing(const ViewOptions& options, const Scene& scene) {
    return !options.eye && (!scene.camera || options.orbit || options.isometric);
}

Camera make_camera(const RenderOptions& render, const RenderInput& source, const Volume& volume,
                   const Snapshot& voxels) {
    const ViewOptions& options = render.view;
    Camera camera = source.scene.camera.value_or(Camera());
    camera.fov_deg = options.fov_deg.value_or(camera.fov_deg);
    camera.aperture = options.aperture.value_or(camera.aperture);
    camera.focus_distance = options.focus_distance.value_or(camera.focus_distance);
    if (options.orthographic || options.isometric) camera.projection = Projection::orthographic;
    if (options.perspective) camera.projection = Projection::perspective;
    if (needs_framing(options, source.scene)) {
        camera = framed(camera, render, source, volume, voxels);
    } else if (!source.scene.camera) {
        camera.target = (glm::dvec3(voxels.bounds().min.vec()) + glm::dvec3(voxels.bounds().max.vec())) / 2.0;
    }
    camera.eye = options.eye.value_or(camera.eye);
    camera.target = options.target.value_or(camera.target);
    if (options.zoom != 1) {
        camera.fov_deg = std::min(
            2 * glm::degrees(std::atan(std::tan(glm::radians(camera.fov_deg) / 2) / options.zoom)), 179.0);
    }
    must_suit(camera.check());
    return camera;
}

Lighting make_lighting(const LightOptions& options, const RenderInput& source, const Camera& camera,
                       const std::shared_ptr<const Image>& panorama) {
    Lighting lighting = source.scene.lighting;
    const float radius = options.sun_radius_deg.value_or(lighting.sun.radius_deg);
    if (source.input.file || options.sun_direction) {
        lighting.sun =
            Sun::daylight(sun_direction(options, source, Orbit::towards(camera.eye - camera.target)));
    }
    lighting.sun.radius_deg = radius;
    if (!sun_shines(options)) lighting.sun.irradiance = glm::vec3(0);
    lighting.sun.irradiance = options.sun_irradiance.value_or(lighting.sun.irradiance);
    if (options.sky_radiance) lighting.sky = UniformSky{*options.sky_radiance};
    if (auto* const sky = std::get_if<UniformSky>(&lighting.sky)) sky->radiance *= options.sky_strength;
    if (auto* const sky = std::get_if<DaylightSky>(&lighting.sky)) sky->strength *= options.sky_strength;
    lighting.fog.distance = options.fog_distance.value_or(lighting.fog.distance);
    must_suit(lighting.check());
    if (panorama) {
        lighting.sky = EnvironmentSky{panorama, options.sky_strength, options.environment_rotation_deg};
        must(lighting.check(), options.environment + ": ");
    }
    return lighting;
}

}  // namespace karst::app
