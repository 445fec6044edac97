// Pictures of meshes, against those of rays and against closed forms.
#include <glm/common.hpp>
#include <numbers>

#include "gpu/gpu_test.h"
#include "karst/mesh/meshes.h"
#include "karst/world/world.h"
#include "support/model_edits.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

class MeshesOnTheGpu : public GpuTest {
protected:
    static RenderSettings for_meshes(DebugView view = DebugView::none) {
        RenderSettings settings = small(RenderMethod::meshes, view);
        settings.quality = Quality::medium;
        return settings;
    }

    static Image draw(Renderer& renderer, const Shot& shot, const Meshes& meshes, int frames) {
        Frame frame = shot.frame();
        frame.meshes = &meshes;
        for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
        return must(renderer.radiance());
    }

    [[nodiscard]] Image picture_of(const Studio& studio, DebugView view = DebugView::none,
                                   Mesher mesher = Mesher::blocks, int frames = 1) const {
        Renderer renderer = make_renderer(for_meshes(view));
        return draw(renderer, shot_of(studio), Meshes::build(studio.volume, studio.materials, {mesher}),
                    frames);
    }

    static glm::vec3 middle_of(const Image& image) { return image.at(image.width() / 2, image.height() / 2); }

    static double share_unlike(const Image& a, const Image& b, float tolerance) {
        double unlike = 0;
        for (std::size_t i = 0; i < a.pixels().size(); ++i)
            unlike += glm::distance(a.pixels()[i], b.pixels()[i]) > tolerance ? 1 : 0;
        return unlike / static_cast<double>(a.pixels().size());
    }
};

TEST_F(MeshesOnTheGpu, BlocksAndModelsLookAsTheyDoToRays) {
    Studio studio = yard();
    Image checks(2, 2, glm::vec4(1));
    checks.at(0, 0) = {1, 0, 0, 1};
    checks.at(1, 1) = glm::vec4(0);
    studio.options.textures["checks"] = std::make_shared<Image>(checks);
    const std::array<std::string, 6> all_faces{"checks", "checks", "checks", "checks", "checks", "checks"};
    studio.add({{-8, 0, 2}, {-2, 3, 8}}, {.textures = all_faces, .texture_span = 4});
    studio.add({{2, 0, 6}, {5, 3, 9}},
               {.opacity = Opacity::cut_out, .textures = all_faces, .hides_own_faces = false});
    studio.add(
        {{7, 0, 9}, {10, 1, 12}},
        {.color = {0, 1, 0}, .opacity = Opacity::cut_out, .textures = all_faces, .shape = BlockShape::cross});
    studio.add({{-2, 0, 10}, {3, 1, 14}},
               {.color = {0, 0, 1}, .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {0.5f, 0.75f, 1}}}});
    ASSERT_TRUE(studio.models.place(
        {studio.models.add(cube_of(4, 2)), {{6, 4, -4}, rotation_from_degrees(20, 30, 0), {-1.5, 1, 1}}}));
    Shot shot = shot_of(studio);
    shot.voxels = shot.voxels.with_shapes(shot.scene.materials, shot.scene.textures);
    const Meshes meshes = Meshes::build(studio.volume, studio.materials);
    Renderer renderer = make_renderer();
    for (const Projection projection : {Projection::perspective, Projection::orthographic}) {
        shot.camera.projection = projection;
        must(renderer.configure(small(RenderMethod::traced, DebugView::albedo)));
        const Image traced = radiance_after(renderer, shot, 1);
        must(renderer.configure(for_meshes(DebugView::albedo)));
        EXPECT_LT(share_unlike(draw(renderer, shot, meshes, 1), traced, 0.03f), 0.005);
    }
}

