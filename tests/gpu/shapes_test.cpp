// Shaped blocks on the GPU, against the CPU.
#include "gpu/gpu_test.h"
#include "karst/gpu/tracer.h"
#include "support/shaped_blocks.h"

namespace karst::test {
namespace {

using GpuShapes = GpuTest;

TEST_F(GpuShapes, TheTracerMeetsThem) {
    const ShapedBlocks blocks;
    Random random(5);
    const Box box = Box::cube({-6, -6, -6}, 12);
    const Snapshot snapshot =
        must(Snapshot::build(blocks.jumble(box, 0.3, random))).with_shapes(blocks.materials, blocks.textures);
    std::vector<Ray> rays(2000);
    for (Ray& ray : rays) ray = {random.point(box), random.direction()};
    std::vector<Hit> hits(rays.size());
    must(must(GpuTracer::create(device(), snapshot)).trace(rays, hits));
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Hit expected = snapshot.trace(rays[i]);
        ASSERT_EQ(hits[i].voxel, expected.voxel) << i;
        ASSERT_EQ(hits[i].part, expected.part) << i;
        ASSERT_NEAR(std::min(hits[i].distance, 99.0f), std::min(expected.distance, 99.0f), 1e-3) << i;
    }
}

/// A jumble and a turned copy of it, behind panes and water, under a torch. Glass that bends light makes
/// sparks of small lights in any path tracer, so then the sky is the main light.
Studio shaped_yard(bool bends) {
    const ShapedBlocks blocks;
    Random random(6);
    Studio studio;
    studio.materials = blocks.materials;
    studio.options.textures = blocks.textures;
    studio.volume = blocks.jumble({{-4, 0, -2}, {0, 3, 2}}, 0.6, random);
    must(studio.models.place({.model = studio.models.add(studio.volume),
                              .pose = {{4, 0.1, -2}, rotation_from_degrees(0, 30, 0), {0.8, 1, 1}},
                              .materials = std::make_shared<MaterialTable>(blocks.materials)}));
    studio.add({{-20, -1, -20}, {20, 0, 20}}, {});
    const Material tinted{.color = {0.3f, 0.9f, 0.6f},
                          .opacity = Opacity::translucent,
                          .ior = bends ? 1.5f : 1,
                          .tint_depth = 0.5f};
    studio.add({{1, 0, 2}, {4, 2, 3}}, of_boxes({{{0, 0, 0.25f}, {1, 1, 0.5f}}}, tinted));
    studio.add({{-3, 0, 2}, {-1, 1, 3}}, clear_glass(bends ? 1.33f : 1));
    studio.add(Box::cube({0, 6, 2}, 1), of_boxes({{{0.4f, 0, 0.4f}, {0.6f, 0.6f, 0.6f}}},
                                                 {.emission = glm::vec3(4, 3, 1) * (bends ? 0.5f : 100)}));
    studio.lighting = {{.irradiance = glm::vec3(bends ? 0 : 1.5f)}, UniformSky{glm::vec3(bends ? 1 : 0.2f)}};
    studio.camera = {{0.5, 4.5, 8}, {0, 1, 0}, 35};
    return studio;
}

TEST_F(GpuShapes, AreLitAsOnTheCpu) {
    Renderer traced = make_renderer();
    Renderer path = make_renderer(small(RenderMethod::path));
    for (const bool bends : {false, true}) {
        SCOPED_TRACE(bends);
        const Shot shot = shot_of(shaped_yard(bends));
        const Image truth = truth_of(shot, 512, small().size);
        traced.cut();
        const Image quick = radiance_after(traced, shot, 32);
        EXPECT_NEAR(mean_luminance(quick) / mean_luminance(truth), 1, 0.1);
        EXPECT_LT(difference(quick, truth, 0).rms, 0.04);
        path.cut();
        const Image slow = radiance_after(path, shot, 192);
        EXPECT_NEAR(mean_luminance(slow) / mean_luminance(truth), 1, 0.02);
        EXPECT_LT(difference(slow, truth, 0).rms, 0.02);
    }
}

TEST_F(GpuShapes, TheSunShinesThroughTheHolesOfLeaves) {
    Studio studio = yard();
    Image lattice(2, 2, glm::vec4(1));
    lattice.at(0, 0) = lattice.at(0, 1) = glm::vec4(0);
    studio.options.textures["lattice"] = std::make_shared<Image>(lattice);
    Material leaves{.opacity = Opacity::cut_out};
    leaves.textures.fill("lattice");
    studio.add({{-30, 12, -30}, {30, 13, 30}}, leaves);
    studio.lighting = {{.direction = {0, 1, 0}}, UniformSky{glm::vec3(0)}};
    studio.camera = {{0, 10, 1}, {0, 0, 0}, 60};
    const Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    const double truth = mean_luminance(truth_of(shot, 32, small().size));
    ASSERT_GT(truth, 0.05);
    EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot, 16)) / truth, 1, 0.1);
}

TEST_F(GpuShapes, ARoomRoofedWithSlabsIsBlack) {
    Studio studio = yard();
    studio.add_room({{-6, 0, -6}, {6, 5, 6}}, {.color = glm::vec3(0.8f)});
    studio.add({{-6, 5, -6}, {6, 6, 6}}, of_boxes({{{0, 0.25f, 0}, {1, 0.5f, 1}}}));
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    EXPECT_GT(mean_luminance(radiance_after(renderer, shot, 8)), 0.2);
    shot.camera = {{-4, 2, 0}, {1, 4, 0}, 90};
    EXPECT_EQ(mean_luminance(radiance_after(renderer, shot, 4)), 0);
}

}  // namespace
}  // namespace karst::test
