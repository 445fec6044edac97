// The GPU's light against closed forms and the CPU path tracer. "./dev bench" makes the long comparisons.
#include "gpu/gpu_test.h"
#include "light_trials.h"

namespace karst::test {
namespace {

class GpuLight : public GpuTest {
protected:
    /// Both of the GPU's methods, in mean and pixel by pixel.
    void expect_as_on_the_cpu(const Shot& shot, double rms) {
        const Image truth = truth_of(shot, 512, small().size);
        Renderer renderer = make_renderer();
        const Image traced = radiance_after(renderer, shot, 32);
        EXPECT_NEAR(mean_luminance(traced) / mean_luminance(truth), 1, 0.1);
        EXPECT_LT(difference(traced, truth, shot.scene.exposure).rms, rms);
        must(renderer.configure(small(RenderMethod::path)));
        const Image path = radiance_after(renderer, shot, 192);
        EXPECT_NEAR(mean_luminance(path) / mean_luminance(truth), 1, 0.02);
        EXPECT_LT(difference(path, truth, shot.scene.exposure).rms, rms);
    }
};

TEST_F(GpuLight, AGlowingRoomSumsItsBounces) {
    Studio studio;
    studio.add_room({{-9, -7, -12}, {10, 8, 11}}, {.color = glm::vec3(0.75f), .emission = glm::vec3(0.1f)});
    studio.camera = {{1, 2, 3}, {0, 0, -9}, 70};
    Renderer renderer = make_renderer();
    EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot_of(studio), 32)), 0.1 / (1 - 0.75), 0.02);
}

TEST_F(GpuLight, ARoomWithARedWall) {
    const Shot shot = bench::load_shot("red-wall");
    const Image truth = truth_of(shot, 384);
    Renderer renderer = make_renderer(lab_settings());
    const Image still = radiance_after(renderer, shot, 32);
    EXPECT_NEAR(mean_luminance(still) / mean_luminance(truth), 1, 0.1);
    EXPECT_LT(difference(still, truth, 0).rms, 0.04);
    EXPECT_LT(difference(still, radiance_after(renderer, shot, 1), 0).mean, 0.5 / 255);
    renderer.cut();
    EXPECT_LT(difference(radiance_after(renderer, shot, 32, bench::walking_step(shot.camera)), truth, 0).rms,
              0.06);
}

TEST_F(GpuLight, LampLightSettlesSoonAfterATurn) {
    Studio studio;
    studio.add({{-60, -2, -60}, {60, 0, 60}}, {});
    for (int i = 0; i < 12; ++i) {
        const VoxelPos foot{-20 + 11 * (i % 4), 0, -22 + 3 * i};
        const glm::vec3 glow = i % 3 == 0 ? glm::vec3(1, 6, 24) : glm::vec3(24, 8, 1);
        studio.add(Box::cube(foot + glm::ivec3(0, 2, 0), 2), {.emission = glow});
        studio.add(Box::cube(foot + glm::ivec3(4, 0, 1), 3), {});
    }
    const Camera ahead{{6, 16, 30}, {0, 0, 0}, 50};
    studio.camera = ahead;
    Shot shot = shot_of(studio);
    const Image truth = truth_of(shot, 1024, small().size);
    Renderer renderer = make_renderer();
    shot.camera.target = {12, 0, 60};
    static_cast<void>(radiance_after(renderer, shot, 16));
    shot.camera = ahead;
    const Image soon = radiance_after(renderer, shot, 8);
    EXPECT_NEAR(mean_luminance(soon) / mean_luminance(truth), 1, 0.03);
    EXPECT_LT(difference(soon, truth, 0).rms, 0.035);
}

TEST_F(GpuLight, LampsOfAnySizeKeepTheirLightAndTheirOutlines) {
    for (const double distance : {25.0, 60.0, 100.0, 180.0}) {
        Studio studio;
        for (int i = 0; i < 15; ++i)
            studio.add(Box::cube({-17 + 8 * (i % 5), -9 + 8 * (i / 5), 0}, 2),
                       {.color = glm::vec3(0), .emission = glm::vec3(20)});
        studio.camera = {distance * glm::dvec3(0.3, 0.2, 1), {0, 0, 0}, 50};
        const Shot shot = shot_of(studio);
        const Image truth = truth_of(shot, 1024, small().size);
        Renderer renderer = make_renderer();
        const Image soon = radiance_after(renderer, shot, 8);
        // Further away, a lamp is smaller than a pixel and has no outline.
        if (distance < 80) {
            EXPECT_LT(difference(soon, truth, 0).rms, 0.045) << distance;
        }
        EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot, 24)) / mean_luminance(truth), 1, 0.05)
            << distance;
    }
}

