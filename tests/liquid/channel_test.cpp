// The channels of liquid, through brushes, changes and saves.
#include "karst/world/upgrade.h"
#include "liquid/tank.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr Box cellar = Box::cube({-8, -8, -8}, 16);
constexpr VoxelPos plant{1, 1, 1}, puddle{2, 1, 1};

World wet_world() {
    World world = must(World::create(rock_with({cellar})));
    Edit edit = world.edit();
    must(edit.set(plant, kelp));
    must(edit.set_liquid(plant, {water, 100}));
    must(edit.set_liquid(puddle, {water, 50}));
    must(world.commit(edit));
    return world;
}

std::pair<MaterialId, Liquid> held(VoxelEdit& edit, VoxelPos p) {
    return {must(edit.get(p)), must(edit.liquid(p))};
}

std::pair<MaterialId, Liquid> holding(MaterialId id, Liquid liquid = {}) {
    return {id, liquid};
}

TEST(LiquidChannels, WhatIsPutInAVoxelTakesThePlaceOfItsLiquid) {
    World world = wet_world();
    const Box both{plant, puddle + glm::ivec3(1)};
    for (const MaterialId id : {air, water, slab}) {
        for (int tool = 0; tool < 4; ++tool) {
            Edit edit = world.edit();
            EditView view = must(edit.view(cellar));
            view.fill(both, id);
            Clip clip{{}, {2, 1, 1}};
            fill(clip.voxels, {{}, {2, 1, 1}}, id);
            if (tool == 0) must(edit.add(block(both, id)));
            if (tool == 1) must(edit.apply(view));
            if (tool == 2) must(edit.paste(clip, plant, {.with_air = true}));
            for (const VoxelPos p : {plant, puddle}) {
                if (tool == 3) must(edit.set(p, id));
                EXPECT_EQ(held(edit, p), holding(id, id == water ? Liquid{water, Liquid::full} : Liquid()))
                    << "material " << id << ", tool " << tool;
            }
        }
    }
}

TEST(LiquidChannels, ABrushThatSparesWaterSparesItInAPlantToo) {
    World world = wet_world();
    Edit edit = world.edit();
    must(edit.set_data_at(plant, "its age"));
    EXPECT_EQ(must(edit.carve(field::sphere(6), {.except = {water}})).removed_data.size(), 1U);
    EXPECT_EQ(held(edit, plant), holding(water, {water, 100}));
    EXPECT_EQ(held(edit, puddle), holding(water, {water, 50}));
}

TEST(LiquidChannels, TheyAreCopiedAndTurned) {
    World world = wet_world();
    Edit edit = world.edit();
    const Clip clip = must(edit.copy({plant, puddle + glm::ivec3(1)}));
    must(edit.paste(clip, {-5, 0, 0}, {.mirror = {true, false, false}}));
    EXPECT_EQ(held(edit, {-5, 0, 0}), holding(water, {water, 50}));
    EXPECT_EQ(held(edit, {-4, 0, 0}), holding(kelp, {water, 100}));
}

TEST(LiquidChannels, RandomEditsAreUndoneAndSharedExactly) {
    World world = must(World::create(rock_with({cellar})));
    // Its ids differ, so those in both channels must be translated.
    Scene other;
    must(other.materials.add({.name = "first"}));
    other.shape = subtract(field::plane(1000).as(1), block(cellar));
    World client = must(World::create(other));
    ChangeCursor cursor = world.follow({.joined = true});
    Random random(1);
    std::vector<std::set<std::string>> states;
    const Box corner = Box::cube({-2, -2, -2}, 4);
    for (int step = 0; step < 12; ++step) {
        states.push_back(contents_of(world, cellar));
        Edit edit = world.edit();
        for (int i = 0; i < 20; ++i) {
            const VoxelPos p = random.voxel(corner);
            if (i % 2 == 0) must(edit.set(p, std::array{air, kelp, slab, water}[random.integer(0, 4)]));
            if (i % 3 != 0) must(edit.set_liquid(p, {i % 5 == 0 ? lava : water, 64 * random.integer(0, 5)}));
        }
        must(world.commit(edit));
        if (step % 3 == 2) relay(cursor, client);
    }
    Edit ours = world.edit();
    Edit theirs = client.edit();
    const auto described = [](World& of, Edit& edit, VoxelPos p) {
        const auto [id, liquid] = held(edit, p);
        return std::tuple(of.scene().materials[id].name, of.scene().materials[liquid.material].name,
                          liquid.amount);
    };
    for_each_voxel(corner,
                   [&](VoxelPos p) { EXPECT_EQ(described(client, theirs, p), described(world, ours, p)); });
    for (; !states.empty(); states.pop_back()) {
        ASSERT_TRUE(must(world.undo()));
        EXPECT_EQ(contents_of(world, cellar), states.back());
    }
}

