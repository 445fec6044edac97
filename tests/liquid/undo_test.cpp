// Undo and redo where the flow is in nobody's step, as on a server.
#include <fstream>

#include "core/fail.h"
#include "karst/field/generator.h"
#include "liquid/tank.h"
#include "voxel/liquid_rules.h"

namespace karst::test {
namespace {

constexpr Box open_air{{-40, 0, -40}, {40, 20, 40}}, all_of_it{{-40, -20, -40}, {40, 20, 40}};
constexpr Box pond{{0, -4, 0}, {10, 0, 10}}, trench{{0, -4, 10}, {10, 0, 14}};
constexpr std::int64_t voxel = Liquid::full;

void set_as(AuthorId author, Tank& tank, const Box& box, MaterialId id) {
    Edit edit = tank.world.edit();
    for_each_voxel(box, [&](VoxelPos p) { must(edit.set(p, id)); });
    must(tank.world.commit(edit, {.author = author}));
}

MaterialId add_green_water(Tank& tank) {
    return must(
        tank.world.add_material({.name = "green water", .color = {0, 1, 0}, .state = MatterState::liquid}));
}

/// Gives all liquid in a box this material, and keeps its amounts.
void repaint(AuthorId author, Tank& tank, const Box& box, MaterialId id) {
    Edit edit = tank.world.edit();
    for_each_voxel(box, [&](VoxelPos p) {
        if (const Liquid held = tank.world.liquid(p).value_or(Liquid()))
            must(edit.set_liquid(p, {id, held.amount}));
    });
    must(tank.world.commit(edit, {.author = author}));
}

TEST(UndoAfterFlow, AFilledTrenchGivesItsWaterBackToThePond) {
    for (const bool smooth : {false, true}) {
        Tank tank(rock_with({open_air}, {pond}, water, smooth));
        tank.set(trench, air);
        for (const int steps : {400, 3, 400}) {
            tank.run(steps);
            EXPECT_GT(tank.amount_in(trench), 0);
            ASSERT_TRUE(must(tank.world.undo()));
            EXPECT_EQ(tank.amount_in(trench), 0);
            tank.settle();
            EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
            ASSERT_TRUE(must(tank.world.redo()));
            EXPECT_EQ(tank.amount_in(all_of_it), 400 * voxel);
        }
    }
}

TEST(UndoAfterFlow, EachPondGetsItsOwnWaterBack) {
    constexpr Box higher{{-8, 4, 0}, {-3, 8, 10}};
    Tank tank(rock_with({}, {pond, higher}));
    Edit edit = tank.world.edit();
    must(edit.carve(field::union_of({block(trench), block({{-8, 4, 10}, {-3, 8, 12}})})));
    must(tank.world.commit(edit));
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
    EXPECT_EQ(tank.amount_in(higher), 200 * voxel);
}

TEST(UndoAfterFlow, APourIsTakenBackFromWhereItWent) {
    constexpr Box half{{0, -4, 0}, {10, -2, 10}};
    // Into the pond from above, onto the ground far from it, and onto its bank.
    for (const VoxelPos corner : {VoxelPos{4, 9, 4}, VoxelPos{-25, 0, -25}, VoxelPos{-3, 0, 4}}) {
        Tank tank(rock_with({open_air, pond}, {half}));
        tank.set(Box::cube(corner, 2), water);
        for (int round = 0; round < 2; ++round) {
            tank.settle();
            EXPECT_EQ(tank.amount_in(all_of_it), 208 * voxel) << corner;
            ASSERT_TRUE(must(tank.world.undo()));
            tank.settle();
            EXPECT_EQ(tank.amount_in(all_of_it), 200 * voxel) << corner;
            ASSERT_TRUE(must(tank.world.redo()));
        }
    }
}

TEST(UndoAfterFlow, WhatWasScoopedOutComesBackThoughTheHoleHasFilled) {
    Tank tank(rock_with({open_air}, {pond}));
    tank.set(Box::cube({4, -4, 4}, 3), air);
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
    ASSERT_TRUE(must(tank.world.redo()));
    EXPECT_EQ(tank.amount_in(all_of_it), 373 * voxel);
}

TEST(UndoAfterFlow, RedoPoursOnlyWhatUndoFound) {
    Tank tank(rock_with({open_air, pond}));
    tank.set({{0, 2, 0}, {10, 3, 10}}, water);
    tank.settle();
    set_as({1}, tank, {{0, -4, 0}, {10, -3, 7}}, stone);
    const std::int64_t left = tank.amount_in(all_of_it);
    EXPECT_EQ(left, 30 * voxel);
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(all_of_it), 0);
    ASSERT_TRUE(must(tank.world.redo()));
    EXPECT_EQ(tank.amount_in(all_of_it), left);
}

TEST(UndoAfterFlow, WaterThatIsShutInKeepsItsVoxels) {
    Tank tank(rock_with({}));
    tank.set(pond, air);
    set_as({1}, tank, {{0, -1, 0}, {10, 0, 10}}, water);
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond), 100 * voxel);
    EXPECT_EQ(tank.world.get({5, -2, 5}), stone);
}

