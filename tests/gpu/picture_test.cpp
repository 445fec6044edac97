// What the real-time renderer shows, apart from its light.
#include "gpu/gpu_test.h"
#include "karst/gpu/vulkan.h"
#include "karst/mesh/meshes.h"
#include "karst/render/display.h"
#include "support/textured_models.h"

namespace karst::test {
namespace {

using GpuPicture = GpuTest;

TEST_F(GpuPicture, FarTexturesAndVariationDoNotShimmer) {
    Studio studio = yard();
    Image chequer(8, 8, glm::vec4(1));
    for (int i = 0; i < 64; ++i) chequer.pixels()[i] = {glm::vec3((i + i / 8) % 2 == 0 ? 0.0f : 1.0f), 1};
    studio.options.textures["chequer"] = std::make_shared<Image>(chequer);
    studio.add({{-2000, 0, -2000}, {2000, 1, 2000}},
               {.color = glm::vec3(0.6f), .textures = {"", "", "", "chequer"}, .variation = 0.5f});
    studio.camera = {{0, 1000, 900}, {0, 0, 0}, 50};
    Renderer renderer = make_renderer(small(RenderMethod::traced, DebugView::albedo));
    const Image first_frame = radiance_after(renderer, shot_of(studio), 1);
    for (const glm::vec4& pixel : first_frame.pixels()) ASSERT_NEAR(pixel.g, 0.3, 0.03);
}

TEST_F(GpuPicture, ModelsShowTheirOwnTextures) {
    Studio studio = yard();
    studio.models = red_and_blue_cubes();
    studio.options.textures["wall"] = one_pixel({0, 1, 0, 1});
    studio.camera = {{0, 2, 20}, {0, 2, 4}, 5};
    const Shot shot = shot_of(studio);
    const Meshes meshes = Meshes::build(studio.volume, studio.materials, {.mesher = Mesher::blocks});
    Frame frame = shot.frame();
    frame.meshes = &meshes;
    for (const RenderMethod method : {RenderMethod::traced, RenderMethod::meshes}) {
        Renderer renderer = make_renderer(small(method, DebugView::albedo));
        must(renderer.draw(frame));
        const Image albedo = must(renderer.radiance());
        EXPECT_LT(glm::distance(glm::vec3(albedo.at(16, 18)), {1, 0, 0}), 0.02);
        EXPECT_LT(glm::distance(glm::vec3(albedo.at(48, 18)), {0, 0, 1}), 0.02);
    }
}

TEST_F(GpuPicture, AnOrthographicSkyHasNoGhosts) {
    Studio studio = yard();
    studio.volume = cube_of(2, must(studio.materials.add({.name = "white", .color = glm::vec3(1)})));
    studio.camera = {{7, 9, 11}, {0, 0, 0}, 30, Projection::orthographic};
    const Shot shot = shot_of(studio);
    const Meshes meshes = Meshes::build(studio.volume, studio.materials, {.mesher = Mesher::blocks});
    Frame frame = shot.frame();
    frame.meshes = &meshes;
    for (const RenderMethod method : {RenderMethod::traced, RenderMethod::meshes}) {
        Renderer renderer = make_renderer(small(method, DebugView::albedo));
        must(renderer.draw(frame));
        const Image first = must(renderer.radiance());
        for (int i = 0; i < 6; ++i) must(renderer.draw(frame));
        const Image later = must(renderer.radiance());
        // A pixel that is two or more from the cube stays as the sky is.
        int ghosts = 0;
        for (int y = 2; y < first.height() - 2; ++y) {
            for (int x = 2; x < first.width() - 2; ++x) {
                bool is_sky = true;
                for (int i = 0; i < 25; ++i)
                    is_sky = is_sky && first.at(x + i % 5 - 2, y + i / 5 - 2) == first.at(0, 0);
                ghosts += is_sky && glm::distance(later.at(x, y), first.at(x, y)) > 0.01 ? 1 : 0;
            }
        }
        EXPECT_EQ(ghosts, 0);
    }
}

TEST_F(GpuPicture, MovingModelsStaySharp) {
    Studio studio = yard();
    const MaterialId speckled = must(studio.materials.add({.name = "speckled", .variation = 0.9f}));
    const InstanceId cube = must(studio.models.place({studio.models.add(cube_of(16, speckled))}));
    studio.camera = {{0, 9, 18}, {0, 9, 0}, 40};
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer(small(RenderMethod::traced, DebugView::albedo));
    for (int frame = -16; frame <= 0; ++frame) {
        must(studio.models.move(cube, {{0.15 * frame, 9, 0}, rotation_from_degrees(0, 0, frame)}));
        shot.voxels = must(shot.voxels.with_models(studio.models, 0, shot.voxels));
        must(renderer.draw(shot.frame()));
    }
    const Image moving = must(renderer.radiance());
    renderer.cut();
    EXPECT_LT(difference(moving, radiance_after(renderer, shot, 32), 0).mean, 0.02);
}

TEST_F(GpuPicture, FoliageGrowsOnOpenGroundAndSways) {
    Studio studio = yard();
    studio.add({{-6, 0, -6}, {6, 1, 6}}, {.color = {0, 1, 0}, .foliage = {1, 0.2f}});
    studio.camera = {{0, 1.5, 14}, {0, 1.5, 0}, 20};
    RenderSettings settings = small(RenderMethod::traced, DebugView::albedo);
    settings.foliage = true;
    Renderer renderer = make_renderer(settings);
    const auto view = [&](double seconds = 0) {
        Shot shot = shot_of(studio);
        shot.scene.voxel_size = 0.25;
        renderer.cut();
        must(renderer.draw({shot.voxels, shot.scene, shot.camera, seconds}));
        return must(renderer.radiance());
    };
    // The upper half of the picture is above the ground.
    const auto green_above = [&] {
        const Image image = view();
        return std::ranges::count_if(image.pixels().first(std::size_t{64} * 17),
                                     [](glm::vec4 p) { return p.g > 0.6f && p.r == 0; });
    };
    EXPECT_GT(green_above(), 50);
    const Image calm = view();
    EXPECT_EQ(difference(calm, view(), 0).mean, 0);
    EXPECT_GT(difference(calm, view(0.7), 0).mean, 0.002);
    studio.camera = {{0, 1.5, 140}, {0, 1.5, 0}, 2};
    EXPECT_EQ(green_above(), 0) << "far away";
    studio.camera = {{0, 1.5, 14}, {0, 1.5, 0}, 20};
    EXPECT_GT(green_above(), 50);
    fill(studio.volume, {{-6, 0, -6}, {6, 1, 6}}, air);
    EXPECT_EQ(green_above(), 0) << "dug";
}

TEST_F(GpuPicture, TheEyeAdaptsSlowlyAndWithinLimits) {
    Studio studio = yard();
    studio.camera = {{0, 10, 0}, {0, 20, 1}, 30};
    studio.lighting = {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(0.2f)}};
    Shot shot = shot_of(studio);
    RenderSettings settings = small();
    settings.darken_stops = 1;
    settings.brighten_stops = 3;
    Renderer renderer = make_renderer(settings);
    const auto expect_stops = [&](float sky, double seconds, float least, float most) {
        shot.scene.lighting.sky = UniformSky{glm::vec3(sky)};
        for (int i = 0; i < 6; ++i) must(renderer.draw({shot.voxels, shot.scene, shot.camera, seconds / 6}));
        const Image radiance(1, 1, {sky, sky, sky, 1});
        const float shown = must(renderer.picture()).at(9, 9).g;
        EXPECT_GT(shown, tone_map(radiance, least - 0.02f).at(0, 0).g) << sky;
        EXPECT_LT(shown, tone_map(radiance, most + 0.02f).at(0, 0).g) << sky;
    };
    expect_stops(0.2f, 1, 0, 0);
    expect_stops(0.001f, 0.2, 0.3f, 1.5f);
    expect_stops(0.001f, 20, 3, 3);
    expect_stops(0.05f, 20, 1, 1);
    expect_stops(1.6f, 20, -1, -1);
}

TEST_F(GpuPicture, BloomSpreadsLightInThePictureAlone) {
    Studio studio;
    studio.add(Box::cube({-1, -1, -30}, 2), {.emission = glm::vec3(50)});
    RenderSettings settings = small();
    settings.bloom = 0.1f;
    Renderer renderer = make_renderer(settings);
    EXPECT_EQ(radiance_after(renderer, shot_of(studio), 2).at(40, 18).g, 0);
    const Image picture = must(renderer.picture());
    EXPECT_GT(picture.at(40, 18).g, 0.01);
    EXPECT_GT(picture.at(40, 18).g, 2 * picture.at(55, 18).g);
}

TEST_F(GpuPicture, IsFinishedAsOnTheCpu) {
    Studio studio = yard();
    studio.add(Box::cube({-1, 2, 4}, 2), {.emission = {30, 12, 3}});
    RenderSettings settings = small();
    settings.size = {128, 72};
    settings.bloom.reset();
    settings.transparent = true;
    Renderer renderer = make_renderer(settings);
    Shot shot = shot_of(studio);
    for (const ToneCurve curve :
         {ToneCurve::filmic, ToneCurve::aces, ToneCurve::reinhard, ToneCurve::linear}) {
        shot.scene.finish = {.bloom = 0.2f, .vignette = 0.7f, .contrast = 1.3f, .curve = curve};
        const Image radiance = radiance_after(renderer, shot, 1);
        const Image expected = must(finish_picture(radiance, shot.scene.finish));
        const Image picture = must(renderer.picture());
        float worst = 0;
        for (std::size_t i = 0; i < picture.pixels().size(); ++i)
            worst = std::max(worst, glm::distance(picture.pixels()[i], expected.pixels()[i]));
        EXPECT_LT(worst, 0.05f) << static_cast<int>(curve);
    }
}

TEST_F(GpuPicture, SeesThroughManyPanesAndKeepsItsHistory) {
    Studio studio;
    studio.lighting.sky = UniformSky{};
    studio.camera.fov_deg = 5;
    Renderer renderer = make_renderer();
    static_cast<void>(radiance_after(renderer, shot_of(studio), 3));
    for (int z = 0; z < 9; ++z) studio.add({{-9, -9, -2 * z}, {9, 9, 1 - 2 * z}}, clear_glass());
    RenderSettings settings = small();
    settings.scale = 0.5f;
    must(renderer.configure(settings));
    EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot_of(studio), 4)), 1, 0.02);
    EXPECT_EQ(renderer.stats().frames, 7);
}