TEST(LiquidChannels, TheyOutlastASaveAndAnUpgrade) {
    const ScratchFolder folder;
    const ScratchUserFolder user;
    must(wet_world().save_as(folder / "wet.karst"));
    Scene next;
    must(next.materials.add({.name = "first"}));
    next.shape = field::plane(-4).as(1);
    must(upgrade_world(folder / "wet.karst", next));
    World world = must(World::open(folder / "wet.karst"));
    Edit edit = world.edit();
    const MaterialTable& materials = world.scene().materials;
    EXPECT_EQ(held(edit, plant),
              holding(materials.find("kelp").value_or(air), {materials.find("water").value_or(air), 100}));
    EXPECT_EQ(must(edit.liquid(puddle)).amount, 50);
}

TEST(LiquidChannels, BadLiquidsAreRefused) {
    World world = wet_world();
    Edit edit = world.edit();
    EXPECT_TRUE(fails_with(edit.set_liquid({0, 50, 0}, {water, 1}), "no room"));
    EXPECT_TRUE(fails_with(edit.set_liquid(plant, {water, 257}), "from 0 to 256"));
    EXPECT_TRUE(fails_with(edit.set_liquid(plant, {stone, 5}), "not a liquid"));
    EXPECT_TRUE(fails_with(edit.set_liquid(plant, {999, 5}), "no material"));
    EXPECT_TRUE(edit.empty());
}

/// A plant in water, a puddle and a dry plant, in a row along X.
field::Shape wet_stamp(const MaterialTable& materials) {
    VoxelEdit edit({}, materials);
    must(edit.set({0, 0, 0}, kelp));
    must(edit.set({2, 0, 0}, kelp));
    must(edit.set_liquid({0, 0, 0}, {water, Liquid::full}));
    must(edit.set_liquid({1, 0, 0}, {water, 50}));
    return field::stamp(edit.volume());
}

void expect_wet_stamp(VoxelEdit& edit, VoxelPos first, glm::ivec3 step) {
    EXPECT_EQ(held(edit, first), holding(kelp, {water, Liquid::full}));
    EXPECT_EQ(held(edit, first + step), holding(water, {water, 50}));
    EXPECT_EQ(held(edit, first + 2 * step), holding(kelp));
}

TEST(LiquidChannels, AStampBringsItsLiquidsToAnEdit) {
    for (const bool smooth : {false, true}) {
        World world = must(World::create(rock_with({cellar}, {}, water, smooth)));
        const field::Shape stamp = wet_stamp(world.scene().materials);
        Edit edit = world.edit();
        EXPECT_EQ(must(edit.add(stamp.rotate(0, 90, 0).translate(1, 1, 1))).added.at(kelp), 2);
        expect_wet_stamp(edit, {1, 1, 0}, {0, 0, -1});
        // Over a plant that is there already, and under a filter.
        must(edit.set({0, 3, 0}, kelp));
        must(edit.add(stamp.translate(0, 3, 0)));
        expect_wet_stamp(edit, {0, 3, 0}, {1, 0, 0});
        must(edit.set({0, 5, 0}, kelp));
        must(edit.add(stamp.translate(0, 5, 0), {.only = {air}}));
        EXPECT_EQ(held(edit, {0, 5, 0}), holding(kelp));
        EXPECT_EQ(held(edit, {1, 5, 0}), holding(water, {water, 50}));
        // What is given another material is dry.
        must(edit.add(stamp.as(slab).translate(0, -3, 0)));
        EXPECT_EQ(held(edit, {0, -3, 0}), holding(slab));
    }
}

TEST(LiquidChannels, AStampBringsItsLiquidsToASceneAndItsSave) {
    Scene scene = rock_with({cellar});
    const field::Shape stamp = wet_stamp(scene.materials);
    scene.shape = field::union_of({scene.shape, stamp.translate(-1, 2, 0), stamp.translate(0, 4, 0),
                                   block(Box::cube({0, 4, 0}, 1), slab)});
    World world = must(World::create(scene));
    const ScratchFolder folder;
    must(world.save_copy(folder / "w.karst"));
    World opened = must(World::open(folder / "w.karst"));
    for (World* const each : {&world, &opened}) {
        Edit edit = each->edit();
        expect_wet_stamp(edit, {-1, 2, 0}, {1, 0, 0});
        EXPECT_EQ(held(edit, {0, 4, 0}), holding(slab));
    }
}

}  // namespace
}  // namespace karst::test
