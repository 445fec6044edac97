#include <glm/trigonometric.hpp>
#include <set>

#include "karst/render/passes.h"
#include "sprite/sprites.h"

namespace karst::test {
namespace {

SpriteView random_view(Random& random, int number) {
    if (number % 3 == 0) return SpriteView::isometric(45 * random.integer(0, 8));
    const glm::dvec3 direction = random.direction();
    return number % 3 == 1 ? SpriteView::orthographic(direction, 2.5)
                           : SpriteView::perspective(direction * 40.0, glm::dvec3(0), 2.5);
}

TEST(Sprites, TheSorterAndTheBufferAgreeOnModelsThatInterpenetrate) {
    const auto bitmap = std::make_shared<Image>(3, 5, glm::vec4(1));
    bitmap->at(1, 2) = {0, 0, 0, 1};
    DepthSorter by_comparing;
    by_comparing.sort = [](std::span<DepthKey> keys) {
        std::ranges::stable_sort(keys, std::greater(), &DepthKey::depth);
    };
    for (int seed = 0; seed < 24; ++seed) {
        Random random(seed);
        LookTable looks(many_colors(), static_cast<LookKind>(seed / 3 % 3));
        ASSERT_TRUE(looks.set(3, {.kind = LookKind::bitmap, .bitmap = bitmap}));
        Models models;
        for (int i = 0; i < 4; ++i) {
            // The first two share a grid, so that there are ties.
            const Pose turned{random.point(Box::cube({}, 3)),
                              rotation_from_degrees(random.real(0, 90), random.real(0, 90), 0),
                              {-1.3, 1, 0.8}};
            ASSERT_TRUE(models.place({models.add(random_boxes(random, Box::cube({-8, -8, -8}, 10), 12, 6)),
                                      i < 2 ? Pose() : turned}));
        }
        SpriteStage stage;
        stage.set_looks({}, std::make_shared<LookTable>(looks));
        const std::vector<SpriteModel> cast = stage.at_frame(models).value();
        const SpriteView view = random_view(random, seed);
        const Image buffered = picture_of(cast, view, {DepthSorter::buffer()});
        EXPECT_GT(count_drawn(buffered), 400);
        EXPECT_EQ(count_unlike(picture_of(cast, view, {DepthSorter::linear()}), buffered), 0) << seed;
        EXPECT_EQ(count_unlike(picture_of(cast, view, {by_comparing}), buffered), 0) << seed;
        EXPECT_GT(count_unlike(picture_of(cast, view, {DepthSorter::none()}), buffered), 20) << seed;
    }
}

TEST(Sprites, CubesAndStairsShowWhatRaysSee) {
    MaterialTable materials = many_colors();
    for (MaterialId id = 1; id < 8; ++id) {
        Material stair = materials[id];
        stair.shape = BlockShape::boxes;
        stair.boxes = {{{0, 0.5f, 0}, {1, 1, 0.5f}}, {{0, 0, 0}, {1, 0.5f, 1}}};
        ASSERT_TRUE(materials.replace(id, stair));
    }
    for (int seed = 0; seed < 12; ++seed) {
        Random random(seed);
        // Half are mirrored and far away.
        const glm::dvec3 place(seed % 4 < 2 ? 0 : 1e6);
        Models models;
        const Pose pose{place, rotation_from_degrees(0, 20, 0), {seed % 4 < 2 ? 1 : -1, 1, 1}};
        ASSERT_TRUE(
            models.place({models.add(random_boxes(random, Box::cube({-8, -8, -8}, 12), 60, 5)), pose}));
        const Camera camera{place + 30.0 * glm::dvec3(random.direction()), place, 50,
                            seed % 2 == 0 ? Projection::perspective : Projection::orthographic};
        const Snapshot voxels = Snapshot().with_models(models).value().with_shapes(materials);
        const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
            voxels.trace(rays, hits);
            return Result<>();
        };
        const Image traced =
            render_pass(SurfacePass::albedo, voxels, trace, materials, camera, {picture_side, picture_side})
                .value();

        SpriteView view = SpriteView::perspective(camera.eye, camera.target,
                                                  picture_side / (60 * std::tan(glm::radians(25.0))));
        if (camera.projection == Projection::orthographic) view.eye_distance = 0;
        SpriteStage stage;
        stage.set_looks({}, std::make_shared<LookTable>(materials, LookKind::cube));
        const Image drawn = picture_of(stage.at_frame(models).value(), view);
        EXPECT_GT(count_drawn(drawn), 1500);
        // Pixel centres within 1/256 of an edge may fall either way.
        EXPECT_LT(count_unlike(drawn, traced), 12) << seed;
    }
}

TEST(Sprites, AnIsometricCubeIsThatOfPixelArt) {
    Volume volume;
    volume.set({0, 0, 0}, 1);
    LookTable looks;
    ASSERT_TRUE(looks.set(1, {}));
    const std::vector models{model_of(volume, looks)};
    SpriteView view = SpriteView::isometric(45, 4);
    const PixelBox box = measure_sprites(models, view, {.outline = glm::vec3(0)}).value();
    view.pivot = -box.min;
    const Image image = draw_sprites(models, view, box.max - box.min, {.outline = glm::vec3(0)}).value();
    std::string rows;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x)
            rows += image.at(x, y).a == 0 ? ' ' : "#rlT"[std::lround(image.at(x, y).r * 3)];
        rows += '\n';
    }
    EXPECT_EQ(rows,
              "    ##    \n"
              "  ##TT##  \n"
              " #TTTTTT# \n"
              "#lTTTTTTr#\n"
              "#lllTTrrr#\n"
              "#llllrrrr#\n"
              "#llllrrrr#\n"
              " #lllrrr# \n"
              "  ##lr##  \n"
              "    ##    \n");
}

