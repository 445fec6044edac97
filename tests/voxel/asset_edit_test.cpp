// Edits of assets, checked by what the asset shows at each frame.
#include "karst/voxel/asset_edit.h"

#include <algorithm>
#include <set>

#include "support/helpers.h"

namespace karst::test {
namespace {

/// Each visible voxel's place and material. It does not depend on the order of the nodes.
using Shown = std::multiset<std::pair<VoxelPos, MaterialId>>;

Shown shown_by(const ModelSet& asset, int frame, const std::function<bool(InstanceId)>& takes = {}) {
    Shown shown;
    for (const PlacedVolume& part : must(asset.at_frame(frame))) {
        if (takes && !takes(part.node)) continue;
        part.volume->for_each_solid([&](VoxelPos p, MaterialId id) {
            shown.emplace(VoxelPos::from(glm::floor(part.axes * (glm::dvec3(p.vec()) + 0.5) + part.origin)),
                          id);
        });
    }
    return shown;
}

bool lies_in(const ModelSet& asset, InstanceId id, InstanceId ancestor) {
    for (; id != InstanceId() && id != ancestor; id = asset.nodes[id.number - 1].parent) {
    }
    return id == ancestor;
}

Pose random_grid_pose(Random& random) {
    const auto quarter = [&] { return 90.0 * random.integer(0, 4); };
    return {random.voxel(Box::cube({-9, -9, -9}, 18)).vec(),
            rotation_from_degrees(quarter(), quarter(), 0),
            {random.integer(0, 2) * 2 - 1, 1, 1}};
}

/// Groups, objects and instances over frames 0 to 3. Keys jump, so that each frame is known without
/// arithmetic.
ModelSet random_asset(Random& random) {
    ModelSet asset;
    asset.range = {0, 3};
    for (MaterialId id = 1; id <= 6; ++id) {
        Volume& volume = asset.models.emplace_back();
        for (int i = 0; i < 5; ++i) volume.set(random.voxel(Box::cube({-3, -3, -3}, 6)), id);
    }
    const auto volume = [&] { return static_cast<std::uint32_t>(random.integer(0, 6)); };
    asset.nodes.push_back({.name = "1", .models = {{0, 0}, {2, 1}}});
    for (std::uint32_t id = 2; id <= 9; ++id) {
        Instance node{.parent = {static_cast<std::uint32_t>(random.integer(0, static_cast<int>(id)))},
                      .name = std::to_string(id)};
        if (random.integer(0, 3) > 0) node.models = {{random.integer(0, 2), volume()}};
        if (!node.models.empty() && random.integer(0, 2) > 0)
            node.models.push_back({random.integer(2, 4), volume()});
        if (random.integer(0, 3) > 0) {
            node.pose = random_grid_pose(random);
        } else {
            node.poses = {{random.integer(0, 2), random_grid_pose(random)},
                          {random.integer(2, 4), random_grid_pose(random)}};
        }
        asset.nodes.push_back(node);
    }
    return asset;
}

/// Calls `check(asset, node, frame, random)` for many of each.
void for_random_assets(const std::function<void(const ModelSet&, InstanceId, int, Random&)>& check) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const ModelSet asset = random_asset(random);
        const InstanceId node{static_cast<std::uint32_t>(random.integer(1, 10))};
        check(asset, node, random.integer(0, 4), random);
    }
}

