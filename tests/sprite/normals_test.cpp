// The normals of sprites, against those of rays and against what each look promises.
#include "karst/trace/snapshot.h"
#include "sprite/sprites.h"

namespace karst::test {
namespace {

Image normals_of(const std::vector<SpriteModel>& models, SpriteView view, const SpriteOptions& options = {}) {
    view.pivot += picture_side / 2.0;
    return draw_sprite_normals(models, view, glm::ivec2(picture_side), options).value();
}

TEST(SpriteNormals, CubesHaveThoseThatRaysFind) {
    Random random(4);
    const Volume volume = random_boxes(random, Box::cube({-8, -8, -8}, 12), 12, 6);
    const Snapshot voxels = Snapshot::build(volume).value();
    // The model is mirrored and turned, and the rays are taken into its space.
    SpriteModel model = model_of(volume, LookTable(many_colors(), LookKind::cube));
    model.axes = {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}};
    for (int round = 0; round < 4; ++round) {
        const SpriteView view = SpriteView::orthographic(random.direction(), 3);
        const Image normals = normals_of({model}, view);
        int seen = 0;
        int wrong = 0;
        for (int i = 0; i < picture_side * picture_side; ++i) {
            const glm::dvec2 at =
                (glm::dvec2(i % picture_side, i / picture_side) + 0.5 - picture_side / 2.0) / 9.0;
            const glm::dvec3 start = at.x * view.right - at.y * view.up - 99.0 * view.forward;
            const Hit hit = voxels.trace({model.axes * start, model.axes * view.forward});
            if (!hit) continue;
            const glm::dvec3 normal = model.axes * glm::dvec3(normal_of(hit.face));
            const glm::vec4 expected(glm::dot(normal, view.right) / 3, glm::dot(normal, view.up) / 3,
                                     -glm::dot(normal, view.forward), 1);
            ++seen;
            wrong += glm::distance(normals.pixels()[i], expected) > 1e-4f ? 1 : 0;
        }
        EXPECT_GT(seen, 300);
        EXPECT_LT(wrong, seen / 100) << round;
    }
}

TEST(SpriteNormals, EveryLookHasTheAlphaOfItsColoursAndFacesTheViewer) {
    Random random(5);
    const Volume volume = random_boxes(random, Box::cube({-8, -8, -8}, 12), 12, 6);
    const auto bitmap = std::make_shared<Image>(3, 5, glm::vec4(1));
    bitmap->at(0, 0) = glm::vec4(0);
    for (const LookKind kind : {LookKind::pixel, LookKind::rect, LookKind::cube, LookKind::bitmap}) {
        LookTable looks;
        for (MaterialId index = 1; index <= color_count; ++index)
            ASSERT_TRUE(looks.set(index, {kind, glm::vec4(index % 2 == 0 ? 1 : 0.5), true, bitmap}));
        for (const SpriteOptions& options : {SpriteOptions(), SpriteOptions{.outline = glm::vec3(0)}}) {
            const Image colors = picture_of({model_of(volume, looks)}, SpriteView::isometric(), options);
            const Image normals = normals_of({model_of(volume, looks)}, SpriteView::isometric(), options);
            ASSERT_GT(count_drawn(colors), 100);
            for (std::size_t i = 0; i < colors.pixels().size(); ++i) {
                const glm::vec4 normal = normals.pixels()[i];
                ASSERT_EQ(normal.a, colors.pixels()[i].a);
                ASSERT_NEAR(glm::length(glm::vec3(normal)), normal.a, 1e-5);
                ASSERT_GE(normal.z, 0);
            }
        }
    }
}

TEST(SpriteNormals, APlateOfPixelsIsFlatWithBevelledEdgesAndAnOutlineThatLeansOut) {
    Volume plate;
    fill(plate, {{-3, -3, 0}, {3, 3, 1}}, 1);
    const Image normals = normals_of({model_of(plate, LookTable(many_colors(), LookKind::pixel))},
                                     SpriteView::orthographic({0, 0, -1}), {.outline = glm::vec3(0)});
    const auto expect_at = [&](int x, int y, glm::vec3 direction) {
        const glm::vec3 normal(normals.at(picture_side / 2 + x, picture_side / 2 + y));
        EXPECT_LT(glm::distance(normal, glm::normalize(direction)), 1e-5) << x << ", " << y;
    };
    expect_at(0, 0, {0, 0, 1});
    expect_at(2, 0, {1, 0, 1});
    expect_at(-3, -3, {-1, 1, 1});
    expect_at(-4, 0, {-1, 0, 1});
    expect_at(0, 3, {0, -1, 1});
}

}  // namespace
}  // namespace karst::test