TEST_F(GpuLight, SmallLampsKeepTheirLightWhileTheirBackgroundRushesPast) {
    Studio studio;
    for (int i = 0; i < 45; ++i)
        studio.add(Box::cube({-45 + 11 * (i % 9), -23 + 11 * (i / 9), 0}, 2),
                   {.color = glm::vec3(0), .emission = glm::vec3(20)});
    studio.camera = {{0, 0, 100}, {0, 0, 0}, 50};
    const Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    // The camera swings from side to side about the lamps, so the sky moves by four pixels in each frame.
    double sum = 0;
    for (int frame = 0; frame < 40; ++frame) {
        Frame swung = shot.frame();
        swung.camera.eye.x += frame % 2 == 0 ? 5 : -5;
        must(renderer.draw(swung));
        if (frame >= 8) sum += mean_luminance(must(renderer.radiance()));
    }
    EXPECT_NEAR(sum / 32 / mean_luminance(truth_of(shot, 1024, small().size)), 1, 0.1);
}

TEST_F(GpuLight, GlassMetalTexturesAndFog) {
    Studio studio = yard();
    Image stripes(2, 4, {1, 0.2f, 0.1f, 1});
    stripes.at(0, 0) = stripes.at(1, 3) = {0.1f, 0.2f, 1, 1};
    studio.options.textures["stripes"] = std::make_shared<Image>(stripes);
    Material wall{.color = glm::vec3(0.8f), .texture_span = 6, .variation = 0.3f};
    wall.textures.fill("stripes");
    studio.add({{-20, 0, -12}, {20, 12, -10}}, wall);
    studio.add(Box::cube({-12, 0, -2}, 6), {.color = {0.9f, 0.7f, 0.3f}, .metallic = 1, .roughness = 0.4f});
    studio.add({{-20, 0, -10}, {-19, 12, 6}}, {.color = glm::vec3(0.9f), .metallic = 1});
    studio.add({{0, 0, 0}, {10, 6, 2}}, {.color = {0.5f, 0.9f, 0.7f}, .opacity = Opacity::translucent});
    studio.lighting.fog = {.distance = 70, .start = 5, .height = 2, .falloff = 9};
    expect_as_on_the_cpu(shot_of(studio), 0.04);
}

TEST_F(GpuLight, TurnedModelsShineAndShadeAtTheEdgeOfTheWorld) {
    constexpr int far = (1 << 30) - 200;
    Studio studio;
    studio.add({{far - 40, -2, -40}, {far + 40, 0, 40}}, {});
    const auto own = std::make_shared<MaterialTable>();
    must(own->add({.name = "lamp", .emission = {9, 5, 2}}));
    const ModelId cube = studio.models.add(cube_of(4, 1));
    for (int i = 0; i < 12; ++i) {
        const Pose pose{{far - 20 + 11.3 * (i % 4), 3, -20 + 4.1 * i},
                        rotation_from_degrees(9 * i, 20 * i, 0),
                        glm::dvec3(1, 0.7, -1.2)};
        must(studio.models.place({.model = cube, .pose = pose, .materials = i % 3 == 0 ? own : nullptr}));
    }
    studio.camera = {{far + 5, 30, 40}, {far, 0, 0}, 45};
    const Shot shot = shot_of(studio);
    // The CPU finds these emitters only by chance, so its picture is the noisier.
    expect_as_on_the_cpu(shot, 0.06);
}

TEST_F(GpuLight, APanoramaWithASunInItSeenOrthographically) {
    Studio studio = yard();
    studio.add(Box::cube({-4, 0, -4}, 8), {.color = {0.7f, 0.3f, 0.2f}});
    Image sky(32, 16, {0.1f, 0.15f, 0.3f, 1});
    sky.at(5, 4) = {200, 180, 150, 1};
    studio.lighting = {{.irradiance = glm::vec3(0)}, EnvironmentSky{std::make_shared<Image>(sky), 0.7f, 50}};
    studio.camera.projection = Projection::orthographic;
    expect_as_on_the_cpu(shot_of(studio), 0.04);
}