TEST(UndoAfterFlow, ALongChannelEmptiesIntoADeepLake) {
    constexpr Box lake{{-60, -50, -60}, {0, 0, 60}};
    constexpr Box channel{{0, -3, 0}, {60, 0, 8}};
    Tank tank(rock_with({{{-64, 0, -64}, {64, 9, 64}}}, {lake}));
    tank.set(channel, air);
    tank.run(100);
    EXPECT_GT(tank.amount_in(channel), 100 * voxel);
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(channel), 0);
    EXPECT_EQ(tank.amount_in(lake), voxel * 60 * 50 * 120);
}

TEST(UndoAfterFlow, ARepaintedPondKeepsItsAmountThoughTheColoursHaveMixed) {
    Tank tank(rock_with({open_air}, {pond}));
    const MaterialId green = add_green_water(tank);
    repaint({}, tank, {{0, -4, 0}, {10, 0, 5}}, green);
    set_as({1}, tank, trench, air);
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(all_of_it) + tank.amount_in(all_of_it, green), 400 * voxel);
    EXPECT_EQ(tank.amount_in(pond, green), 0);
    tank.settle();
    ASSERT_TRUE(must(tank.world.redo()));
    EXPECT_EQ(tank.amount_in(all_of_it) + tank.amount_in(all_of_it, green), 400 * voxel);
}

TEST(UndoAfterFlow, WaterThatIsPushedBackKeepsItsColour) {
    Tank tank(rock_with({open_air, pond}));
    const MaterialId green = add_green_water(tank);
    set_as({1}, tank, pond, green);
    tank.set(trench, air);
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond, green), 400 * voxel);
}

void edit_at_random(int seed, int actions) {
    constexpr Box around{{-6, -8, -6}, {16, 12, 16}};
    Tank tank(rock_with({{{-6, 0, -6}, {16, 12, 16}}}, {pond}));
    const MaterialId green = add_green_water(tank);
    Random random(seed);
    for (int action = 0; action < actions; ++action) {
        const AuthorId author{static_cast<std::uint32_t>(random.integer(1, 4))};
        const int choice = random.integer(0, 4);
        if (choice == 0) {
            Edit edit = tank.world.edit();
            for_each_voxel(Box::cube(random.voxel({{-4, -7, -4}, {12, -1, 12}}), 3), [&](VoxelPos p) {
                if (must(edit.get(p)) == stone) must(edit.set(p, air));
            });
            must(tank.world.commit(edit, {.author = author}));
        } else if (choice == 2) {
            const Box box = Box::cube(random.voxel({{0, -4, 0}, {7, -1, 7}}), 4);
            repaint(author, tank, box, action % 4 == 3 ? water : green);
        } else {
            must(choice == 1 ? tank.world.undo(author) : tank.world.redo(author));
        }
        tank.run(random.integer(0, 6));
        ASSERT_EQ(tank.amount_in(around) + tank.amount_in(around, green), 400 * voxel)
            << seed << ", " << action;
    }
}

TEST(UndoAfterFlow, NoOrderOfDigsRepaintsUndosAndRedosChangesTheAmount) {
    edit_at_random(5, 300);
    // Early on there is little green water, so it runs out if it is counted apart.
    for (int seed = 10; seed < 25; ++seed) edit_at_random(seed, 20);
}

TEST(UndoAfterFlow, APourOnASlabFloorIsNotTakenFromTheCisternUnderIt) {
    constexpr Box floor{{0, 0, 0}, {10, 1, 10}};
    constexpr Box room{{0, 0, 0}, {10, 5, 10}};
    Tank tank(rock_with({room}, {pond}));
    set_as({1}, tank, floor, slab);
    tank.set(Box::cube({4, 1, 4}, 2), water);
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
    EXPECT_EQ(tank.amount_in(room), 0);
}

TEST(UndoAfterFlow, WaterIsPushedBackThroughAFence) {
    constexpr Box gate{{0, -4, 9}, {10, 0, 10}};
    Tank tank(rock_with({}, {pond}));
    const MaterialId fence = must(tank.world.add_material(
        {.name = "fence", .shape = BlockShape::boxes, .boxes = {{{0.4f, 0, 0.4f}, {0.6f, 1, 0.6f}}}}));
    set_as({1}, tank, gate, fence);
    tank.set(trench, air);
    tank.settle();
    EXPECT_GT(tank.amount_in(trench), 50 * voxel);
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(trench), 0);
    EXPECT_EQ(tank.amount_in(pond), 360 * voxel);
}