TEST_F(MeshesOnTheGpu, TheSunLightsAndShadesAsItDoesWhenTraced) {
    Studio studio = yard();
    studio.add({{-4, 0, -4}, {4, 9, 4}}, {});
    studio.lighting.sun = {glm::normalize(glm::vec3(-1, 1, -0.3f)), glm::vec3(3), 0.05f};
    Renderer traced = make_renderer(small(RenderMethod::traced, DebugView::sun));
    const Image truth = radiance_after(traced, shot_of(studio), 1);
    EXPECT_LT(share_unlike(picture_of(studio, DebugView::sun), truth, 0.03f), 0.025);
    EXPECT_GT(share_unlike(truth, Image(64, 36, truth.at(2, 33)), 0.03f), 0.1);
}

TEST_F(MeshesOnTheGpu, CloudsShadeAndLeavesGlowButNotIndoors) {
    Studio studio = yard();
    studio.lighting.sun = Sun::daylight({0, 1, -1});
    const float clear = middle_of(picture_of(studio, DebugView::sun)).g;
    studio.lighting.clouds.cover = 1;
    EXPECT_NEAR(middle_of(picture_of(studio, DebugView::sun)).g / clear, 0.12, 0.01);

    studio.lighting.clouds.cover = 1e-6f;
    studio.add({{-4, 0, 0}, {4, 8, 1}}, {.backlight = 0.5f});
    studio.camera = {{0, 4, 6}, {0, 4, 0}, 100};
    EXPECT_NEAR(middle_of(picture_of(studio, DebugView::sun)).g / clear, 0.5, 0.1);
    for (const Box wall : {Box{{-5, 0, -1}, {5, 9, 0}},
                           {{-5, 0, 8}, {5, 9, 9}},
                           {{-5, 0, -1}, {-4, 9, 9}},
                           {{4, 0, -1}, {5, 9, 9}},
                           {{-5, 8, -1}, {5, 9, 9}}})
        studio.add(wall, {});
    EXPECT_EQ(mean_luminance(picture_of(studio)), 0);
}

TEST_F(MeshesOnTheGpu, ASealedRoomIsBlackUntilALampIsLit) {
    Studio studio = yard();
    studio.lighting.fog.distance = 50;
    studio.add({{-12, 0, -12}, {12, 14, 12}}, {});
    fill(studio.volume, {{-10, 0, -10}, {10, 12, 10}}, air);
    studio.camera = {{7, 6, 7}, {0, 0, 0}, 80};
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth})
        EXPECT_EQ(mean_luminance(picture_of(studio, DebugView::none, mesher)), 0);
    studio.add(Box::cube({-3, 4, 3}, 1), {.emission = {8, 0, 0}});
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        const glm::vec3 floor = middle_of(picture_of(studio, DebugView::none, mesher));
        EXPECT_GT(floor.r, 0.005);
        EXPECT_EQ(floor.g, 0);
    }
}

TEST_F(MeshesOnTheGpu, WaterTintsByItsLevelFromAboveAndFromWithin) {
    Studio studio;
    studio.lighting.sky = UniformSky{glm::vec3(1)};
    constexpr Box pool{{-9, 0, -9}, {9, 1, 9}};
    studio.add(pool, {.color = {0.25f, 1, 1},
                      .opacity = Opacity::translucent,
                      .ior = 1,
                      .tint_depth = 1,
                      .state = MatterState::liquid});
    fill_cells(studio.volume, pool, {studio.volume.get({}), air, 128});
    // From where the eye is, and what is left of red after the water below it.
    for (const auto& [height, red] : {std::pair(5.0, 0.5), {0.75, 0.5}, {0.25, 0.707}}) {
        studio.camera = {{0.5, height, 0.5}, {0.5, -9, 0.51}, 1};
        for (const Mesher mesher : {Mesher::blocks, Mesher::smooth, Mesher::smooth_on_gpu}) {
            const glm::vec3 seen = middle_of(picture_of(studio, DebugView::none, mesher));
            EXPECT_NEAR(seen.r / seen.g, red, 0.02) << height;
        }
    }
}