TEST_F(GpuPicture, RunsOnABorrowedDevice) {
    const GpuDevice borrowed = must(borrow_device(handles_of(device())));
    Renderer renderer = must(Renderer::create(borrowed, small()));
    Renderer own = make_renderer();
    const Shot shot = shot_of(yard());
    EXPECT_EQ(difference(radiance_after(renderer, shot, 2), radiance_after(own, shot, 2), 0).mean, 0);
    EXPECT_TRUE(fails_with(borrow_device({}), "null"));
    EXPECT_TRUE(fails_with(draw_to(renderer, shot.frame(), {}), "no pixels"));
}

TEST_F(GpuPicture, TheSkyCanBeClear) {
    Studio studio = yard();
    studio.camera = {{0, 3, 20}, {0, 3, 0}, 50};
    for (const RenderMethod method : {RenderMethod::traced, RenderMethod::path}) {
        RenderSettings settings = small(method);
        settings.transparent = true;
        Renderer renderer = make_renderer(settings);
        const Image image = radiance_after(renderer, shot_of(studio), 2);
        EXPECT_EQ(image.at(30, 2), glm::vec4(0));
        EXPECT_NEAR(image.at(30, 33).a, 1, 1e-5);
    }
}

TEST_F(GpuPicture, IsTheSameEachTimeAndThePathTracerStartsAgainOnAChange) {
    Studio studio = yard();
    studio.add({{-9, 6, -9}, {9, 7, 9}}, {});
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    Renderer other = make_renderer();
    const Image first = radiance_after(renderer, shot, 6);
    const Image second = radiance_after(other, shot, 6);
    EXPECT_TRUE(std::ranges::equal(first.pixels(), second.pixels()));
    EXPECT_EQ(renderer.stats().passes.at(1).name, "surfaces");
    must(renderer.configure(small(RenderMethod::path)));
    static_cast<void>(radiance_after(renderer, shot, 5));
    EXPECT_EQ(renderer.stats().frames, 5);
    shot.camera.eye.x += 1;
    static_cast<void>(radiance_after(renderer, shot, 2));
    EXPECT_EQ(renderer.stats().frames, 2);
}

}  // namespace
}  // namespace karst::test
