#include "liquid/automaton.h"
#include "liquid/dense_flow.h"
#include "liquid/tank.h"
#include "support/scratch_folder.h"
#include "support/sweep.h"
#include "support/world_contents.h"
#include "voxel/cells.h"

namespace karst::test {
namespace {

constexpr Box caves = Box::cube({-16, -16, -16}, 32);
constexpr Box left_basin{{-20, 0, 0}, {-10, 14, 10}}, right_basin{{10, 0, 0}, {16, 14, 10}};
constexpr Box both_basins{{-24, -12, -4}, {20, 16, 14}};

Box filled_to(Box box, int top) {
    box.max.y = top;
    return box;
}

/// Overlapping rooms, of which some are full of water.
Scene random_caves(unsigned seed, bool smooth = false) {
    Random random(seed);
    std::vector<Box> hollows;
    std::vector<Box> lakes;
    for (int i = 0; i < 50; ++i) {
        const VoxelPos corner = random.voxel(caves);
        const glm::ivec3 size{random.integer(1, 14), random.integer(1, 9), random.integer(1, 14)};
        (i % 4 == 0 ? lakes : hollows).push_back(intersection({corner, corner + size}, caves));
    }
    return rock_with(hollows, lakes, water, smooth);
}

/// What is wrong with the water that is joined to a voxel, if anything. It adds all of it to `seen`.
std::string unrest_from(World& world, VoxelPos start, std::set<VoxelPos>& seen) {
    const auto amount = [&](VoxelPos p) { return world.liquid(p).value_or(Liquid()).amount; };
    const glm::ivec3 up(0, 1, 0);
    int highest = std::numeric_limits<int>::min();
    int lowest_free = std::numeric_limits<int>::max();
    for (std::vector<VoxelPos> open{start}; !open.empty();) {
        const VoxelPos p = open.back();
        open.pop_back();
        const bool is_on_rock = world.get(p - up) == stone;
        const bool is_thin = amount(p) <= 16;
        if (!is_on_rock && amount(p - up) < Liquid::full) return "water hangs";
        const int level = p.y * Liquid::full + amount(p);
        // A film clings to its floor.
        if (!is_on_rock || !is_thin) highest = std::max(highest, level);
        if (amount(p) < Liquid::full || world.get(p + up) == air) lowest_free = std::min(lowest_free, level);
        for (int face = 0; face < 6; ++face) {
            const VoxelPos next = p + normal_of(static_cast<Face>(face));
            if (next.y == p.y && world.get(next) == air && !is_thin) return "water stands as a wall";
            if (amount(next) > 0 && seen.insert(next).second) open.push_back(next);
        }
    }
    return std::int64_t{highest} - lowest_free > 2 ? fmt::format("levels of {} and {}", highest, lowest_free)
                                                   : "";
}

/// By a flood fill: nothing hangs, and all free surfaces of joined water are level.
testing::AssertionResult is_at_rest(World& world, const Box& region) {
    std::set<VoxelPos> seen;
    std::string faults;
    for_each_voxel(region, [&](VoxelPos start) {
        if (world.get(start) == water && seen.insert(start).second) faults += unrest_from(world, start, seen);
    });
    return faults.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << faults;
}

TEST(Flow, TheAutomatonDoesWhatADenseOneDoes) {
    for (unsigned seed = 0; seed < 5; seed += sweep_step) {
        Tank tank(random_caves(seed));
        liquid::Grid grid(tank.world, {});
        liquid::Automaton automaton(grid);
        DenseFlow dense(32);
        const auto in_array = [](VoxelPos p) { return VoxelPos::from(p - caves.min); };
        for_each_voxel(caves, [&](VoxelPos p) {
            const int amount = tank.world.liquid(p)->amount;
            dense[in_array(p)] =
                static_cast<std::int16_t>(tank.world.get(p) == stone ? DenseFlow::rock : amount);
            if (amount > 0) grid.wake(grid.at(p));
        });
        std::size_t changes = 0;
        for (int step = 0; step < 60; ++step) {
            changes += automaton.step(1 << 30, tank.contacts).size();
            dense.step();
        }
        EXPECT_GT(changes, 5000U);
        int wrong = 0;
        for_each_voxel(caves, [&](VoxelPos p) {
            wrong += grid.peek(grid.at(p)).amount != std::max<int>(dense[in_array(p)], 0) ? 1 : 0;
        });
        EXPECT_EQ(wrong, 0) << "seed " << seed;
    }
}

TEST(Flow, InRandomCavesWaterIsConservedAndComesToRestLevel) {
    for (unsigned seed = 0; seed < 10; seed += sweep_step) {
        Tank tank(random_caves(seed, seed % 4 == 1), {.most_voxels = seed % 3 == 2 ? 1024 : 1 << 16});
        const std::int64_t amount = tank.amount_in(caves);
        must(tank.liquids.wake(caves));
        Random random(seed);
        for (int dig = 0; dig < 6; ++dig) {
            tank.run(10);
            Edit edit = tank.world.edit();
            must(edit.carve(ball(random.point(grown(caves, -6)), 4), {.except = {water}}));
            must(tank.world.commit(edit));
        }
        tank.settle(20000);
        EXPECT_EQ(tank.amount_in(caves), amount) << "seed " << seed;
        EXPECT_TRUE(is_at_rest(tank.world, caves)) << "seed " << seed;
    }
}

TEST(Flow, AFloodGoesOnAfterSavesAndUnloading) {
    const ScratchFolder folder;
    const ScratchUserFolder user;
    for (unsigned seed = 20; seed < 23; seed += sweep_step) {
        const std::filesystem::path path = folder / fmt::format("{}.karst", seed);
        auto tank = std::make_unique<Tank>(random_caves(seed));
        const std::int64_t amount = tank->amount_in(caves);
        must(tank->liquids.wake(caves));
        must(tank->world.save_as(path));
        for (int round = 0; round < 3; ++round) {
            tank->run(round * 3 + 1);
            must(tank->world.move_loader(tank->loader, {64, 0, round * 64}));
            tank->world.wait();
            tank->run(4);
            must(tank->world.save());
            tank.reset();
            tank = std::make_unique<Tank>(must(World::open(path, {}, {.trees = false})));
            EXPECT_EQ(tank->amount_in(caves), amount) << "seed " << seed;
        }
        tank->run(2);
        must(tank->world.move_loader(tank->loader, {0, 0, 64}));
        tank->world.wait();
        tank->settle();
        must(tank->world.move_loader(tank->loader, {0, 0, 0}));
        tank->world.wait();
        tank->settle();
        EXPECT_EQ(tank->amount_in(caves), amount) << "seed " << seed;
        EXPECT_TRUE(is_at_rest(tank->world, caves)) << "seed " << seed;
        EXPECT_TRUE(must(tank->world.data_keys()).empty());
    }
}

TEST(Flow, AnotherWorldFollowsAFloodAndThreadsChangeNothing) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(4);
    Tank alone(random_caves(7));
    Tank threaded(must(World::create(random_caves(7), {.jobs = jobs.get(), .trees = false})),
                  {.jobs = jobs.get()});
    World client = must(World::create(random_caves(7)));
    ChangeCursor cursor = alone.world.follow({.joined = true});
    const auto at_first = contents_of(client, caves);
    for (Tank* const tank : {&alone, &threaded}) must(tank->liquids.wake(caves));
    for (int round = 0; round < 4; ++round) {
        for (Tank* const tank : {&alone, &threaded}) tank->run(round * 4 + 1);
        relay(cursor, client);
        EXPECT_EQ(contents_of(threaded.world, caves), contents_of(alone.world, caves));
        EXPECT_EQ(contents_of(client, caves), contents_of(alone.world, caves));
    }
    EXPECT_NE(contents_of(client, caves), at_first);
}

TEST(Flow, BasinsFindOneLevelThroughAUBend) {
    Tank tank(rock_with({left_basin, right_basin}, {filled_to(left_basin, 12)}));
    tank.run(5);
    EXPECT_EQ(tank.world.revision(), 0U);
    for (const Box& pipe :
         {Box{{-15, -9, 5}, {-14, 0, 6}}, {{-15, -9, 5}, {13, -8, 6}}, {{12, -9, 5}, {13, 0, 6}}})
        tank.set(pipe, air);
    const int steps = tank.settle();
    EXPECT_GT(steps, 100);  // A narrow pipe takes its time.
    EXPECT_LT(steps, 600);
    const double level = (1200.0 - 9 - 26 - 9) / 160;
    for (const int x : {-20, -11, 10, 15}) EXPECT_NEAR(tank.depth_at(x, 0), level, 0.01);
    const std::uint64_t revision = tank.world.revision();
    tank.run(20);
    EXPECT_EQ(tank.world.revision(), revision);
}

TEST(Flow, AWeirKeepsWhatIsBelowItsSill) {
    Tank tank(rock_with({left_basin, {{10, -10, 0}, {20, 14, 10}}}, {filled_to(left_basin, 12)}));
    tank.set({{-10, 7, 3}, {10, 14, 6}}, air);
    tank.settle();
    EXPECT_GE(tank.depth_at(-20, 0), 7);
    EXPECT_LT(tank.depth_at(-20, 0), 7.1);
    EXPECT_NEAR(tank.depth_at(19, 9), 5, 0.1);
}

TEST(Flow, APlugStopsTheFlowAndSoDoesUndo) {
    for (const bool undoes : {false, true}) {
        Tank tank(rock_with({{{-60, 0, -60}, {0, 14, 60}}, right_basin}, {{{-60, 0, -60}, {0, 12, 60}}}));
        tank.set({{0, 0, 5}, {10, 1, 6}}, air);
        tank.run(60);
        if (undoes) {
            ASSERT_TRUE(must(tank.world.undo()));
            EXPECT_EQ(tank.amount_in({{0, 0, 5}, {10, 1, 6}}), 0);
        } else {
            tank.set(Box::cube({9, 0, 5}, 1), stone);
        }
        const std::int64_t through = tank.amount_in(right_basin);
        EXPECT_GT(through, 20 * Liquid::full);
        tank.settle();
        EXPECT_EQ(tank.amount_in(right_basin), through);
    }
}

TEST(Flow, AFloodThatJoinsItsStepIsUndoneWithIt) {
    // The steps of the flood together are many times as large as this budget, but their sum is not.
    Tank tank(must(World::create(rock_with({left_basin, right_basin}, {filled_to(left_basin, 9)}),
                                 {.trees = false, .undo_bytes = 30'000})));
    const auto before = contents_of(tank.world, both_basins);
    tank.set({{-10, 0, 5}, {10, 2, 7}}, air);
    for (int i = 0; i < 40; ++i)
        must(tank.liquids.update(liquid_step, {.join_last = true, .undoable = true}));
    EXPECT_GT(tank.amount_in(right_basin), 0);
    ASSERT_TRUE(must(tank.world.undo()));
    tank.settle();
    EXPECT_EQ(contents_of(tank.world, both_basins), before);
    ASSERT_TRUE(must(tank.world.redo()));
    tank.settle();
    EXPECT_NEAR(tank.depth_at(15, 0), (900.0 - 80) / 160, 0.01);
}

TEST(Flow, ASeaNeitherFallsNorRises) {
    Tank tank(rock_with({left_basin, right_basin}, {filled_to(left_basin, 9)}, sea));
    tank.set({{-10, 0, 5}, {10, 2, 7}}, air);
    tank.settle();
    EXPECT_EQ(tank.depth_at(-11, 5, sea), 9);
    EXPECT_EQ(tank.depth_at(15, 0, sea), 9);
    // What has flowed out of it is no source.
    tank.set({{-10, 0, 5}, {10, 2, 7}}, stone);
    tank.set({{10, -9, 0}, {16, 0, 10}}, air);
    tank.settle();
    EXPECT_EQ(tank.amount_in({{10, -9, 0}, {16, 14, 10}}, sea), 9 * 60 * Liquid::full);
    Edit edit = tank.world.edit();
    must(edit.set_liquid({-15, 12, 5}, {sea, 200}));
    must(tank.world.commit(edit));
    tank.settle();
    EXPECT_EQ(tank.amount_in(left_basin, sea), 9 * 100 * Liquid::full);
}

TEST(Flow, ASeaHealsItsHolesAndRisesUpAShaftFromItsTunnel) {
    const Box tunnel{{-10, 0, 5}, {12, 2, 6}};
    Tank tank(rock_with({left_basin}, {filled_to(left_basin, 9), tunnel}, sea));
    tank.set(Box::cube({-15, 4, 5}, 1), air);
    tank.set(Box::cube({-13, 8, 5}, 1), air);
    tank.set({{11, 2, 5}, {12, 14, 6}}, air);
    tank.settle(200);
    for (const int x : {-15, -13, 11}) EXPECT_EQ(tank.depth_at(x, 5, sea), 9) << x;
}

TEST(Flow, AFlowThatNeverEndsKeepsNoOtherPlaceOnTheRecord) {
    const Box far{{40, 40, 40}, {50, 50, 50}};
    Tank tank(rock_with({left_basin, far}, {filled_to(left_basin, 3)}, sea));
    tank.set(Box::cube({-15, 12, 5}, 1), sea);
    tank.set(Box::cube({45, 45, 45}, 2), water);
    tank.run(10);
    const std::string at_first = must(tank.world.data("karst.liquids"));
    tank.run(400);
    EXPECT_FALSE(tank.liquids.asleep());
    EXPECT_LT(tank.depth_at(-20, 0, sea), 3.1);
    const std::string later = must(tank.world.data("karst.liquids"));
    EXPECT_EQ(std::ranges::count(later, '\n'), 1) << later;
    EXPECT_GT(std::ranges::count(at_first, '\n'), 1);
}

TEST(Flow, ItWaitsAtGroundThatHasNotLoaded) {
    const Box far{{64, 0, 0}, {74, 14, 10}};
    const Box near{{40, 0, 0}, {50, 14, 10}};
    for (const bool waits : {true, false}) {
        Tank tank(rock_with({near, far}, {filled_to(near, 10)}), {.waits_for_loading = waits});
        tank.set({{50, 0, 4}, {64, 2, 6}}, air);
        tank.settle();
        EXPECT_EQ(tank.amount_in(far) == 0, waits);
        must(tank.world.move_loader(tank.loader, {64, 0, 0}));
        tank.world.wait();
        tank.settle();
        EXPECT_NEAR(tank.depth_at(73, 9), (1000.0 - 56) / 200, 0.01);
    }
}

TEST(Flow, LavaIsSlowAndTheHostHearsWhereItMeetsWater) {
    std::map<MaterialId, int> steps;
    for (const MaterialId liquid : {water, lava}) {
        Tank tank(rock_with({left_basin, right_basin}, {filled_to(left_basin, 2)}, liquid));
        tank.set({{-10, 0, 4}, {10, 2, 6}}, air);
        steps[liquid] = tank.settle();
        EXPECT_NEAR(tank.depth_at(15, 9, liquid), 1, 0.01);
        EXPECT_TRUE(tank.contacts.empty());
    }
    EXPECT_GT(steps[lava], 5 * steps[water]);

    Tank tank(rock_with({left_basin, right_basin}, {filled_to(left_basin, 3)}));
    tank.set(filled_to(right_basin, 3), lava);
    tank.set({{-10, 0, 4}, {10, 1, 5}}, air);
    tank.settle();
    ASSERT_FALSE(tank.contacts.empty());
    const auto [first, second, first_liquid, second_liquid] = tank.contacts.back();
    EXPECT_EQ(glm::length(glm::vec3(first - second)), 1);
    EXPECT_EQ(tank.world.liquid(first).value_or(Liquid()).material, first_liquid);
    EXPECT_EQ(std::set({first_liquid, second_liquid}), std::set({water, lava}));
    EXPECT_EQ(tank.amount_in(both_basins), 300 * Liquid::full);
    EXPECT_EQ(tank.amount_in(both_basins, lava), 180 * Liquid::full);
}

TEST(Flow, LiquidsThatDifferOnlyInColourFlowAsOne) {
    Scene scene = rock_with({left_basin, right_basin}, {filled_to(left_basin, 2)});
    Material green = scene.materials[water];
    green.name = "green water";
    green.color = {0, 1, 0};
    const MaterialId swamp = must(scene.materials.add(green));
    const auto level = [&](MaterialId second) {
        Tank tank(scene);
        tank.set(filled_to(right_basin, 8), second);
        tank.set({{-10, 0, 4}, {10, 1, 5}}, air);
        tank.settle();
        EXPECT_TRUE(tank.contacts.empty());
        EXPECT_GT(tank.depth_at(15, 9, second), 3.9);
        const bool is_mixed = second != water;
        EXPECT_EQ(tank.amount_in(both_basins) + (is_mixed ? tank.amount_in(both_basins, second) : 0),
                  680 * Liquid::full);
        return tank.depth_at(-20, 0);
    };
    // Each basin keeps its own colour as it rises or falls.
    EXPECT_NEAR(level(swamp), (680 - 20) / 160.0, 0.02);
    EXPECT_EQ(level(swamp), level(water));
}

TEST(Flow, PlantsAndSlabsGetWetAndPanesAndRoofsKeepItOut) {
    const Box room{{0, -4, 0}, {12, 6, 1}};
    Tank tank(rock_with({room}));
    tank.set({{0, 0, 0}, {12, 1, 1}}, slab);
    tank.set({{8, 0, 0}, {9, 6, 1}}, pane);
    tank.set({{5, 1, 0}, {6, 4, 1}}, kelp);
    tank.set({{0, 1, 0}, {4, 6, 1}}, water);
    Edit edit = tank.world.edit();
    must(edit.set_data_at({1, 5, 0}, "a marker"));
    must(tank.world.commit(edit));
    tank.settle();
    EXPECT_EQ(tank.amount_in({{0, 0, 0}, {8, 6, 1}}), 20 * Liquid::full);
    EXPECT_EQ(tank.world.get({5, 2, 0}), kelp);
    EXPECT_NEAR(tank.world.liquid({5, 2, 0}).value_or(Liquid()).fill(), 0.5, 0.01);
    EXPECT_EQ(tank.world.liquid({3, 0, 0}), (Liquid{water, Liquid::full}));
    EXPECT_EQ(must(tank.world.data_in(room)).size(), 1U);
}

TEST(Flow, ABreachTouchesOnlyTheWaterNearIt) {
    Scene scene = rock_with({{{-9000, 0, -9000}, {0, 14, 9000}}, {{2, -8, 0}, {6, 14, 4}}},
                            {{{-9000, 0, -9000}, {0, 3, 9000}}});
    Tank tank(std::move(scene), {.waits_for_loading = false});
    tank.set({{0, 1, 1}, {2, 2, 2}}, air);
    tank.settle();
    EXPECT_NEAR(tank.depth_at(3, 3), 11, 0.01);
    // 178 voxels have left, and each 256th of one can lower one column.
    EXPECT_LT(must(tank.world.edited_chunks()).size(), 40U);
}

TEST(Flow, BadValuesAreRefused) {
    Tank tank(rock_with({}));
    EXPECT_TRUE(fails_with(Liquids::create(tank.world, {.step = 0}), "the step"));
    EXPECT_TRUE(fails_with(Liquids::create(tank.world, {.most_voxels = 5}), "most_voxels"));
    EXPECT_TRUE(fails_with(tank.liquids.update(std::nan("")), "the time"));
    EXPECT_TRUE(fails_with(tank.liquids.wake(Box::world()), "too large"));
}

}  // namespace
}  // namespace karst::test