TEST_F(MeshesOnTheGpu, GlassIsSeenInOrderAndTintsByItsThickness) {
    Studio studio;
    studio.lighting.sky = UniformSky{glm::vec3(1)};
    const auto pane = [](glm::vec3 color, glm::vec3 emission) {
        return Material{
            .color = color, .emission = emission, .opacity = Opacity::translucent, .ior = 1, .tint_depth = 4};
    };
    // They touch, and the nearer is in a later chunk and has a later id from one side only.
    studio.add({{-9, -9, -4}, {9, 9, 0}}, pane({0.5f, 1, 1}, glm::vec3(0)));
    studio.add({{-9, -9, 0}, {9, 9, 8}}, pane({1, 0.5f, 1}, {1, 0, 0}));
    studio.camera = {{0.5, 0.5, 40}, {0.5, 0.5, 0}, 1};
    EXPECT_LT(glm::distance(middle_of(picture_of(studio)), {1.5f, 0.25f, 1}), 0.02);
    studio.camera.eye.z = -40;
    EXPECT_LT(glm::distance(middle_of(picture_of(studio)), {1, 0.25f, 1}), 0.02);
}

TEST_F(MeshesOnTheGpu, ASmoothBallIsRoundFromEitherMesher) {
    Scene scene;
    scene.smooth = true;
    scene.shape = field::sphere(20).as(must(scene.materials.add({.name = "stone"})));
    Studio studio;
    studio.materials = scene.materials;
    studio.volume = must(must(World::create(scene)).volume(Box::world()));
    studio.camera = {{0, 0, 100}, {0, 0, 0}, 30, Projection::orthographic};
    const Image normals = picture_of(studio, DebugView::normals, Mesher::smooth, 4);
    const float voxels_a_pixel = 200 * std::tan(std::numbers::pi_v<float> / 12) / 36;
    for (const glm::ivec2 pixel : {glm::ivec2(32, 18), {24, 14}, {40, 24}}) {
        const glm::vec2 across = (glm::vec2(pixel) + 0.5f - glm::vec2(32, 18)) * voxels_a_pixel / 20.0f;
        const glm::vec3 shown =
            2.0f * glm::pow(glm::vec3(normals.at(pixel.x, pixel.y)), glm::vec3(1 / 2.2f)) - 1.0f;
        EXPECT_LT(glm::distance(shown, {across.x, -across.y, std::sqrt(1 - glm::dot(across, across))}), 0.06);
    }
    EXPECT_EQ(share_unlike(picture_of(studio, DebugView::normals, Mesher::smooth_on_gpu, 4), normals, 0.02f),
              0);
}

TEST_F(MeshesOnTheGpu, ARecolourRebuildsAndUploadsNothingInAnyRenderer) {
    Scene scene;
    scene.shape = field::sphere(9).as(1);
    scene.smooth = true;
    ASSERT_TRUE(scene.materials.add({.name = "ball", .color = {0.8f, 0, 0}}));
    for (const auto& [method, mesher] : {std::pair(RenderMethod::traced, Mesher::none),
                                         {RenderMethod::path, Mesher::none},
                                         {RenderMethod::meshes, Mesher::blocks},
                                         {RenderMethod::meshes, Mesher::smooth}}) {
        World world = must(World::create(scene));
        const LoaderId loader = must(world.add_loader({{0, 0, 0}, 60, 6, mesher}));
        Renderer renderer = make_renderer(mesher == Mesher::none ? small(method) : for_meshes());
        const auto middle = [&] {
            world.wait();
            renderer.cut();
            return middle_of(
                draw(renderer, {world.scene(), must(world.snapshot(loader)), {{14, 22, 26}, {0, 0, 0}, 45}},
                     world.meshes(loader).value_or(Meshes()), 1));
        };
        EXPECT_EQ(middle().g, 0);
        EXPECT_GT(renderer.stats().uploaded_bytes, 0);
        const Snapshot trees = must(world.snapshot(loader));
        const Meshes meshes = world.meshes(loader).value_or(Meshes());
        const Chunk voxels = *world.current_chunk({});

        must(world.set_material(1, {.name = "ball", .color = {0, 0.8f, 0}}));
        const glm::vec3 color = middle();
        EXPECT_GT(color.g, color.r + 0.01);
        EXPECT_EQ(renderer.stats().uploaded_bytes, 0);
        EXPECT_EQ(&accel_of(must(world.snapshot(loader))), &accel_of(trees));
        EXPECT_TRUE(std::ranges::equal(world.meshes(loader).value_or(Meshes()).chunks(), meshes.chunks()));
        EXPECT_TRUE(world.current_chunk({})->ids.section(0).shares(voxels.ids.section(0)));
    }
}

