// Places the camera. To keep an animation or a turntable in view, it frames a stand-in volume:
// the union of all the frames, swept around the turntable's axis.
#include "rendering/camera.h"

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <cmath>

#include "karst/render/best_view.h"
#include "karst/render/metering.h"
#include "karst/voxel/edit_view.h"
#include "rendering/light.h"

namespace karst::app {

namespace {

Camera framed(Camera camera, const RenderOptions& render, const RenderInput& source, const Volume& volume,
              const Snapshot& voxels) {
    const ViewOptions& options = render.view;
    const Orbit usual = options.given_orbit().value_or(Orbit());
    Orbit orbit = options.orbit || options.top ? usual : best_orbit(voxels, usual);
    if (options.isometric) orbit.pitch_deg = Orbit::isometric().pitch_deg;
    Framing framing{.aspect = 1.0 * render.path.size.width / render.path.size.height,
                    .orbit = orbit,
                    .fill = io::model_fill};
    const Sun sun = make_light(render, source, orbit, nullptr).lighting.sun;
    if (render.path.ground && sun.irradiance != glm::vec3(0) && orbit.pitch_deg > 0)
        framing.shadow_from = Orbit::towards(sun.direction);
    camera = frame_volume(camera, volume, framing);
    camera.eye += options.target.value_or(camera.target) - camera.target;
    return camera;
}

Volume union_of_frames(const RenderInput& source) {
    return must(io::union_of_frames(source.terrain, source.scene, source.frames));
}

}  // namespace

Box bounds_of_frames(const RenderInput& source) {
    return union_of_frames(source).bounds();
}

bool needs_framing(const ViewOptions& options, const RenderInput& source) {
    return !options.eye && !source.circles_target && (!source.scene.camera || options.given_orbit());
}

Camera make_camera(const RenderOptions& render, const RenderInput& source, const Volume& volume,
                   const Snapshot& voxels) {
    const ViewOptions& options = render.view;
    Camera camera = source.scene.camera.value_or(Camera());
    camera.fov_deg = options.fov_deg.value_or(camera.fov_deg);
    camera.aperture = options.aperture.value_or(camera.aperture);
    camera.focus_distance = options.focus_distance.value_or(camera.focus_distance);
    if (options.is_parallel()) camera.projection = Projection::orthographic;
    if (options.perspective) camera.projection = Projection::perspective;
    if (needs_framing(options, source)) {
        camera = framed(camera, render, source, volume, voxels);
    } else if (const std::optional<Orbit> orbit = options.given_orbit(); orbit && source.circles_target) {
        camera.eye = options.target.value_or(camera.target) +
                     orbit->direction() * glm::distance(camera.eye, camera.target);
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
    if (!needs_framing(options.view, source)) {
        const Camera camera = make_camera(options, source, {}, voxels);
        return {camera, camera.target, source.streamed ? 1 : light_headroom(voxels, source.scene, camera)};
    }
    const Volume shown = union_of_frames(source);
    const Box box = shown.bounds();
    const glm::dvec3 foot = glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) * glm::dvec3(0.5, 0, 0.5);
    const Camera camera =
        make_camera(options, source, options.turns() > 1 ? io::swept_around(shown, foot) : shown, voxels);
    return {camera, options.view.target.value_or(foot), light_headroom(voxels, source.scene, camera), box};
}

void print_camera(const Camera& camera, Method method) {
    fmt::print("--eye {},{},{} --target {},{},{} --fov {} --aperture {} --focus {} {}\n", camera.eye.x,
               camera.eye.y, camera.eye.z, camera.target.x, camera.target.y, camera.target.z, camera.fov_deg,
               method == Method::path ? camera.aperture : 0,
               camera.focus_distance > 0 ? camera.focus_distance : glm::distance(camera.eye, camera.target),
               camera.projection == Projection::orthographic ? "--ortho" : "--perspective");
}

}  // namespace karst::app
