#include "rendering/rig.h"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "karst/voxel/edit_view.h"
#include "rendering/camera_and_light.h"

namespace karst::app {
namespace {

void mark(EditView& view, glm::dvec3 point) {
    view.set(VoxelPos::from(glm::clamp(glm::floor(point), -1.0 * world_limit, world_limit - 1.0)), 1);
}

/// The terrain of every frame in one, with a voxel at each corner of each model.
Volume all_that_shows(const RenderInput& source) {
    Volume volume = source.terrain[0];
    EditView view = volume.edit(Box::world());
    for (const Volume& later : std::span(source.terrain).subspan(1))
        later.for_each_solid([&](VoxelPos p, MaterialId id) { view.set(p, id); });
    std::map<const Volume*, Box> bounds;
    for (const int frame : source.frames) {
        for (const PlacedVolume& model : must(source.scene.models.at_frame(frame))) {
            if (!bounds.contains(model.volume.get())) bounds[model.volume.get()] = model.volume->bounds();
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

Camera Rig::turned(double degrees) const {
    if (degrees == 0) return camera;
    const double sine = std::sin(glm::radians(degrees));
    const double cosine = std::cos(glm::radians(degrees));
    const glm::dmat3 turn({cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine});
    Camera moved = camera;
    moved.eye = pivot + turn * (camera.eye - pivot);
    moved.target = pivot + turn * (camera.target - pivot);
    return moved;
}

Rig make_rig(const RenderOptions& options, const RenderInput& source, JobSystem* jobs) {
    const std::string prefix = options.input.path + ": ";
    const Snapshot terrain = must(Snapshot::build(source.terrain[0], jobs), prefix);
    const Snapshot voxels =
        must(terrain.with_models(source.scene.models, source.frames[0], {}, jobs), prefix);
    if (!needs_framing(options.view, source.scene)) {
        const Camera camera = make_camera(options, source, {}, voxels);
        return {camera, camera.target};
    }
    const Volume shown = all_that_shows(source);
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
