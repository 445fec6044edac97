#include "karst/voxel/model.h"

#include "karst/voxel/summary.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

GridTransform any_transform(Random& random) {
    GridTransform transform{.shift = random.voxel(Box::cube({-50, -50, -50}, 100)).vec()};
    for (int i = random.integer(0, 6); i > 0; --i) std::ranges::next_permutation(transform.source_axis);
    for (bool& negated : transform.negated) negated = random.integer(0, 2) == 0;
    return transform;
}

TEST(GridTransform, ProductAppliesTheInnerOneFirst) {
    Random random(1);
    for (int i = 0; i < 500; ++i) {
        const GridTransform outer = any_transform(random);
        const GridTransform inner = any_transform(random);
        const VoxelPos p = random.voxel(Box::cube({-9, -9, -9}, 18));
        ASSERT_EQ((outer * inner)(p), outer(inner(p)));
    }
}

TEST(ModelSet, RefusesAHierarchyThatExplodes) {
    ModelSet set;
    for (std::uint32_t i = 1; i < 40; ++i) set.nodes.push_back({.children = {i, i}});
    set.nodes.emplace_back();
    EXPECT_TRUE(fails_with(set.flatten(), "unfolds"));
}

TEST(ModelSet, RefusesAModelBeyondTheWorld) {
    ModelSet set;
    set.models.emplace_back().set({5, 0, 0}, 1);
    set.nodes.push_back({.transforms = {{0, {.shift = {world_limit, 0, 0}}}}, .models = {{0, 0}}});
    EXPECT_TRUE(fails_with(set.flatten(), "outside the world"));
}

TEST(Summary, DescribesTheRegion) {
    MaterialTable materials;
    const MaterialId red = materials.add({.name = "red", .color = {1, 0, 0}}).value();
    const MaterialId blue = materials.add({.name = "blue", .color = {0, 0, 1}}).value();
    Volume volume;
    fill(volume, {{-2, 5, 0}, {1, 6, 1}}, red);
    volume.set({1, 5, 4}, blue);
    volume.set({99, 5, 4}, blue);
    const VolumeSummary summary = summarize(volume, materials, Box::cube({-9, -9, -9}, 20));
    EXPECT_EQ(summary.voxels, 4);
    EXPECT_EQ(summary.bounds, (Box{{-2, 5, 0}, {2, 6, 5}}));
    EXPECT_EQ(summary.centroid, glm::dvec3(1.5, 0, 1));
    EXPECT_EQ(summary.colors, 2);
    EXPECT_EQ(summary.mean_rgb, glm::dvec3(191.25, 0, 63.75));
    EXPECT_EQ(summary.voxels_by_id.at(red), 3);
}

}  // namespace
}  // namespace karst::test
