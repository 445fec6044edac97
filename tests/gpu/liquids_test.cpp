// Liquids that fill a part of a voxel or share one, on the GPU, against brute force and the CPU.
#include "gpu/gpu_test.h"
#include "karst/field/generator.h"
#include "karst/gpu/tracer.h"
#include "render/wet_studio.h"
#include "voxel/liquid_rewrite.h"

namespace karst::test {
namespace {

using GpuLiquids = GpuTest;

TEST_F(GpuLiquids, TheTracerMeetsThem) {
    Random random(1);
    const WetJumble jumble(Box::cube({-4, -4, -4}, 8), random);
    const Snapshot snapshot = must(Snapshot::build(jumble.volume)).with_shapes(jumble.materials);
    const std::vector<Ray> rays = jumble.rays(3000, random);
    std::vector<Hit> hits(rays.size());
    must(must(GpuTracer::create(device(), snapshot)).trace(rays, hits));
    jumble.expect_right(snapshot, rays, hits);
}

/// Each material glows in a colour of its own and reflects nothing, so a picture shows what each ray meets,
/// and by its tint how far it has gone in the water.
void add_glowing(const MaterialTable& materials, Random& random, MaterialTable& glowing) {
    for (std::size_t i = 1; i < materials.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        Material material = materials[id];
        const bool is_clear = material.opacity == Opacity::translucent;
        const glm::vec3 color(random.real(0.1, 1), random.real(0.1, 1), random.real(0.1, 1));
        material.color = is_clear ? color : glm::vec3(0);
        material.emission = is_clear ? glm::vec3(0) : color;
        material.ior = 1;
        material.tint_depth = 0.5f;
        must(glowing.add(material));
    }
}

TEST_F(GpuLiquids, ShadersMeetThemInBlocksAndOnSmoothGround) {
    Random random(2);
    const WetJumble jumble({{-4, -3, -4}, {3, 2, 2}}, random);
    Shot shot{{}, must(Snapshot::build(jumble.volume)), {{4, 6, 9}, {0, 0, 0}, 35}};
    add_glowing(jumble.materials, random, shot.scene.materials);
    shot.scene.lighting = {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(1)}};
    Renderer renderer = make_renderer(small(RenderMethod::path));
    EXPECT_LT(difference(radiance_after(renderer, shot, 64), truth_of(shot, 256, small().size), 0).rms,
              0.012);

    const field::Shape bowl = field::subtract(field::plane(1.3), field::sphere(9).translate(0, 6, 0));
    Volume ground = must(must(Generator::create(bowl.as(WetJumble::rock), jumble.materials, {.smooth = true}))
                             .volume(Box::cube({-12, -12, -12}, 24)));
    fill(ground, {{0, -3, 0}, {2, 1, 2}}, WetJumble::kelp);
    pour(ground, {{-12, -12, -12}, {12, -1, 12}}, {WetJumble::brine, 256}, jumble.materials);
    pour(ground, {{-12, -1, -12}, {12, 0, 12}}, {WetJumble::brine, 90}, jumble.materials);
    shot.voxels = must(Snapshot::build_smooth(ground, jumble.materials));
    EXPECT_LT(difference(radiance_after(renderer, shot, 64), truth_of(shot, 256, small().size), 0).rms,
              0.012);
}

TEST_F(GpuLiquids, AreLitInRealTimeAsOnTheCpu) {
    Studio pool = wet_yard(clear_liquid({0.1f, 0.5f, 0.8f}, 1.33f));
    pool.lighting.sky = UniformSky{glm::vec3(1)};
    Studio lava =
        wet_yard({.color = glm::vec3(0.1f), .emission = {1, 0.4f, 0.1f}, .state = MatterState::liquid});
    add_material(lava, clear_glass());  // So that one set of shaders draws both.
    Renderer renderer = make_renderer();
    for (const Shot& shot : {shot_of(lava), shot_of(pool)}) {
        const Image truth = truth_of(shot, 256, small().size);
        renderer.cut();
        const Image quick = radiance_after(renderer, shot, 32);
        EXPECT_NEAR(mean_luminance(quick) / mean_luminance(truth), 1, 0.1);
        EXPECT_LT(difference(quick, truth, 0).rms, 0.04);
    }
}

TEST_F(GpuLiquids, ANewAmountAloneRestartsThePathTracer) {
    Studio studio;
    Material water = clear_liquid(glm::vec3(0.5f));
    water.tint_depth = 1;
    const MaterialId id = add_material(studio, water);
    studio.lighting.sky = UniformSky{glm::vec3(1)};
    studio.camera = {{0.5, 9, 0.51}, {0.5, 0, 0.5}, 0.5};
    Renderer renderer = make_renderer(small(RenderMethod::path));
    for (const int amount : {64, 192}) {
        pour(studio.volume, Box::cube({}, 1), {id, amount}, studio.materials);
        EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot_of(studio), 2)),
                    std::pow(0.5, amount / 256.0), 0.003);
    }
}

/// Against the CPU's picture of the same voxels with no levels and nothing shared.
TEST_F(GpuLiquids, OneThatIsFrozenOrHasAShapeHasNoLevel) {
    Random random(3);
    const WetJumble jumble({{-4, -3, -4}, {3, 2, 2}}, random);
    const Volume dry = rewritten_levels(jumble.volume, [](LiquidCell cell) { return LiquidCell{cell.id}; });
    Renderer renderer = make_renderer(small(RenderMethod::path));
    for (const bool is_frozen : {true, false}) {
        Shot shot{{}, must(Snapshot::build(dry)), {{4, 6, 9}, {0, 0, 0}, 35}};
        add_glowing(jumble.materials, random, shot.scene.materials);
        for (const MaterialId id : {WetJumble::brine, WetJumble::lava}) {
            Material material = shot.scene.materials[id];
            if (is_frozen) material.state = MatterState::solid;
            if (!is_frozen) material = of_boxes({{{0, 0, 0}, {0.5f, 0.75f, 1}}}, material);
            must(shot.scene.materials.replace(id, material));
        }
        shot.scene.lighting = {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(1)}};
        const Image truth = truth_of(shot, 256, small().size);
        shot.voxels = must(Snapshot::build(jumble.volume));
        EXPECT_LT(difference(radiance_after(renderer, shot, 64), truth, 0).rms, 0.012) << is_frozen;
    }
}

}  // namespace
}  // namespace karst::test