TEST(Sprites, APixelIsOneAndARectangleIsFlatAndFillsItsBounds) {
    Volume volume;
    volume.set({0, 0, 0}, 1);
    for (const auto& [kind, size] : {std::pair(LookKind::pixel, glm::ivec2(1)), {LookKind::rect, {16, 12}}}) {
        LookTable looks;
        ASSERT_TRUE(looks.set(1, {kind}));
        const std::vector models{model_of(volume, looks)};
        SpriteView view = SpriteView::isometric(45, 8);
        const PixelBox box = measure_sprites(models, view).value();
        view.pivot = -box.min;
        const Image image = draw_sprites(models, view, box.max - box.min).value();
        EXPECT_EQ(glm::ivec2(image.width(), image.height()), size);
        EXPECT_EQ(std::ranges::count(image.pixels(), glm::vec4(1)), size.x * size.y);
    }
}

TEST(Sprites, ABallHasNoHoleInAnyLook) {
    Volume ball;
    for_each_voxel(Box::cube({-18, -18, -18}, 36), [&](VoxelPos p) {
        if (glm::length(glm::dvec3(p.vec()) + 0.5) < 18) ball.set(p, 1);
    });
    const auto holes_in = [](const Image& image, int radius) {
        int holes = 0;
        for_each_voxel({{-radius, -radius, 0}, {radius, radius, 1}}, [&](VoxelPos p) {
            const bool inside = p.x * p.x + p.y * p.y < radius * radius;
            holes += inside && image.at(picture_side / 2 + p.x, picture_side / 2 + p.y).a == 0 ? 1 : 0;
        });
        return holes;
    };
    const std::vector pixels{model_of(ball, {many_colors(), LookKind::pixel})};
    EXPECT_EQ(holes_in(picture_of(pixels, SpriteView::isometric(45, 1)), 20), 0);
    Random random(1);
    for (const LookKind kind : {LookKind::rect, LookKind::cube}) {
        const std::vector models{model_of(ball, {many_colors(), kind})};
        for (int i = 0; i < 15; ++i)
            EXPECT_EQ(holes_in(picture_of(models, random_view(random, i)), 40), 0) << i;
    }
}

TEST(Sprites, WithNoShadingThereAreOnlyThePalettesColours) {
    const MaterialTable materials = many_colors();
    std::set<std::array<float, 4>> palette{{0, 0, 0, 0}};
    for (MaterialId id = 1; id <= color_count; ++id)
        palette.insert({materials[id].color.r, materials[id].color.g, materials[id].color.b, 1});
    const auto strangers_in = [&](const Image& image) {
        return std::ranges::count_if(image.pixels(),
                                     [&](glm::vec4 p) { return !palette.contains({p.r, p.g, p.b, p.a}); });
    };
    Random random(2);
    const Volume volume = random_boxes(random, Box::cube({-8, -8, -8}, 12), 40, 5);
    for (int i = 0; i < 9; ++i) {
        const std::vector models{model_of(volume, {materials, static_cast<LookKind>(i / 3)})};
        const SpriteView view = random_view(random, i);
        EXPECT_EQ(strangers_in(picture_of(models, view)), 0);
        EXPECT_GT(strangers_in(picture_of(models, view, {})), 50);
    }
}

