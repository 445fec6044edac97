#include "karst/voxel/models.h"
#include "sprite/sprites.h"

namespace karst::test {
namespace {

const SpriteView front = SpriteView::orthographic({0, 0, -1});
constexpr glm::vec4 red{1, 0, 0, 1}, green{0, 1, 0, 1}, clear{0};

std::shared_ptr<LookTable> all_in(glm::vec4 color) {
    auto looks = std::make_shared<LookTable>();
    for (const MaterialId index : {MaterialId{1}, MaterialId{2}})
        EXPECT_TRUE(looks->set(index, {.color = color}));
    return looks;
}

/// What `front` shows of the voxel at x, y.
glm::vec4 color_at(const Image& image, int x, int y) {
    return image.at(picture_side / 2 + x, picture_side / 2 - 1 - y);
}

TEST(SpriteStage, VisibleVoxelsAreThoseThatABruteForceSearchFinds) {
    Random random(1);
    Volume volume = random_boxes(random, Box::cube({-30, -30, -30}, 30), 60, 14);
    fill(volume, Box::cube({0, 0, 0}, 48), 9);
    volume.set({15, 16, 20}, air);
    LookTable looks(many_colors(), LookKind::cube);
    for (MaterialId id = 1; id < 8; ++id) ASSERT_TRUE(looks.set(id, {.color = glm::vec4(0.5)}));
    std::map<VoxelPos, int> expected;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        for (int face = 0; face < 6; ++face) {
            const MaterialId beside = volume.get(p + normal_of(static_cast<Face>(face)));
            if (beside < 8 && beside != id) expected[p] |= 1 << face;
        }
    });
    std::map<VoxelPos, int> found;
    for (const SpriteVoxel& voxel : visible_voxels(volume, looks)) {
        const VoxelPos p = VoxelPos::from(voxel.position - 0.5);
        found[p] += voxel.open_faces;
        ASSERT_EQ(voxel.index, volume.get(p));
    }
    EXPECT_TRUE(found == expected);
}

TEST(SpriteStage, RestylingTouchesNoVoxel) {
    Volume volume;
    fill(volume, Box::cube({}, 9), 1);
    volume.set({4, 4, 4}, 2);
    Models models;
    const ModelId model = models.add(volume);
    ASSERT_TRUE(models.place({model}));
    ASSERT_TRUE(models.place({model, {{20, 0, 0}}}));
    const auto models_before = models.models();
    const auto looks = all_in(red);
    SpriteStage stage;
    stage.set_looks({}, looks);
    const std::vector<SpriteModel> before = stage.at_frame(models).value();
    EXPECT_EQ(before[0].voxels, before[1].voxels);
    EXPECT_EQ(before[0].voxels->size(), 9 * 9 * 9 - 7 * 7 * 7);

    ASSERT_TRUE(looks->set(1, {.color = green}));
    EXPECT_EQ(color_at(picture_of(before, front), 4, 4), green);
    EXPECT_EQ(color_at(picture_of(before, front), 24, 4), green);
    EXPECT_EQ(stage.at_frame(models).value()[0].voxels, before[0].voxels);
    stage.set_looks({}, all_in(red));
    EXPECT_EQ(stage.at_frame(models).value()[0].voxels, before[0].voxels);
    EXPECT_EQ(color_at(picture_of(stage.at_frame(models).value(), front), 4, 4), red);

    // Glass shows what was buried.
    ASSERT_TRUE(looks->set(1, {.color = green / 2.0f}));
    stage.set_looks({}, looks);
    EXPECT_EQ(color_at(picture_of(stage.at_frame(models).value(), front), 4, 4), (red + green) / 2.0f);
    EXPECT_EQ(models.models(), models_before);
}

TEST(SpriteStage, ChildrenFollowThePoseLooksAndVisibilityOfTheirParent) {
    Volume bar;
    fill(bar, {{0, 0, 0}, {4, 1, 1}}, 1);
    Models models;
    const ModelId model = models.add(bar);
    // Stood up on its far end, and doubled.
    const Pose pose = about_pivot({{10, 0, 0}, rotation_from_degrees(0, 0, -90), glm::dvec3(2)}, {4, 0, 0});
    const InstanceId parent = models.place({.pose = pose}).value();
    const InstanceId child = models.place({.model = model, .parent = parent}).value();
    ASSERT_TRUE(models.place({model}));
    SpriteStage stage;
    stage.set_looks(parent, all_in(green));
    EXPECT_TRUE(fails_with(stage.at_frame(models), "has no look map"));
    stage.set_looks({}, all_in(red));
    const Image image = picture_of(stage.at_frame(models).value(), front);
    EXPECT_EQ(color_at(image, 3, 0), red);
    EXPECT_EQ(color_at(image, 10, 0), green);
    EXPECT_EQ(color_at(image, 11, 7), green);
    EXPECT_EQ(count_drawn(image), 4 + 16);

    ASSERT_TRUE(models.replace(model, bar.cropped(Box::cube({}, 1))));
    EXPECT_EQ(stage.at_frame(models).value()[0].instance, child);
    ASSERT_TRUE(models.set(parent, {.hidden = true}));
    EXPECT_EQ(count_drawn(picture_of(stage.at_frame(models).value(), front)), 1);
}

TEST(SpriteStage, VoxelsMoveOneByOne) {
    Volume volume;
    fill(volume, Box::cube({}, 3), 1);
    const auto particles = std::make_shared<SpriteVoxels>(loose_voxels(volume));
    const std::vector<SpriteModel> models{{particles, all_in(red)}};
    EXPECT_EQ(count_drawn(picture_of(models, front)), 9);
    for (SpriteVoxel& voxel : *particles) voxel.position.x += 4 * (voxel.position.z - 0.5);
    const Image image = picture_of(models, front);
    EXPECT_EQ(count_drawn(image), 27);
    EXPECT_EQ(color_at(image, 5, 1), red);  // The one that was buried.
    EXPECT_EQ(color_at(image, 3, 1), clear);
}

}  // namespace
}  // namespace karst::test
