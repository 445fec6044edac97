// Replacing a whole model: what is kept, undone and shared, and what that costs.
#include <thread>

#include "karst/sprite/look_map.h"
#include "support/model_edits.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"
#include "trace/models/model_layer.h"

namespace karst::test {
namespace {

World world_with(ModelSet set, WorldOptions options = {}) {
    World world = must(World::create(Scene(), std::move(options)));
    place_asset(world, std::move(set));
    return world;
}

ModelSet speckled_asset(int objects, int side, int materials = 8) {
    Random random(1);
    ModelSet set = asset_of(objects, materials);
    for (int i = 0; i < objects; ++i) {
        set.models[i] = speckled_cube(random, side);
        set.nodes[i].pose.position.x = 100 * i;
    }
    return set;
}

TEST(ModelChanges, VolumesAreEqualByWhatTheyHold) {
    Volume one;
    Volume other;
    fill(one, Box::cube({60, 0, 0}, 8), 3);
    for_each_voxel(Box::cube({60, 0, 0}, 8), [&](VoxelPos p) { other.set(p, 3); });
    EXPECT_TRUE(one == other);
    other.set({500, 0, 0}, 1);
    EXPECT_TRUE(one != other && other != one);
    other.set({500, 0, 0}, air);
    EXPECT_TRUE(one == other);
    for (const auto channel : {&Chunk::ids, &Chunk::nearness, &Chunk::liquid, &Chunk::fill}) {
        Chunk chunk = one.chunk({});
        (chunk.*channel).set({61, 1, 1}, 7);
        other.set_chunk({}, chunk);
        EXPECT_FALSE(one == other);
    }
}

TEST(ModelChanges, SetRefusesWhatWouldBreakAndThenChangesNothing) {
    Models models;
    const ModelId id = must(models.add(asset_of(2)));
    const InstanceId second = must(models.place({.model = id, .models = {{0, 1}}}));
    ModelSet broken = asset_of(2);
    broken.nodes[0].parent = {2};
    EXPECT_TRUE(fails_with(models.set(id, broken), "does not come before it"));
    EXPECT_TRUE(fails_with(models.set(ModelId{99}, asset_of(2)), "no model number 99"));
    EXPECT_TRUE(fails_with(models.set(id, asset_of(1)), "there are only 1"));
    EXPECT_TRUE(*models.models().at(id) == asset_of(2));
    must(models.remove(second));
    EXPECT_TRUE(ok(models.set(id, asset_of(1))));
    EXPECT_TRUE(*models.models().at(id) == asset_of(1));
}

TEST(ModelChanges, APlacedVolumeNamesItsNode) {
    ModelSet set = asset_of(3);
    set.nodes[1].hidden = true;
    Models models;
    const ModelId id = must(models.add(set));
    must(models.place({.model = id}));
    must(models.place({.model = id, .models = {{0, 1}}}));
    std::vector<std::uint32_t> nodes;
    for (const PlacedVolume& placed : must(models.at_frame(0))) nodes.push_back(placed.node.number);
    EXPECT_EQ(nodes, (std::vector<std::uint32_t>{1, 3, 0}));
    EXPECT_EQ(must(set.at_frame()).at(1).node.number, 3U);
}

TEST(ModelChanges, LocksAreUndoneSharedAndSaved) {
    World world = must(World::create(Scene()));
    World follower = must(World::create(Scene()));
    ChangeCursor cursor = world.follow();
    const InstanceId id = place_asset(world, asset_of(2));
    Edit edit = asset_edit(world, [](ModelSet& set) { set.nodes[1].locked = set.layers[4].locked = true; });
    Instance instance = edit.models().instances().at(id);
    instance.locked = true;
    must(edit.models().set(id, instance));
    must(world.commit(edit));
    const auto locks_of = [](const World& of) {
        const ModelSet& set = asset_in(of);
        return std::array{of.scene().models.instances().begin()->second.locked, set.nodes[1].locked,
                          set.layers.contains(4) && set.layers.at(4).locked};
    };
    constexpr std::array all{true, true, true};
    relay(cursor, follower);
    EXPECT_EQ(locks_of(follower), all);
    must(world.undo());
    relay(cursor, follower);
    EXPECT_EQ(locks_of(world), (std::array<bool, 3>{}));
    EXPECT_EQ(locks_of(follower), (std::array<bool, 3>{}));
    must(world.redo());
    const ScratchFolder folder;
    must(world.save_copy(folder / "locks.karst"));
    EXPECT_EQ(locks_of(must(World::open(folder / "locks.karst"))), all);
}

TEST(ModelChanges, AVolumeGoesOnlyIfNoInstanceShowsIt) {
    World world = world_with(asset_of(1));
    const ModelId id = world.models().models().begin()->first;
    Edit adding = asset_edit(world, [](ModelSet& set) { add_object(set, "b"); });
    must(adding.models().place({.model = id, .models = {{0, 1}}}));
    must(world.commit(adding));
    must(world.undo());
    EXPECT_TRUE(asset_in(world) == asset_of(1));
    must(world.redo());
    EXPECT_TRUE(asset_in(world) == asset_of(2));
    EXPECT_EQ(world.models().instances().size(), 2U);

    edit_asset(world, [](ModelSet& set) { add_object(set, "c"); });
    Edit removing = asset_edit(world, [](ModelSet& set) { set = asset_of(2); });
    must(world.models().place({.model = id, .models = {{0, 2}}}));
    EXPECT_EQ(world.commit(removing).error().code, ErrorCode::conflict);
    EXPECT_TRUE(asset_in(world) == asset_of(3));
    must(world.undo());
    EXPECT_EQ(asset_in(world).models.size(), 3U);
    EXPECT_EQ(outline_of(asset_in(world)), "a b");
}

TEST(ModelChanges, AStepCostsWhatItChanges) {
    const ModelSet start = speckled_asset(40, 32, 255);
    constexpr int strokes = 100;
    // Two whole versions of the model would not fit.
    World world = world_with(start, {.undo_bytes = 1 << 20});
    for (int i = 0; i < strokes; ++i) {
        edit_asset(world, dab(i % 40, {i / 40, 0, 0}, 200));
        edit_asset(world, dab(i % 40, {i / 40, 1, 0}, 201), {.join_last = true});
    }
    // Each step alone holds a section of 4,096 voxels in 4 bits.
    EXPECT_GT(world.stats().undo_bytes, world.stats().undo_steps * 2048);
    ASSERT_GE(world.stats().undo_steps, 60U);
    while (must(world.undo())) {
    }
    const auto kept = static_cast<int>(world.stats().redo_steps);
    ModelSet expected = start;
    for (int i = 0; i < strokes - kept; ++i) {
        dab(i % 40, {i / 40, 0, 0}, 200)(expected);
        dab(i % 40, {i / 40, 1, 0}, 201)(expected);
    }
    EXPECT_TRUE(asset_in(world) == expected);
}

TEST(ModelChanges, VoxelsThatOnlyAStepHoldsAreCounted) {
    World world = world_with(speckled_asset(2, 64));
    const std::size_t bytes = asset_in(world).models[0].memory_bytes();
    edit_asset(world, [](ModelSet& set) { set.models[0] = {}; });
    edit_asset(world, [](ModelSet& set) { set.disposable = true; });
    EXPECT_GT(world.stats().undo_bytes, bytes);
    EXPECT_LT(world.stats().undo_bytes, bytes * 3 / 2);
}

TEST(ModelChanges, TheEndOfAStrokeReachesTheJournalWithNoFurtherCommit) {
    const ScratchFolder folder;
    World world = world_with(speckled_asset(2, 16));
    must(world.save_as(folder / "asset.karst"));
    for (int x = 0; x < 10; ++x) {
        edit_asset(world, dab(0, {x, 20, 0}, 1), {.join_last = x > 0});
        world.update();
    }
    const auto is_recovered_after_a_kill = [&] {
        const ScratchFolder copy;
        std::filesystem::copy(folder / "", copy / "");
        return asset_in(must(World::open(copy / "asset.karst"))) == asset_in(world);
    };
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!is_recovered_after_a_kill()) {
        ASSERT_LT(std::chrono::steady_clock::now(), deadline);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        world.update();
    }
}

/// By node.
std::map<std::uint32_t, const Accel*> trees_in(const Snapshot& voxels) {
    std::map<std::uint32_t, const Accel*> trees;
    for (const ModelLayer::Part& part : model_layer_of(voxels)->parts())
        trees[part.placed.node.number] = part.accel;
    return trees;
}

void expect_only_second_rebuilt(const Snapshot& before, const Snapshot& after, const Models& models) {
    EXPECT_EQ(trees_in(after).at(1), trees_in(before).at(1));
    EXPECT_NE(trees_in(after).at(2), trees_in(before).at(2));
    const Snapshot afresh = must(Snapshot().with_models(models));
    EXPECT_TRUE(std::ranges::equal(trees_in(after).at(2)->words, trees_in(afresh).at(2)->words));
}

TEST(ModelChanges, VolumesThatStayKeepTheirTrees) {
    World world = world_with(speckled_asset(2, 70));
    const LoaderId loader = must(world.add_loader({.view_distance = 64, .chunks_across = 4}));
    Snapshot live = must(world.snapshot(loader));
    Snapshot plain = must(Snapshot().with_models(world.models()));
    const std::weak_ptr<const ModelSet> first = world.models().models().begin()->second;
    for (const VoxelPos p : {VoxelPos{1, 2, 3}, {69, 69, 69}, {-70, 0, 0}}) {
        edit_asset(world, dab(1, p, p.x < 0 ? stone : air));
        world.update();
        const Snapshot last_live = std::exchange(live, must(world.snapshot(loader)));
        expect_only_second_rebuilt(last_live, live, world.models());
        const Snapshot last_plain =
            std::exchange(plain, must(Snapshot().with_models(world.models(), 0, plain)));
        expect_only_second_rebuilt(last_plain, plain, world.models());
    }
    EXPECT_TRUE(first.expired());
}

TEST(ModelChanges, VolumesThatStayKeepTheirSprites) {
    Models models;
    ModelSet set = speckled_asset(2, 4);
    const ModelId id = must(models.add(set));
    must(models.place({.model = id}));
    SpriteStage stage;
    stage.set_looks({}, std::make_shared<LookTable>(set.materials, LookKind::cube));
    const std::vector<SpriteModel> before = must(stage.at_frame(models));
    set.models[1].set({9, 9, 9}, 1);
    must(models.set(id, set));
    const std::vector<SpriteModel> after = must(stage.at_frame(models));
    EXPECT_EQ(after[0].voxels, before[0].voxels);
    EXPECT_EQ(after[1].voxels->size(), before[1].voxels->size() + 1);
}

}  // namespace
}  // namespace karst::test
