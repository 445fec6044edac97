// Places the camera and the sun. To keep an animation or a turntable in view, it frames a stand-in volume:
// the union of all the frames, swept around the turntable's axis.
#include "rendering/camera_and_light.h"

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <cmath>

#include "karst/render/best_view.h"
#include "karst/voxel/edit_view.h"
#include "karst/voxel/summary.h"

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

void mark(EditView& view, glm::dvec3 point) {
    view.set(VoxelPos::from(glm::clamp(glm::floor(point), -1.0 * world_limit, world_limit - 1.0)), 1);
}

/// The terrain of every frame in one, with a voxel at each corner of each model.
Volume union_of_frames(const RenderInput& source) {
    Volume volume = source.terrain[0];
    EditView view = volume.edit(Box::world());
    for (const Volume& later : std::span(source.terrain).subspan(1))
        later.for_each_solid([&](VoxelPos p, MaterialId id) { view.set(p, id); });
    std::map<const Volume*, Box> bounds;
    for (const int frame : source.frames) {
        for (const PlacedVolume& model : must(source.scene.models.at_frame(frame))) {
            const MaterialTable& materials = model.materials ? *model.materials : source.scene.materials;
            if (!bounds.contains(model.volume.get()))
                bounds[model.volume.get()] = without_invisible(*model.volume, materials).bounds();
            const Box& box = bounds[model.volume.get()];
            for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
                const glm::dvec3 corner =
                    glm::dvec3(box.min.vec()) + glm::dvec3(side.vec()) * glm::dvec3(box.size());
                mark(view, model.axes * corner + model.origin);
            });
        }
    }
    volume.commit(view);
    return volume;
}

/// Rings of voxels around the space that the volume sweeps out as it turns about the pivot.
Volume swept(const Volume& volume, glm::dvec3 pivot) {
    std::map<int, double> radius_by_height;
    volume.for_each_solid([&](VoxelPos p, MaterialId) {
        double& radius = radius_by_height[p.y];
        radius = std::max(radius, std::hypot(p.x + 0.5 - pivot.x, p.z + 0.5 - pivot.z));
    });
    Volume rings;
    EditView view = rings.edit(Box::world());
    for (const auto& [y, radius] : radius_by_height) {
        for (int degrees = 0; degrees < 360; degrees += 10)
            mark(view, glm::dvec3(pivot.x, y, pivot.z) + Orbit{1.0 * degrees, 0}.direction() * radius);
    }
    rings.commit(view);
    return rings;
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
    or_usage_error(camera.check());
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
    or_usage_error(lighting.check());
    if (panorama) {
        lighting.sky = EnvironmentSky{panorama, options.sky_strength, options.environment_rotation_deg};
        must(lighting.check(), options.environment + ": ");
    }
    return lighting;
}

Camera CameraRig::turned(double degrees) const {
    if (degrees == 0) return camera;
    const double sine = std::sin(glm::radians(degrees));
    const double cosine = std::cos(glm::radians(degrees));
    const glm::dmat3 turn({cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine});
    Camera moved = camera;
    moved.eye = pivot + turn * (camera.eye - pivot);
    moved.target = pivot + turn * (camera.target - pivot);
    return moved;
}

CameraRig make_rig(const RenderOptions& options, const RenderInput& source, JobSystem* jobs) {
    const std::string prefix = options.input.path + ": ";
    const Snapshot terrain = must(Snapshot::build(source.terrain[0], jobs), prefix);
    const Snapshot voxels =
        must(terrain.with_models(source.scene.models, source.frames[0], {}, jobs), prefix);
    if (!needs_framing(options.view, source.scene)) {
        const Camera camera = make_camera(options, source, {}, voxels);
        return {camera, camera.target};
    }
    const Volume shown = union_of_frames(source);
    const Box box = shown.bounds();
    const glm::dvec3 foot = glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) * glm::dvec3(0.5, 0, 0.5);
    return {make_camera(options, source, options.turns() > 1 ? swept(shown, foot) : shown, voxels),
            options.view.target.value_or(foot)};
}

void print_camera(const Camera& camera, Method method) {
    fmt::print("--eye {},{},{} --target {},{},{} --fov {} --aperture {} --focus {} {}\n", camera.eye.x,
               camera.eye.y, camera.eye.z, camera.target.x, camera.target.y, camera.target.z, camera.fov_deg,
               method == Method::path ? camera.aperture : 0,
               camera.focus_distance > 0 ? camera.focus_distance : glm::distance(camera.eye, camera.target),
               camera.projection == Projection::orthographic ? "--ortho" : "--perspective");
}

}  // namespace karst::app