TEST_F(GpuLight, ASealedRoomIsBlackWhileItStreamsIn) {
    Renderer renderer = make_renderer(lab_settings());
    EXPECT_LT(bench::worst_leak(renderer, bench::Enclosure::room, std::array{10.0, 50.0}), 0.001);
}

TEST_F(GpuLight, TheCacheKeepsTheSidesOfAThinWallApart) {
    // One brick holds the floor on both sides, and the camera goes from one to the other with no cut.
    Studio studio = yard();
    studio.add_room({{-30, 0, -14}, {1, 9, 14}}, {.color = glm::vec3(0.7f)});
    studio.add({{2, 0, -3}, {9, 3, -2}}, {});
    studio.lighting.sun = Sun::daylight({1, 1, 0.5});
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    shot.camera = {{12, 6, 0}, {1, 0, 0}, 90};
    EXPECT_GT(mean_luminance(radiance_after(renderer, shot, 12)), 0.2);
    shot.camera = {{-4, 4, 0}, {1, 0, 0}, 90};
    EXPECT_EQ(mean_luminance(radiance_after(renderer, shot, 4)), 0);
}

TEST_F(GpuLight, FollowsARoof) {
    Renderer renderer = make_renderer();
    EXPECT_NEAR(bench::roof_response(renderer, true), 1, 0.1);
    EXPECT_NEAR(bench::roof_response(renderer, false), 1, 0.1);
}

TEST_F(GpuLight, FollowsAHatchOutOfSightAndATorchThatLeaves) {
    Studio studio = yard();
    studio.add_room({{-20, 0, -20}, {20, 16, 20}}, {.color = glm::vec3(0.7f)});
    fill(studio.volume, {{-5, 16, 8}, {5, 17, 18}}, air);
    studio.camera = {{0, 8, 2}, {0, 6, -20}, 60};
    const MaterialId glow = must(studio.materials.add({.name = "glow", .emission = glm::vec3(20)}));
    const InstanceId hatch = must(studio.models.place({studio.models.add(cube_of(12, 1)), {{16, 23, 13}}}));
    const InstanceId torch = must(studio.models.place({studio.models.add(cube_of(2, glow)), {{0, 8, 30}}}));
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    static_cast<void>(radiance_after(renderer, shot, 100));
    const auto slide = [&](InstanceId id, glm::dvec3 to) {
        const glm::dvec3 from = studio.models.instances().at(id).pose.position;
        for (int i = 1; i <= 8; ++i) {
            must(studio.models.move(id, {glm::mix(from, to, i / 8.0)}));
            shot.voxels = must(shot.voxels.with_models(studio.models, 0, shot.voxels));
            must(renderer.draw(shot.frame()));
        }
        const double soon = mean_luminance(radiance_after(renderer, shot, 24));
        static_cast<void>(radiance_after(renderer, shot, 60));
        return soon;
    };
    const double daylit = mean_luminance(truth_of(shot, 128, small().size));
    EXPECT_LT(slide(hatch, {0, 23, 13}), 0.1 * daylit);
    const double soon = slide(torch, {0, 8, 12});
    const double torchlit = mean_luminance(truth_of(shot, 512, small().size));
    EXPECT_NEAR(soon / torchlit, 1, 0.1);
    EXPECT_LT(slide(torch, {0, 8, 30}), 0.1 * torchlit);
    EXPECT_NEAR(slide(hatch, {16, 23, 13}) / daylit, 1, 0.1);
}

TEST_F(GpuLight, ARoomThatIsAModelIsBlackToo) {
    Studio studio = yard();
    Volume walls;
    fill(walls, {{-15, 0, -15}, {14, 10, 14}}, 1);
    fill(walls, {{-14, 0, -14}, {13, 9, 13}}, air);
    must(studio.models.place({studio.models.add(walls)}));
    studio.camera = {{34, 14, 36}, {0, 0, 0}, 50};
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    EXPECT_GT(mean_luminance(radiance_after(renderer, shot, 12)), 0.2);
    shot.camera = {{0, 4, 0}, {9, 0, 9}, 90};
    EXPECT_EQ(mean_luminance(radiance_after(renderer, shot, 4)), 0);
}

