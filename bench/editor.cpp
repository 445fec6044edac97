// An artist's model in the editor's window, as the camera goes round it.
#include "benchmarks.h"
#include "karst/formats/voxel_file.h"
#include "karst/render/modelling_view.h"
#include "light_lab.h"

namespace karst::bench {

Row editor_view() {
    constexpr ImageSize size{960, 540};
    const ModelSet asset = must(read_voxel_file(shared_file("corpus/vox/kluchek_treehouse.vox"))).content;
    const Volume whole = must(asset.flatten());
    Scene scene;
    must(scene.models.place({must(scene.models.add(asset))}));
    const Snapshot voxels = must(Snapshot().with_models(scene.models));
    std::vector<Camera> cameras(16);
    double angle = 35;
    for (Camera& camera : cameras) camera = frame_volume({}, whole, {.orbit = {angle++, 25}});

    const std::unique_ptr<JobSystem> jobs = make_thread_pool(2);
    const ModellingOptions options{
        .size = size, .grid = GridPlane{1, static_cast<double>(whole.bounds().min.y)}, .jobs = jobs.get()};
    std::size_t modelled = 0;
    Image picture;
    const auto draw_modelled = [&] {
        picture = must(draw_modelling_view(voxels, scene, cameras[modelled++ % cameras.size()], options));
    };

    const GpuDevice device = must(GpuDevice::open());
    Renderer renderer = must(Renderer::create(device, {.size = size, .quality = Quality::low}));
    std::size_t traced = 0;
    Image lit;
    const auto draw_traced = [&] {
        must(renderer.draw({.voxels = voxels, .scene = scene, .camera = cameras[traced++ % cameras.size()]}));
        lit = must(renderer.picture());
    };
    draw_traced();  // It compiles the shaders.

    const std::vector<Timing> times = race({draw_modelled, draw_traced});
    const Image empty = must(draw_modelling_view({}, scene, cameras.front(), options));
    require(mean_luminance(picture) > 1.1 * mean_luminance(empty), "the modelling view shows no model");
    require(mean_luminance(lit) > 0.02, "the traced frame is dark");
    return time_row(in_ms, times[0], "the traced renderer at low quality", times[1]);
}

}  // namespace karst::bench