TEST(AssetEdits, MovingAndGroupingNodesChangesNoVoxelOfThatFrame) {
    for_random_assets([](const ModelSet& asset, InstanceId node, int frame, Random& random) {
        const InstanceId other{static_cast<std::uint32_t>(random.integer(0, 10))};
        ModelSet moved = asset;
        const Result<NodeIds> ids = move_nodes(moved, std::array{node}, other, {}, frame);
        ASSERT_EQ(ids.has_value(), !lies_in(asset, other, node));
        EXPECT_EQ(shown_by(moved, frame), shown_by(asset, frame));
        if (!ids) {
            EXPECT_EQ(moved, asset);
            return;
        }
        const Instance& now = moved.nodes[ids->at(0).number - 1];
        EXPECT_EQ(now.name, std::to_string(node.number));
        EXPECT_EQ(now.parent == InstanceId() ? "0" : moved.nodes[now.parent.number - 1].name,
                  std::to_string(other.number));

        const InstanceId group =
            must(group_nodes(moved, std::array{ids->at(0), InstanceId{1}}, "both", frame));
        EXPECT_EQ(moved.nodes[group.number - 1].name, "both");
        EXPECT_EQ(moved.nodes[group.number].parent, group);
        EXPECT_EQ(shown_by(moved, frame), shown_by(asset, frame));
    });
}