TEST_F(GpuLight, ChangesThatLightNothingMakeNoNoise) {
    Shot shot = bench::load_shot("red-wall");
    const MaterialId unused = must(shot.scene.materials.add({.name = "unused"}));
    Models models;
    const ModelId speck = models.add(cube_of(2, 1));
    Renderer renderer = make_renderer(lab_settings());
    Image last;
    for (int frame = 0; frame < 48; ++frame) {
        const InstanceId id = must(models.place({speck, {{0, 100, 0}}}));
        shot.voxels = must(shot.voxels.with_models(models, 0, shot.voxels));
        must(models.remove(id));
        must(shot.scene.materials.replace(
            unused, {.name = "unused", .emission = glm::vec3(static_cast<float>(frame))}));
        const Image now = radiance_after(renderer, shot, 1);
        if (frame > 32) {
            EXPECT_LT(difference(last, now, 0).mean, 0.5 / 255) << frame;
        }
        last = now;
    }
}

TEST_F(GpuLight, APassingModelLeavesNoTrail) {
    Renderer renderer = make_renderer(lab_settings());
    EXPECT_LT(bench::uncovered_error(renderer), 0.1);
}

TEST_F(GpuLight, FollowsTheSunANewColourAndAMovingLamp) {
    Studio studio = yard();
    studio.add({{-20, 0, -12}, {20, 12, -10}}, {});
    const MaterialId glow = must(studio.materials.add({.name = "glow", .emission = glm::vec3(30)}));
    const InstanceId lamp = must(studio.models.place({studio.models.add(cube_of(2, glow)), {{-30, 16, 0}}}));
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    const auto expect_settled = [&](const char* change) {
        const Image soon = radiance_after(renderer, shot, 16);
        renderer.cut();
        EXPECT_LT(difference(soon, radiance_after(renderer, shot, 64), 0).rms, 0.03) << change;
    };
    static_cast<void>(radiance_after(renderer, shot, 64));
    shot.scene.lighting.sun = Sun::daylight({1, -0.3, 0});
    expect_settled("night");
    must(shot.scene.materials.replace(1, {.name = "1", .color = {0.9f, 0.1f, 0.1f}}));
    expect_settled("a red floor");
    for (int x = -29; x < 20; ++x) {
        must(studio.models.move(lamp, {{x, 16, 0}}));
        shot.voxels = must(shot.voxels.with_models(studio.models, 0, shot.voxels));
        must(renderer.draw(shot.frame()));
    }
    expect_settled("the lamp");
}

TEST_F(GpuLight, EveryPresetAndUpscalingKeepTheLight) {
    const Shot shot = bench::load_shot("cave-mouth");
    const Image truth = truth_of(shot, 256);
    Renderer renderer = make_renderer();
    for (const auto& [quality, scale] :
         {std::pair(Quality::low, 1.0f), {Quality::medium, 1.0f}, {Quality::high, 0.5f}}) {
        RenderSettings settings = lab_settings();
        settings.quality = quality;
        settings.scale = scale;
        must(renderer.configure(settings));
        renderer.cut();
        const Image traced = radiance_after(renderer, shot, 48);
        EXPECT_NEAR(mean_luminance(traced) / mean_luminance(truth), 1, 0.1);
        EXPECT_LT(difference(traced, truth, shot.scene.exposure).rms, 0.06) << static_cast<int>(quality);
        EXPECT_EQ(renderer.stats().traced_size.width, 160 * scale);
    }
}

TEST_F(GpuLight, ItsTermsAddUp) {
    Studio studio = yard();
    studio.add(Box::cube({0, 30, 0}, 4), {.emission = glm::vec3(40)});
    studio.add({{-8, 0, -8}, {8, 1, 8}}, clear_glass());
    studio.add(Box::cube({-12, 0, -12}, 4), {});
    studio.camera = {{8, 14, 16}, {0, 0, 0}, 40};
    const Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    const double whole = mean_luminance(radiance_after(renderer, shot, 16));
    double sum = 0;
    for (const DebugView view :
         {DebugView::sun, DebugView::emitters, DebugView::bounces, DebugView::reflections}) {
        must(renderer.configure(small(RenderMethod::traced, view)));
        const double term = mean_luminance(radiance_after(renderer, shot, 16));
        EXPECT_GT(term, 0.005 * whole);
        sum += term;
    }
    EXPECT_NEAR(sum / whole, 1, 0.02);
}

}  // namespace
}  // namespace karst::test
