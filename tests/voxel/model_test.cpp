#include "karst/voxel/model.h"

#include "karst/voxel/models.h"
#include "karst/voxel/summary.h"
#include "support/helpers.h"
#include "voxel/graph/grid_transform.h"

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

TEST(GridTransform, GoesThroughAPoseExactly) {
    Random random(2);
    for (int i = 0; i < 500; ++i) {
        const GridTransform transform = any_transform(random);
        const Placement placement = placement_of(transform.pose());
        ASSERT_EQ(GridTransform::of(placement), transform);
        const GridTransform::Point p(random.voxel(Box::cube({-9, -9, -9}, 18)).vec());
        ASSERT_EQ(placement.axes * glm::dvec3(p) + placement.origin, glm::dvec3(transform.map_point(p)));
    }
}

Volume dot_of(MaterialId id) {
    Volume volume;
    volume.set({0, 0, 0}, id);
    return volume;
}

/// Three volumes under nodes that nest, hide, slide and loop at random.
ModelSet any_asset(Random& random) {
    ModelSet set{.materials = {},
                 .models = {dot_of(1), dot_of(2), dot_of(3)},
                 .nodes = {},
                 .layers = {{1, {.hidden = true}}, {2, {}}}};
    for (int i = 0; i < 12; ++i) {
        Instance node{
            .pose = any_transform(random).pose(),
            .parent = {static_cast<std::uint32_t>(random.integer(0, i + 1))},
            .hidden = random.integer(0, 12) == 0,
            .playback = {random.integer(0, 2) == 0, random.integer(0, 2) == 0, random.integer(0, 2) == 0},
            .layer = random.integer(0, 12)};
        for (int keys = random.integer(0, 3), frame = 0; keys > 0; --keys)
            node.poses.push_back({frame += random.integer(1, 5), any_transform(random).pose()});
        for (int keys = random.integer(0, 3), frame = -1; keys > 0; --keys)
            node.models.push_back(
                {frame += random.integer(1, 5), static_cast<std::uint32_t>(random.integer(0, 3))});
        set.nodes.push_back(node);
    }
    if (random.integer(0, 2) == 0) set.range = FrameRange{2, 6};
    return set;
}

using Dots = std::multiset<std::pair<VoxelPos, MaterialId>>;

Dots dots_of(const std::vector<PlacedVolume>& placed) {
    Dots dots;
    for (const PlacedVolume& part : placed)
        dots.emplace(VoxelPos::from(glm::floor(part.axes * glm::dvec3(0.5) + part.origin)),
                     part.volume->get({0, 0, 0}));
    return dots;
}

TEST(Models, AnAssetLooksTheSamePlacedAndUnpacked) {
    Random random(3);
    std::size_t seen = 0;
    for (int round = 0; round < 50; ++round) {
        const ModelSet set = any_asset(random);
        Models whole;
        const InstanceId id = must(whole.place({.model = must(whole.add(set)), .frame = 1}));
        Models unpacked = whole;
        ASSERT_EQ(must(unpacked.unpack(id)).size(), set.nodes.size());
        for (int frame = 0; frame < 20; ++frame) {
            const Dots expected =
                dots_of(must(set.at_frame(set.frames().first + (frame + 1) % set.frame_count())));
            ASSERT_EQ(dots_of(must(whole.at_frame(frame))), expected) << round << " " << frame;
            ASSERT_EQ(dots_of(must(unpacked.at_frame(frame))), expected) << round << " " << frame;
            seen += expected.size();
        }
        EXPECT_TRUE(fails_with(unpacked.unpack(id), "does not show"));
    }
    EXPECT_GT(seen, 2000);
}

TEST(Models, PlayAClipOfAnAnimation) {
    Models models;
    const ModelId model = must(models.add({.materials = {},
                                           .models = {dot_of(1), dot_of(2), dot_of(3)},
                                           .nodes = {{.models = {{0, 0}, {1, 1}, {2, 2}}}}}));
    ASSERT_TRUE(models.place({.model = model, .playback = {.range = FrameRange{1, 2}}}));
    EXPECT_EQ(models.frame_count(), 2);
    for (int frame = 0; frame < 5; ++frame)
        EXPECT_EQ(dots_of(must(models.at_frame(frame))),
                  (Dots{{{}, static_cast<MaterialId>(2 + frame % 2)}}));
}

TEST(Models, DoNotUnpackANodeThatLiesBeyondTheWorld) {
    ModelSet set = ModelSet::of(dot_of(1));
    set.nodes.push_back({.pose = {{2e9, 0, 0}}});
    Models models;
    EXPECT_TRUE(fails_with(models.unpack(must(models.place({must(models.add(set))}))), "the world ends"));
    EXPECT_EQ(models.instances().size(), 1);
}

TEST(ModelSet, SlidesInWholeVoxelsAndSamplesWhatIsOffTheGrid) {
    ModelSet set = ModelSet::of(dot_of(1));
    set.nodes[0].poses = {{2, {{0, 0, 7}}}, {6, {{10, -10, 7}}}};
    EXPECT_EQ(must(set.flatten(5)).bounds().min, (VoxelPos{0, 0, 7}));
    set.nodes[0].playback.slides = true;
    EXPECT_EQ(must(set.flatten(0)).bounds().min, (VoxelPos{0, 0, 7}));
    EXPECT_EQ(must(set.flatten(5)).bounds().min, (VoxelPos{7, -7, 7}));
    EXPECT_EQ(must(set.flatten(9)).bounds().min, (VoxelPos{10, -10, 7}));
    set.nodes[0].playback.loops_poses = true;
    EXPECT_EQ(must(set.flatten(9)).bounds().min, (VoxelPos{5, -5, 7}));
    set.nodes[0].pose.scale = {3, 2, 1};
    EXPECT_EQ(must(set.flatten(2)).bounds(), (Box{{0, 0, 7}, {3, 2, 8}}));
}

TEST(ModelSet, RefusesNodesThatMakeNoSense) {
    const std::vector<std::pair<Instance, const char*>> cases{
        {{.parent = {2}}, "does not come before"},
        {{.model = {1}}, "only a world's"},
        {{.models = {{0, 1}}}, "only 1"},
        {{.poses = {{1, {}}, {1, {}}}}, "order"},
        {{.poses = {{0, {.scale = {0, 1, 1}}}}}, "scale"}};
    for (const auto& [node, words] : cases) {
        ModelSet set = ModelSet::of(dot_of(1));
        set.nodes.push_back(node);
        EXPECT_TRUE(fails_with(set.flatten(), words));
        EXPECT_TRUE(fails_with(Models().add(set), words));
    }
}

TEST(ModelSet, RefusesAModelBeyondTheWorld) {
    ModelSet set;
    set.models.emplace_back().set({5, 0, 0}, 1);
    set.nodes.push_back({.pose = {{world_limit, 0, 0}}, .models = {{0, 0}}});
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
