#include "light_trials.h"

#include <algorithm>

#include "karst/render/passes.h"
#include "karst/world/world.h"
#include "render/shading/prelude.h"

namespace karst::bench {
namespace {

using field::box;
using field::sphere;

constexpr MaterialId chalk = 1, coal = 2;

Scene scene_of(const field::Shape& shape) {
    Scene scene;
    must(scene.materials.add({.name = "chalk", .color = glm::vec3(0.7f)}));
    must(scene.materials.add({.name = "coal", .color = glm::vec3(0.05f, 0.02f, 0.02f)}));
    scene.shape = shape.as(chalk);
    return scene;
}

double brightest(const Image& radiance) {
    float most = 0;
    for (const glm::vec4& pixel : radiance.pixels()) most = std::max(most, shading::luminance(pixel));
    return most;
}

Shot room_shot(bool roofed) {
    Scene scene = scene_of(field::subtract(box(50, 26, 50).translate(0, 12, 0),
                                           box(48, roofed ? 24 : 96, 48).translate(0, roofed ? 12 : 48, 0)));
    scene.camera = {{15, 14, 20}, {-5, 4, -10}, 60};
    return shot_of(scene);
}

Image coverage_of(const Shot& shot) {
    const Snapshot models = with_models_of(Snapshot(), shot.voxels);
    const auto trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
        models.trace(rays, hits);
        return Result<>();
    };
    return must(render_pass(SurfacePass::depth, models, trace, shot.scene.materials, shot.camera,
                            lab_settings().size));
}

}  // namespace

double worst_leak(Renderer& renderer, Enclosure enclosure, std::span<const double> sun_heights) {
    // Off the grid of bricks, so that some hold both the floor inside and the ground outside.
    const field::Shape walls = enclosure == Enclosure::room
                                   ? field::subtract(box(40, 22, 40), box(38, 20, 38)).translate(2, 10, 1)
                                   : field::subtract(sphere(102), sphere(100));
    Scene scene = scene_of(field::union_of({field::plane(0), walls}));
    scene.lighting.fog = {.distance = 2000};
    const Camera inside{{12, 6, 14}, {-10, 4, -20}, 100};
    const Camera outside{{150, 20, 150}, {170, 0, 170}, 30};
    World world = must(World::create(scene));
    const LoaderId loader = must(world.add_loader({inside.eye, 2000, 8}));
    RenderSettings settings = renderer.settings();
    settings.upload_bytes = 32 << 10;
    must(renderer.configure(settings));
    renderer.cut();

    Shot shot{scene, {}, inside};
    double streaming = 0;
    do {
        world.update({.chunks = 48, .time = std::chrono::seconds(1)});
        shot.voxels = must(world.snapshot(loader));
        streaming = std::max(streaming, brightest(radiance_after(renderer, shot, 1)));
    } while (world.stats().awaited > 0 || renderer.stats().awaited_chunks > 0);

    double worst = 0;
    for (const double height : sun_heights) {
        shot.scene.lighting.sun = Sun::daylight(Orbit{7 * height, height}.direction());
        shot.camera = outside;
        renderer.cut();
        const double ground = mean_luminance(radiance_after(renderer, shot, 2));
        // A look at the walls fills the cache with their sunlit sides.
        shot.camera.target = {0, 0, 0};
        static_cast<void>(radiance_after(renderer, shot, 4));
        shot.camera = inside;
        for (int i = 0; i < 6; ++i)
            worst =
                std::max(worst, std::max(streaming, brightest(radiance_after(renderer, shot, 1))) / ground);
    }
    return worst;
}

double roof_response(Renderer& renderer, bool opens) {
    const Shot before = room_shot(opens);
    const Shot after = room_shot(!opens);
    renderer.cut();
    const double first = mean_luminance(radiance_after(renderer, before, 100));
    const double soon = mean_luminance(radiance_after(renderer, after, 24));
    return (soon - first) / (mean_luminance(truth_of(after, 16)) - first);
}

double uncovered_error(Renderer& renderer) {
    Scene scene = scene_of(
        field::union_of({box(160, 2, 160).translate(0, -1, 0), box(160, 40, 2).translate(0, 20, -12)}));
    scene.camera = {{0, 18, 44}, {0, 5, 0}, 50};
    scene.lighting.sun = Sun::daylight({-0.2, 0.8, 0.6});
    Shot shot = shot_of(scene);
    Volume block;
    for_each_voxel(Box::cube({-5, 0, -5}, 10), [&](VoxelPos p) { block.set(p, coal); });
    Models models;
    const InstanceId cart = must(models.place({models.add(std::move(block))}));
    renderer.cut();
    std::vector<Image> covered;
    Image passing;
    for (int frame = -40; frame <= 4; ++frame) {
        must(models.move(cart, {{1.5 * frame, 0, 0}}));
        shot.voxels = must(shot.voxels.with_models(models, 0, shot.voxels));
        passing = radiance_after(renderer, shot, 1);
        if (frame == 0 || frame == 1) covered.push_back(coverage_of(shot));
    }
    renderer.cut();
    const Image settled = radiance_after(renderer, shot, 64);
    std::vector<double> errors;
    for (std::size_t i = 0; i < settled.pixels().size(); ++i) {
        if (covered[0].pixels()[i].a > covered[1].pixels()[i].a)
            errors.push_back(std::abs(
                shading::luminance(passing.pixels()[i]) / shading::luminance(settled.pixels()[i]) - 1));
    }
    if (errors.size() < 40) throw std::runtime_error("the model uncovered too few pixels");
    std::ranges::sort(errors);
    return errors[errors.size() * 95 / 100];
}

}  // namespace karst::bench
