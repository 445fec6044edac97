#include "subject.h"

#include "karst/world/world.h"
#include "staging.h"
#include "terminal.h"

namespace karst::app {
namespace {

constexpr std::int64_t largest_whole_side = 2048;
// What an endless scene is framed by, if it has no camera.
constexpr Box around_origin = Box::cube({-64, -64, -64}, 128);

bool fits_whole(const Scene& scene) {
    const std::optional<Box> bounds = scene.shape.bounds();
    return bounds && std::max({bounds->size().x, bounds->size().y, bounds->size().z}) <= largest_whole_side;
}

Snapshot load_around(const Generator& generator, const Loader& loader, JobSystem* jobs) {
    World world(generator, {.jobs = jobs});
    const LoaderId id = must<UsageError>(world.add_loader(loader));
    ProgressLine progress("Loading");
    world.wait([&](float done) {
        progress.show(done);
        return true;
    });
    return must(world.snapshot(id));
}

}  // namespace

Subject load_subject(const RenderOptions& options, JobSystem* jobs) {
    const Input input = load_input(options.input);
    const bool streamed = input.generator && !options.input.region && !fits_whole(input.scene);
    Volume volume;
    if (!streamed) {
        volume = input.volume(options.input, jobs);
    } else if (needs_framing(options.view, input.scene)) {
        volume = must(input.generator->volume(around_origin, jobs));
    }
    const Snapshot voxels = must(Snapshot::build(volume, jobs), options.input.path + ": ");
    const Camera camera = make_camera(options, input, volume, voxels);
    Subject subject{
        voxels,
        changed_materials(input.scene.materials, streamed ? nullptr : &volume, options.material_changes),
        camera,
        make_lighting(options.light, input, camera),
        input.scene.exposure + options.exposure,
        jobs};
    if (streamed)
        subject.voxels = load_around(*input.generator, {camera.eye, options.view.view_distance}, jobs);
    return subject;
}

}  // namespace karst::app