TEST(AssetEdits, NodesGoBeforeTheSiblingThatIsNamed) {
    ModelSet asset;
    asset.nodes = {{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d"}};
    const auto order = [&] {
        std::string names;
        for (const Instance& node : asset.nodes) names += node.name;
        return names;
    };
    EXPECT_EQ(must(move_nodes(asset, std::array{InstanceId{4}, InstanceId{1}}, {}, {3})),
              (NodeIds{{2}, {3}}));
    EXPECT_EQ(order(), "badc");
    must(move_nodes(asset, std::array{InstanceId{2}}, {}, {2}));
    EXPECT_EQ(order(), "badc");
    EXPECT_TRUE(fails_with(move_nodes(asset, std::array{InstanceId{5}}, {}), "no node number 5"));
}

TEST(AssetEdits, AnEditShowsInAnInstanceAndNotInACopy) {
    for_random_assets([](const ModelSet& asset, InstanceId node, int frame, Random& /*random*/) {
        const Shown part = shown_by(asset, frame, [&](InstanceId id) { return lies_in(asset, id, node); });
        for (const Duplicate kind : {Duplicate::copy, Duplicate::instance}) {
            ModelSet twice = asset;
            const InstanceId twin = must(duplicate_nodes(twice, std::array{node}, kind)).at(0);
            const auto in_twin = [&](InstanceId id) { return lies_in(twice, id, twin); };
            EXPECT_EQ(shown_by(twice, frame, in_twin), part);
            EXPECT_EQ(shown_by(twice, frame, std::not_fn(in_twin)), shown_by(asset, frame));
            std::fill_n(twice.models.begin(), asset.models.size(), Volume());
            EXPECT_EQ(shown_by(twice, frame), kind == Duplicate::copy ? part : Shown());
        }
    });
}

TEST(AssetEdits, RemovingEmptiesOnlyTheVolumesThatNothingShowsAnyMore) {
    for_random_assets([](const ModelSet& asset, InstanceId node, int /*frame*/, Random& /*random*/) {
        ModelSet less = asset;
        must(remove_nodes(less, std::array{node}));
        for (int frame = 0; frame < 4; ++frame)
            EXPECT_EQ(shown_by(less, frame),
                      shown_by(asset, frame, [&](InstanceId id) { return !lies_in(asset, id, node); }));
        const auto names = [](const ModelSet& set, std::uint32_t volume) {
            return std::ranges::any_of(set.nodes, [&](const Instance& n) {
                return std::ranges::count(n.models, volume, &Keyframe<std::uint32_t>::value) > 0;
            });
        };
        for (std::uint32_t i = 0; i < asset.models.size(); ++i)
            EXPECT_EQ(less.models.at(i), names(asset, i) && !names(less, i) ? Volume() : asset.models[i]);
    });
}

TEST(AssetEdits, ATransformMapsTheVoxelsOfItsNodesAndNoOthers) {
    for_random_assets([](const ModelSet& asset, InstanceId node, int frame, Random& random) {
        const Placement map = placement_of(random_grid_pose(random));
        const auto inside = [&](InstanceId id) { return lies_in(asset, id, node); };
        Shown expected = shown_by(asset, frame, std::not_fn(inside));
        for (const auto& [p, id] : shown_by(asset, frame, inside))
            expected.emplace(VoxelPos::from(glm::floor(map(glm::dvec3(p.vec()) + 0.5))), id);
        ModelSet moved = asset;
        must(transform_nodes(moved, std::array{node}, map, frame));
        EXPECT_EQ(shown_by(moved, frame), expected);
        for (int earlier = 0; earlier < frame && !asset.nodes[node.number - 1].poses.empty(); ++earlier)
            EXPECT_EQ(shown_by(moved, earlier), shown_by(asset, earlier));
    });
}

TEST(AssetEdits, ANewFrameRepeatsTheLastAndLeavesTheOthers) {
    for_random_assets([](const ModelSet& asset, InstanceId node, int after, Random& /*random*/) {
        ModelSet longer = asset;
        must(insert_frame(longer, after, std::array{node}, NewFrame::copy));
        ASSERT_EQ(longer.frames(), (FrameRange{0, 4}));
        for (int frame = 0; frame <= 4; ++frame)
            EXPECT_EQ(shown_by(longer, frame), shown_by(asset, frame > after ? frame - 1 : frame));

        // What is drawn in it shows nowhere else.
        ModelSet blank = asset;
        must(insert_frame(blank, after, std::array{node}, NewFrame::empty));
        EXPECT_EQ(shown_by(blank, after + 1, [&](InstanceId id) { return lies_in(asset, id, node); }),
                  Shown());
        for (const int frame : {after, after + 2})
            EXPECT_TRUE(frame > 4 || shown_by(blank, frame) == shown_by(longer, frame));
    });
}

TEST(AssetEdits, RemovingAFrameLeavesTheOthers) {
    for_random_assets([](const ModelSet& asset, InstanceId /*node*/, int removed, Random& /*random*/) {
        ModelSet shorter = asset;
        must(remove_frame(shorter, removed));
        ASSERT_EQ(shorter.frames(), (FrameRange{0, 2}));
        for (int frame = 0; frame <= 2; ++frame)
            EXPECT_EQ(shown_by(shorter, frame), shown_by(asset, frame >= removed ? frame + 1 : frame));
        must(remove_frame(shorter, 1));
        must(remove_frame(shorter, 0));
        EXPECT_TRUE(fails_with(remove_frame(shorter, 0), "only frame"));
        EXPECT_TRUE(fails_with(remove_frame(shorter, 1), "no frame 1"));
    });
}

TEST(AssetEdits, KeysSlideCopyAndGo) {
    Volume dot;
    dot.set({}, 1);
    ModelSet asset = ModelSet::of(dot);
    const std::array only{InstanceId{1}};
    const auto x_at = [&](int frame) { return shown_by(asset, frame).begin()->first.x; };
    for (int frame = 0; frame < 4; ++frame) must(insert_frame(asset, frame, {}, NewFrame::copy));
    ASSERT_EQ(asset.frame_count(), 5);
    must(transform_nodes(asset, only, {.origin = {10, 0, 0}}));
    must(add_pose_key(asset, only[0], 2));
    must(transform_nodes(asset, only, {.origin = {8, 0, 0}}, 2));
    must(copy_keys(asset, only[0], 0, 4));
    EXPECT_EQ((std::array{x_at(0), x_at(1), x_at(2), x_at(3), x_at(4)}), (std::array{10, 14, 18, 14, 10}));
    asset.models.at(must(asset.at_frame(4))[0].volume.get() - asset.models.data()).set({0, 1, 0}, 1);
    EXPECT_EQ(shown_by(asset, 4).size(), 2);
    EXPECT_EQ(shown_by(asset, 0).size(), 1);
    ModelSet shifted = asset;
    must(transform_nodes(shifted, only, {.origin = {5, 0, 0}}, 1, Keying::all_frames));
    for (int frame = 0; frame < 5; ++frame)
        EXPECT_EQ(shown_by(shifted, frame).begin()->first.x, x_at(frame) + 5);
    // A key for the pose alone leaves the drawing that it is copied to.
    must(copy_keys(asset, only[0], 2, 4));
    EXPECT_EQ(shown_by(asset, 4), (Shown{{{18, 0, 0}, 1}, {{18, 1, 0}, 1}}));
    for (const int frame : {4, 0, 2}) must(remove_keys(asset, only[0], frame));
    EXPECT_EQ(asset.frame_count(), 5);
    EXPECT_EQ(shown_by(asset, 4), (Shown{{{18, 0, 0}, 1}}));
    EXPECT_TRUE(asset.nodes[0].poses.empty());
}

TEST(AssetEdits, AnAddedAssetKeepsItsColoursAndAFullPaletteItsSize) {
    MaterialTable full;
    for (int id = 1; id < 256; ++id)
        must(full.add({.name = "palette-" + std::to_string(id),
                       .color = glm::vec3(static_cast<float>(std::min(id, 200)) / 256)}));
    MaterialTable few;
    for (const glm::vec3 color : {full[7].color, glm::vec3(1, 0, 0), glm::vec3(0, 1, 0)})
        must(few.add({.name = std::to_string(few.size()), .color = color}));
    Volume ours;
    ours.set({}, 255);
    Volume theirs;
    theirs.set({1, 0, 0}, 1);
    theirs.set({2, 0, 0}, 2);
    ModelSet other = ModelSet::of(theirs, few);
    other.models.push_back(ours);  // No node shows it.
    other.layers[3].name = "props";
    other.nodes[0].layer = 3;

    ModelSet asset = ModelSet::of(ours, full);
    EXPECT_EQ(must(add_asset(asset, {.pose = {{0, 5, 0}}}, other)), InstanceId{2});
    const Volume all = must(asset.flatten());
    EXPECT_EQ(all.get({1, 5, 0}), 7);
    EXPECT_EQ(all.get({2, 5, 0}), 254);  // The last entry that no voxel uses.
    EXPECT_EQ(asset.materials[254].color, few[2].color);
    EXPECT_EQ(asset.materials[255], full[255]);
    EXPECT_EQ(asset.materials.size(), 256);
    EXPECT_EQ(asset.models.size(), 2);
    EXPECT_EQ(asset.layers.at(asset.nodes[2].layer).name, "props");

    ModelSet small = ModelSet::of(theirs, few);
    EXPECT_EQ(must(adopt_materials(small, ModelSet::of(ours, full))).at(255), 4);
    EXPECT_EQ(small.materials[4], full[255]);
}

TEST(AssetEdits, AnObjectIsFoundWhereItIsDrawn) {
    for_random_assets([](const ModelSet& asset, InstanceId /*node*/, int frame, Random& random) {
        Models models;
        const InstanceId group = must(models.place({.pose = random_grid_pose(random), .locked = true}));
        const InstanceId placed = must(models.place({.model = must(models.add(asset)),
                                                     .pose = random_grid_pose(random),
                                                     .parent = group,
                                                     .frame = 1}));
        for (const PlacedVolume& part : must(models.at_frame(frame))) {
            const ObjectPlace place = must(locate(models, placed, part.node, frame));
            EXPECT_EQ(place.own, (Placement{part.axes, part.origin}));
            EXPECT_EQ(asset.models.at(place.volume.value_or(99)), *part.volume);
            EXPECT_EQ(place.frame, (frame + 1) % 4);
            EXPECT_TRUE(place.locked && !place.hidden);
        }
        EXPECT_TRUE(fails_with(locate(models, group, {1}, 0), "does not show the nodes"));
    });
}

}  // namespace
}  // namespace karst::test