/// The most memory that the process has had since its peak was last reset, in KiB. 0 if Linux does not say.
std::int64_t peak_kib() {
    std::ifstream status("/proc/self/status");
    std::int64_t kib = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kib;
    }
    return kib;
}

TEST(UndoAfterFlow, ALargeFillCostsLittleMemoryIfLittleOfItHasFlowed) {
    constexpr Box cavern{{-256, 0, -256}, {0, 128, 0}};
    constexpr Box niche = Box::cube({0, 0, -5}, 1);
    Tank tank(rock_with({cavern, niche}));
    add(tank.world, block(cavern, water));
    // This is what the flow would do, without waking eight million voxels.
    Edit edit = tank.world.edit();
    must(edit.set({-1, 0, -5}, air));
    must(edit.set(niche.min, water));
    must(tank.world.commit(edit, {.undoable = false}));

    const bool is_reset = static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
    const std::int64_t before = peak_kib();
    ASSERT_TRUE(must(tank.world.undo()));
    const std::int64_t growth = peak_kib() - before;
    EXPECT_EQ(tank.amount_in(Box::cube({-16, -16, -16}, 32)), 0);
    if (!is_reset || before == 0) GTEST_SKIP() << "the peak of memory cannot be measured here";
    // A list of the fill's voxels would take 128 MiB.
    EXPECT_LT(growth, 48 << 10);
}

TEST(LiquidKinds, ThousandsOfLiquidsFindTheFirstOfTheirKindAsTheTableGrows) {
    constexpr int kind_count = 10000;
    MaterialTable materials;
    LiquidKinds kinds(materials);
    for (int i = 0; i < 2 * kind_count; ++i) {
        const MaterialId id = must(materials.add({.name = std::to_string(i),
                                                  .color = glm::vec3(i < kind_count ? 0.0f : 1.0f),
                                                  .state = MatterState::liquid,
                                                  .tag = static_cast<std::uint64_t>(i % kind_count)}));
        ASSERT_EQ(kinds.kind_of(id), 1 + i % kind_count);
    }
    EXPECT_EQ(kinds.kind_of(must(materials.add({.name = "rock"}))), air);
    EXPECT_EQ(kinds.kind_of(60000), air);
}

TEST(UndoAfterFlow, ADeficitInOnePondIsNotSetAgainstASurplusInAnother) {
    constexpr Box other{{-30, -4, 0}, {-20, 0, 10}};
    constexpr Box half{{-30, -4, 0}, {-20, -2, 10}};
    Tank tank(rock_with({open_air, other}, {pond, half}));
    // One step carries water from one pond to the other.
    Edit edit = tank.world.edit();
    for_each_voxel(Box::cube({4, -4, 4}, 2), [&](VoxelPos p) {
        must(edit.set(p, air));
        must(edit.set(p + glm::ivec3(-30, 9, 0), water));
    });
    must(tank.world.commit(edit));
    tank.settle();
    ASSERT_TRUE(must(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
    EXPECT_EQ(tank.amount_in(other), 200 * voxel);
}

TEST(UndoAfterFlow, WaterThatWasCarriedOffAndIsGoneDoesNotComeBack) {
    constexpr VoxelPos far_off{-30, 0, -30};
    // The hole that it left stays open, or fills up.
    for (const int steps : {0, 200}) {
        Tank tank(rock_with({open_air}, {pond}));
        Edit edit = tank.world.edit();
        must(edit.set({4, -4, 4}, air));
        must(edit.set(far_off, water));
        must(tank.world.commit(edit));
        set_as({1}, tank, Box::cube(far_off, 1), stone);
        tank.run(steps);
        ASSERT_TRUE(must(tank.world.undo()));
        EXPECT_EQ(tank.amount_in(all_of_it), 399 * voxel) << steps;
    }
}

TEST(UndoAfterFlow, ADamagedChunkNearbyIsAWall) {
    const Scene scene = rock_with({}, {pond});
    const Generator generator = must(Generator::create(scene.shape, scene.materials));
    const auto source = [&](const ChunkRequest& request) -> Chunk {
        if (request.level == 0 && request.position.x < 0) throw_error(ErrorCode::damaged, "it is damaged");
        return generator(request);
    };
    Tank tank(
        must(World::create(CustomGenerator{.name = "damaged", .source = source, .materials = scene.materials},
                           scene_of({}), {.trees = false})));
    Edit edit = tank.world.edit();
    for_each_voxel(trench, [&](VoxelPos p) { must(edit.set(p, air)); });
    must(tank.world.commit(edit));
    tank.run(100);
    EXPECT_GT(tank.amount_in(trench), 50 * voxel);
    ASSERT_TRUE(ok(tank.world.undo()));
    EXPECT_EQ(tank.amount_in(trench), 0);
    EXPECT_EQ(tank.amount_in(pond), 400 * voxel);
}

}  // namespace
}  // namespace karst::test