TEST(Sprites, StampsBlendInOrderWhicheverComesFirst) {
    const auto bitmap = std::make_shared<Image>(2, 1, glm::vec4(0.5f));
    bitmap->at(1, 0) = glm::vec4(0);
    LookTable looks;
    ASSERT_TRUE(
        looks.set(1, {.kind = LookKind::bitmap, .color = {1, 0, 0, 1}, .bitmap = bitmap, .bitmap_scale = 2}));
    ASSERT_TRUE(
        looks.set(2, {.kind = LookKind::bitmap, .color = {0, 1, 0, 1}, .bitmap = bitmap, .bitmap_scale = 2}));
    ASSERT_TRUE(looks.set(3, {.kind = LookKind::rect, .color = {0, 0, 1, 1}}));
    const SpriteVoxels column{{{0, 0, 3}, 1}, {{0, 0, 1}, 3}, {{0, 0, 2}, 2}, {{0, 0, 0}, 1}};
    const std::vector<SpriteModel> models{
        {std::make_shared<SpriteVoxels>(column), std::make_shared<LookTable>(looks)}};
    for (const DepthSorter& sorter : {DepthSorter::linear(), DepthSorter::buffer()}) {
        const Image image = picture_of(models, SpriteView::orthographic({0, 0, -1}, 8), {sorter, false});
        EXPECT_EQ(image.at(46, 47), glm::vec4(0.5, 0.25, 0.25, 1));
        EXPECT_EQ(image.at(47, 48), glm::vec4(0.5, 0.25, 0.25, 1));
        EXPECT_EQ(image.at(48, 48), glm::vec4(0, 0, 1, 1));
        EXPECT_EQ(count_drawn(image), 64);
    }
}

TEST(Sprites, BadInputIsNamed) {
    LookTable looks;
    EXPECT_TRUE(fails_with(looks.set(4, {.kind = LookKind::bitmap}), "index 4 has no bitmap"));
    EXPECT_TRUE(fails_with(looks.set(4, {.color = glm::vec4(NAN)}), "colour of index 4"));
    EXPECT_EQ(looks.find(4), nullptr);
    Volume volume;
    volume.set({}, 77);
    std::vector models{model_of(volume, looks)};
    EXPECT_TRUE(fails_with(draw_sprites(models, {}, {8, 8}), "index 77 has no entry"));
    EXPECT_TRUE(fails_with(measure_sprites(models, {}), "index 77 has no entry"));
    EXPECT_EQ(measure_sprites(models, {}).error().code, ErrorCode::not_found);
    EXPECT_EQ(draw_sprites(models, {}, {99999, 8}).error().code, ErrorCode::too_large);
    ASSERT_TRUE(looks.set(77, {}));
    models = {model_of(volume, looks)};
    EXPECT_TRUE(fails_with(draw_sprites(models, {}, {0, 8}), "0x8"));
    EXPECT_TRUE(
        fails_with(draw_sprites(models, SpriteView::orthographic(glm::dvec3(0)), {8, 8}), "the view"));
    EXPECT_EQ(count_drawn(picture_of(models, SpriteView::perspective(glm::dvec3(0.5), {0, 0, -9}, 5))), 0);
    EXPECT_EQ(count_drawn(
                  picture_of(models, {.right = {1e12, 0, 0}, .up = {0, 1e12, 0}, .target = glm::dvec3(0.5)})),
              picture_side * picture_side);
    models[0].voxels = std::make_shared<SpriteVoxels>(1, SpriteVoxel{{0, NAN, 0}, 77});
    EXPECT_TRUE(fails_with(draw_sprites(models, {}, {8, 8}), "voxel 0 of model 0"));
    models[0].looks = nullptr;
    EXPECT_TRUE(fails_with(draw_sprites(models, {}, {8, 8}), "no look map"));
}

}  // namespace
}  // namespace karst::test