TEST_F(MeshesOnTheGpu, AnEditOfAModelUploadsOnlyItsVolumeInAnyRenderer) {
    Random random(1);
    ModelSet set = asset_of(2);
    for (int i = 0; i < 3000; ++i) set.models[0].set(random.voxel({{0, 0, -40}, {40, 40, -10}}), 1);
    set.models[1].set({}, 1);
    must(set.materials.replace(2, {.name = "green", .color = {0, 0.8f, 0}}));
    ModelSet edited = set;
    fill(edited.models[1], Box::cube({}, 4), 2);
    for (const RenderSettings& settings : {small(RenderMethod::traced), for_meshes()}) {
        Scene scene;
        const ModelId id = must(scene.models.add(set));
        must(scene.models.place({.model = id}));
        Renderer renderer = make_renderer(settings);
        Snapshot voxels;
        const auto middle = [&] {
            voxels = must(Snapshot().with_models(scene.models, 0, voxels));
            renderer.cut();
            return middle_of(draw(renderer, {scene, voxels, {{9, 13, 15}, {2, 2, 2}, 45}}, Meshes(), 1));
        };
        middle();
        const std::size_t whole = renderer.stats().uploaded_bytes;
        must(scene.models.set(id, edited));
        const glm::vec3 color = middle();
        EXPECT_GT(color.g, 2 * color.r);
        EXPECT_GT(renderer.stats().uploaded_bytes, 0);
        EXPECT_LT(renderer.stats().uploaded_bytes, whole / 10);
    }
}

TEST_F(MeshesOnTheGpu, NewMeshesShowTogetherOnceAllHaveArrived) {
    Studio studio = yard();
    RenderSettings settings = for_meshes(DebugView::albedo);
    Renderer renderer = make_renderer(settings);
    const Image before = draw(renderer, shot_of(studio), Meshes::build(studio.volume, studio.materials), 1);
    studio.add({{-60, -2, -60}, {60, 0, 60}}, {.color = {1, 0, 0}});
    const Meshes red = Meshes::build(studio.volume, studio.materials);
    settings.upload_bytes = 1;
    must(renderer.configure(settings));
    for (int frame = 1; frame <= 4; ++frame) {
        renderer.cut();
        const Image image = draw(renderer, shot_of(studio), red, 1);
        EXPECT_EQ(share_unlike(image, before, 0.01f) > 0, frame == 4);
    }
    EXPECT_TRUE(fails_with(renderer.draw(shot_of(studio).frame()), "no meshes"));
}

TEST_F(MeshesOnTheGpu, WhatIsOutOfViewIsCulledAndWhatHasNoRoomIsDropped) {
    Studio studio;
    studio.add(Box::cube({}, 1), {});
    for (const int x : {0, 640}) {
        for_each_voxel(Box::cube({}, 10),
                       [&](VoxelPos p) { studio.volume.set({x + 2 * p.x, 2 * p.y, 2 * p.z}, 1); });
    }
    studio.camera = {{10, 10, 80}, {10, 10, 0}, 40};
    RenderSettings settings = for_meshes();
    settings.tree_bytes = 256 << 10;
    const Meshes meshes = Meshes::build(studio.volume, studio.materials);
    for (const std::size_t dropped : {1, 0}) {
        Renderer renderer = make_renderer(dropped == 0 ? for_meshes() : settings);
        draw(renderer, shot_of(studio), meshes, 1);
        EXPECT_EQ(renderer.stats().triangles, 12'000);
        EXPECT_EQ(renderer.stats().dropped_chunks, dropped);
    }
}

}  // namespace
}  // namespace karst::test
