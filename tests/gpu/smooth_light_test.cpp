// The smooth surface on the GPU, against the CPU.
#include "gpu/frame/passes.h"
#include "gpu/gpu_test.h"
#include "gpu/shaders/frame_data.h"
#include "karst/gpu/tracer.h"
#include "karst/render/passes.h"
#include "karst/world/world.h"
#include "render/smooth_studio.h"

namespace karst::test {
namespace {

using GpuSmooth = GpuTest;

Shot smooth_shot(const SmoothStudio& studio) {
    Shot shot{{}, studio.snapshot(), studio.camera};
    shot.scene.materials = studio.materials;
    shot.scene.lighting = studio.lighting;
    return shot;
}

/// Hills of two materials around a pond, with a glass ball and a glowing one. Glass that bends light makes
/// sparks of small lights in any path tracer, so then the sky is the main light.
SmoothStudio smooth_pond(bool bends) {
    SmoothStudio studio;
    const field::Shape hills =
        field::heightfield(2 * field::sin(0.3 * field::x()) + 1.5 * field::sin(0.25 * field::z()) + 1);
    Material pond = clear_glass(bends ? 1.33f : 1);
    pond.color = {0.3f, 0.7f, 0.9f};
    pond.state = MatterState::liquid;
    const MaterialId lamp = studio.add({.emission = glm::vec3(4, 3, 1) * (bends ? 0.3f : 3)});
    studio.shape = field::union_of(
        {field::plane(0).as(studio.add(pond)),
         hills.as(studio.add({})).paint(studio.add({.color = {0.2f, 0.6f, 0.1f}}), {.above = 1.5}),
         field::sphere(4).translate(5, 8, 3).as(studio.add(clear_glass(bends ? 1.5f : 1))),
         field::sphere(2.2).translate(-5, 3, 7).as(lamp)});
    studio.lighting = {{.irradiance = glm::vec3(bends ? 0 : 1.5f)}, UniformSky{glm::vec3(bends ? 1 : 0.2f)}};
    studio.camera = {{2, 18, 28}, {0, 2, 2}, 35};
    return studio;
}

TEST(GpuSmoothShaders, WorldsOfBlocksCompileNoneOfItsCalls) {
    const gpu::Pass& pass = gpu::passes().reference;
    const auto words_with = [&](int features) {
        return gpu::without_dead_calls(pass.shader, features).size();
    };
    EXPECT_LT(words_with(pass.features & ~gpu::smooth_feature), words_with(pass.features));
}

TEST_F(GpuSmooth, TheTracerMeetsIt) {
    const Snapshot snapshot = smooth_pond(true).snapshot();
    Random random(5);
    std::vector<Ray> rays(2000);
    for (Ray& ray : rays) ray = {random.point(Box::cube({-10, -5, -10}, 20)), random.direction()};
    std::vector<Hit> hits(rays.size());
    must(must(GpuTracer::create(device(), snapshot)).trace(rays, hits));
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Hit expected = snapshot.trace(rays[i]);
        ASSERT_EQ(hits[i].material, expected.material) << i;
        ASSERT_NEAR(std::min(hits[i].distance, 99.0f), std::min(expected.distance, 99.0f), 1e-3) << i;
    }
}

TEST_F(GpuSmooth, IsLitAsOnTheCpu) {
    Renderer traced = make_renderer();
    Renderer path = make_renderer(small(RenderMethod::path));
    for (const bool bends : {false, true}) {
        SCOPED_TRACE(bends);
        const Shot shot = smooth_shot(smooth_pond(bends));
        const Image truth = truth_of(shot, 256, small().size);
        traced.cut();
        const Image quick = radiance_after(traced, shot, 32);
        EXPECT_NEAR(mean_luminance(quick) / mean_luminance(truth), 1, 0.05);
        EXPECT_LT(difference(quick, truth, 0).rms, 0.04);
        path.cut();
        const Image slow = radiance_after(path, shot, 64);
        EXPECT_NEAR(mean_luminance(slow) / mean_luminance(truth), 1, 0.02);
        EXPECT_LT(difference(slow, truth, 0).rms, 0.02);
    }

    // The same shaders serve, which saves compiling others.
    Shot cave = smooth_shot(thin_cave());
    const Camera inside = std::exchange(cave.camera, {{-30, 1, 0}, {0, 0, 0}, 60});
    EXPECT_GT(mean_luminance(radiance_after(traced, cave, 8)), 0.2);
    cave.camera = inside;
    for (Renderer* const renderer : {&traced, &path}) {
        renderer->cut();
        EXPECT_EQ(mean_luminance(radiance_after(*renderer, cave, 16)), 0);
    }
}

TEST_F(GpuSmooth, AWorldShowsItOnEveryLevelAndAfterAnEdit) {
    Scene scene{
        .shape = field::heightfield(20 * field::sin(0.03 * field::x()) * field::sin(0.02 * field::z())).as(1),
        .smooth = true};
    must(scene.materials.add({.name = "rock"}));
    World world = must(World::create(scene));
    const LoaderId id =
        must(world.add_loader({.position = {0, 40, 0}, .view_distance = 700, .chunks_across = 4}));
    world.wait();
    Renderer renderer = make_renderer(small(RenderMethod::traced, DebugView::normals));
    const Camera camera{{0, 110, 60}, {0, 0, -100}, 50};
    for (const bool edited : {false, true}) {
        if (edited) {
            Edit edit = world.edit();
            must(edit.add(field::sphere(25).translate(0, 40, -40).as(1)));
            must(world.commit(edit));
            world.update();
        }
        const Shot shot{scene, must(world.snapshot(id)), camera};
        const Snapshot smooth = shot.voxels.smoothed();
        const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
            smooth.trace(rays, hits);
            return Result<>();
        };
        const Image normals =
            must(render_pass(SurfacePass::normal, smooth, trace, scene.materials, camera, small().size));
        renderer.cut();
        const Image shown = radiance_after(renderer, shot, 8);
        double error = 0;
        for (std::size_t i = 0; i < shown.pixels().size(); ++i) {
            const glm::vec3 expected = 0.5f * glm::vec3(normals.pixels()[i]) + 0.5f;
            error += glm::distance(glm::pow(glm::vec3(shown.pixels()[i]), glm::vec3(1 / 2.2f)),
                                   expected * normals.pixels()[i].a);
        }
        EXPECT_LT(error / static_cast<double>(shown.pixels().size()), 0.02) << edited;
    }
}

}  // namespace
}  // namespace karst::test
