// A streamed world is loaded around the camera through a `Loader`. Any other input is built into one
// snapshot, which is reused while the terrain stays the same.
#include "rendering/frame_loader.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "karst/formats/image_file.h"
#include "rendering/camera.h"
#include "rendering/light.h"
#include "terminal.h"

namespace karst::app {
namespace {

// Meshes and smooth trees take far more memory than the trees of blocks.
constexpr int chunks_across_for_meshes = 12;

/// Moves a parallel camera that looks down back along its view, until all its rays start above a height. It
/// shows the same as before.
Camera backed_above(Camera camera, double height) {
    const Camera::Axes axes = camera.axes();
    const double distance = glm::distance(camera.eye, camera.target);
    const double half_height = distance * std::tan(glm::radians(camera.fov_deg) / 2);
    const double lacking = height + 1 - (camera.eye.y - half_height * axes.up.y);
    if (camera.projection != Projection::orthographic || lacking <= 0) return camera;
    const double back = lacking / -axes.forward.y;
    camera.eye -= axes.forward * back;
    camera.fov_deg = 2 * glm::degrees(std::atan(half_height / (distance + back)));
    return camera;
}

}  // namespace

FrameLoader::FrameLoader(const RenderOptions& options, RenderInput& source, JobSystem* jobs)
    : options_(options), source_(source), frame_{{}, source.scene, {}, jobs} {
    if (!options.light.environment.empty())
        panorama_ = std::make_shared<Image>(must(read_hdr(options.light.environment)));
}

void FrameLoader::lay_floor(const CameraRig& rig, bool of_voxels) {
    const Camera& camera = rig.camera;
    if (options_.light.floor_color && source_.streamed)
        warn(options_.input.path + ": so large a world gets no floor; --region cuts out a part");
    const std::optional<glm::vec3> color = floor_color(options_, source_);
    if (!color) return;
    const Box bounds = rig.bounds ? *rig.bounds : bounds_of_frames(source_);
    const Floor floor{*color, bounds.min.y};
    if (bounds.empty() || camera.eye.y < floor.height) return;
    if (!of_voxels) {
        frame_.floor = floor;
        return;
    }
    // Level parallel rays never meet a floor, but would show the edge of its voxels.
    if (camera.projection == Projection::orthographic && camera.axes().forward.y > -0.01) return;
    if (const Result<> added = add_floor(frame_.scene, source_.terrain, bounds, floor); !added) {
        warn(options_.input.path + ": it gets no floor: " + added.error().message);
        return;
    }
    voxel_floor_ = floor.height;
}

void FrameLoader::load_around(World& world, int frame) {
    Loader loader{.position = frame_.camera.eye,
                  .view_distance = options_.view.view_distance,
                  .mesher = options_.mesher(),
                  .smooth_rays = options_.traces_smooth(frame_.scene)};
    if (loader.mesher != Mesher::none || loader.smooth_rays == true)
        loader.chunks_across = chunks_across_for_meshes;
    if (loader_) {
        // The last picture's trees and meshes would otherwise stay beside the new ones.
        frame_.voxels = {};
        frame_.meshes = {};
        or_usage_error(world.set_loader(*loader_, loader));
    } else {
        materials_.emplace(world, source_.restyling);
        // This brings an old save's coarse levels up to date, so that the budget only meets their final
        // sizes.
        world.wait();
        loader_ = or_usage_error(world.add_loader(loader));
    }
    const LoaderId id = *loader_;
    {
        ProgressLine progress("Loading");
        do {
            world.wait([&](float done) {
                progress.show(done);
                return true;
            });
        } while (materials_ && materials_->catch_up());
    }
    frame_.scene.materials = world.scene().materials;
    frame_.scene.textures = world.scene().textures;
    frame_.scene.models = world.scene().models;
    frame_.voxels = must(world.snapshot(id, frame)).smoothed();
    frame_.meshes = world.meshes(id).value_or(Meshes());
}

void FrameLoader::end_loading() {
    if (!materials_ || !source_.input.world) return;
    warn_of_problems(*source_.input.world);
    materials_->check();
}

const FrameInput& FrameLoader::at(std::size_t step, const Camera& camera) {
    Scene& scene = frame_.scene;
    frame_.camera = voxel_floor_ ? backed_above(camera, *voxel_floor_) : camera;
    const LightSetup light =
        make_light(options_, source_, Orbit::towards(camera.eye - camera.target), panorama_);
    scene.lighting = light.lighting;
    scene.exposure = light.exposure;
    scene.finish = light.finish;
    if (source_.streamed && source_.input.world) {
        load_around(*source_.input.world, source_.frames[step]);
    } else {
        const std::string prefix = options_.input.path + ": ";
        const Snapshot last = frame_.voxels;
        if (const Volume& terrain = source_.terrain_at(step); &terrain != terrain_) {
            terrain_ = &terrain;
            frame_.voxels = must(options_.traces_smooth(scene)
                                     ? Snapshot::build_smooth(terrain, scene.materials, frame_.jobs)
                                     : Snapshot::build(terrain, frame_.jobs),
                                 prefix);
            frame_.meshes =
                Meshes::build(terrain, scene.materials, {.mesher = options_.mesher(), .jobs = frame_.jobs});
        }
        frame_.voxels =
            must(frame_.voxels.with_models(scene.models, source_.frames[step], last, frame_.jobs), prefix);
    }
    frame_.voxels = frame_.voxels.with_shapes(scene.materials, scene.textures);
    return frame_;
}

}  // namespace karst::app
