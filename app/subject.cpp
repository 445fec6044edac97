#include "subject.h"

#include "karst/formats/image_file.h"
#include "staging.h"
#include "terminal.h"

namespace karst::app {
namespace {

// Meshes take far more memory than trees.
constexpr int chunks_across_for_meshes = 12;

}  // namespace

Subjects::Subjects(const RenderOptions& options, Footage& footage, JobSystem* jobs)
    : options_(options), footage_(footage), subject_{{}, footage.input.scene, {}, jobs} {
    subject_.scene.exposure += options.exposure;
    if (!options.light.environment.empty())
        panorama_ = std::make_shared<Image>(must(read_hdr(options.light.environment)));
}

void Subjects::load_around(World& world, int frame) {
    Loader loader{.position = subject_.camera.eye,
                  .view_distance = options_.view.view_distance,
                  .mesher = options_.mesher()};
    if (loader.mesher != Mesher::none) loader.chunks_across = chunks_across_for_meshes;
    if (loader_) {
        // The last picture's trees and meshes would otherwise stay beside the new ones.
        subject_.voxels = {};
        subject_.meshes = {};
        must_suit(world.set_loader(*loader_, loader));
    } else {
        const MaterialTable& materials = subject_.scene.materials;
        for (std::size_t id = 1; id < materials.size(); ++id)
            must(world.set_material(static_cast<MaterialId>(id), materials[static_cast<MaterialId>(id)]));
        world.models() = subject_.scene.models;
        // This brings an old save's coarse levels up to date, so that the budget only meets their final
        // sizes.
        world.wait();
        loader_ = must_suit(world.add_loader(loader));
    }
    const LoaderId id = *loader_;
    {
        ProgressLine progress("Loading");
        world.wait([&](float done) {
            progress.show(done);
            return true;
        });
    }
    warn_of_problems(world);
    subject_.voxels = must(world.snapshot(id, frame));
    subject_.meshes = world.meshes(id).value_or(Meshes());
}

const Subject& Subjects::at(std::size_t step, const Camera& camera) {
    Scene& scene = subject_.scene;
    subject_.camera = camera;
    scene.lighting = make_lighting(options_.light, footage_.input, camera, panorama_);
    if (footage_.streamed && footage_.input.world) {
        load_around(*footage_.input.world, footage_.frames[step]);
    } else {
        const std::string prefix = options_.input.path + ": ";
        const Snapshot last = subject_.voxels;
        if (const Volume& terrain = footage_.terrain_at(step); &terrain != terrain_) {
            terrain_ = &terrain;
            subject_.voxels = must(Snapshot::build(terrain, subject_.jobs), prefix);
            subject_.meshes =
                Meshes::build(terrain, scene.materials, {.mesher = options_.mesher(), .jobs = subject_.jobs});
        }
        subject_.voxels = must(
            subject_.voxels.with_models(scene.models, footage_.frames[step], last, subject_.jobs), prefix);
    }
    subject_.voxels = subject_.voxels.with_shapes(scene.materials, scene.textures);
    return subject_;
}

}  // namespace karst::app
