#include "collapse/quarry.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

/// The solids above y = 0 in a box that are not joined to that level, by a plain search.
int floating_voxels(World& world, const Box& box) {
    const Volume left = world.volume(box).value();
    EditView view = left.edit(box);
    std::vector<VoxelPos> stack;
    int count = 0;
    left.for_each_solid([&](VoxelPos p, MaterialId /*id*/) {
        ++count;
        if (p.y == box.min.y && view.set(p, air)) stack.push_back(p);
    });
    for (; !stack.empty(); --count) {
        const Box around = grown(Box::cube(stack.back(), 1), 1);
        stack.pop_back();
        for_each_voxel(around, [&](VoxelPos p) {
            if (view.get(p) != air && view.set(p, air)) stack.push_back(p);
        });
    }
    return count;
}

Scene scaffold(Random& random, bool smooth) {
    std::vector<field::Shape> bars;
    for (int i = 0; i < 10; ++i) {
        const VoxelPos foot = random.voxel({{-20, 0, -20}, {20, 1, 20}});
        bars.push_back(block(boxed(foot, {2, 50, 2}), clay));
        bars.push_back(block(boxed(foot + glm::ivec3(-9, random.integer(8, 48), 0), {20, 2, 2}), gold));
        bars.push_back(block(boxed(foot + glm::ivec3(0, random.integer(8, 48), -9), {1, 1, 20}), stone));
    }
    return on_ground(bars, smooth);
}

TEST(Falling, AMastOf300VoxelsFallsWhenCut) {
    for (const bool smooth : {false, true}) {
        Quarry quarry(on_ground({block(boxed({-1, 0, -1}, {2, 303, 2}), clay)}, smooth));
        quarry.load_tall();
        quarry.dig(boxed({-4, 0, -4}, {8, 3, 8}));
        quarry.finish();
        ASSERT_EQ(quarry.pieces.size(), 1u);
        EXPECT_DOUBLE_EQ(quarry.state(quarry.pieces[0]).mass, 300 * 4 * 1000);
        EXPECT_EQ(quarry.world.get({0, 302, 0}), air);
        EXPECT_EQ(quarry.happened[0].region, boxed({-1, 3, -1}, {2, 300, 2}));
        quarry.play(1.5);
        EXPECT_NEAR(quarry.center(quarry.pieces[0]).y, 150, 0.3);
    }
}

TEST(Falling, ALargeTowerFallsOverSeveralUpdates) {
    const field::Shape walls = field::subtract(block(boxed({-50, 0, -50}, {100, 200, 100}), clay),
                                               block(boxed({-46, -1, -46}, {92, 190, 92})));
    Quarry quarry(on_ground({walls}));
    quarry.load_tall();
    quarry.dig(boxed({-60, 0, -60}, {120, 2, 120}));
    EXPECT_GT(quarry.finish(), 5);
    ASSERT_EQ(quarry.pieces.size(), 1u);
    EXPECT_EQ(quarry.happened[0].voxels, 100 * 198 * 100 - 92 * 187 * 92);
    EXPECT_DOUBLE_EQ(quarry.state(quarry.pieces[0]).mass, 1000.0 * (100 * 198 * 100 - 92 * 187 * 92));
    EXPECT_TRUE(quarry.world.volume(boxed({-64, 0, -64}, {128, 256, 128})).value().bounds().empty());
}

TEST(Falling, NothingFloatsAndNothingIsLostWhenEditsComeDuringTheSearch) {
    const Box above{{-40, -1, -40}, {40, 60, 40}};
    std::size_t pieces = 0;
    for (int seed = 0; seed < 10; seed += sweep_step) {
        Random random(seed);
        CollapseOptions options = only_falling;
        options.work = seed % 2 == 0 ? 40 : 400;
        Quarry quarry(scaffold(random, seed == 5), options);
        Counts expected = quarry.census(yard);
        for (int i = 0; i < 40; ++i) {
            const VoxelPos at = random.voxel({{-24, 0, -24}, {10, 45, 10}});
            if (i % 8 == 7) {
                Edit edit = quarry.world.edit();
                const Tally tally = edit.add(block(boxed(at, {1, 9, 14}), gold)).value();
                for (const auto& [id, count] : tally.added) expected[id] += count;
                for (const auto& [id, count] : tally.removed) expected[id] -= count;
                ASSERT_TRUE(quarry.world.commit(edit));
            } else {
                quarry.dig(boxed(at, {14, 1, 14}));
            }
            for (int updates = random.integer(0, 6); updates > 0; --updates) quarry.update();
        }
        quarry.finish();
        EXPECT_EQ(floating_voxels(quarry.world, above), 0) << seed;
        EXPECT_EQ(quarry.census(yard), expected) << seed;
        pieces += quarry.pieces.size();
    }
    EXPECT_GT(pieces, 4u);
}

TEST(Falling, WhatIsBuiltInTheAirFallsEvenWhereAPieceHasJustBeen) {
    CollapseOptions options = only_falling;
    options.work = 10;
    Quarry quarry(on_ground({block(boxed({0, 0, 0}, {1, 30, 1}), clay)}), options);
    quarry.dig(boxed({0, 5, 0}, {1, 1, 1}));
    quarry.update();
    quarry.dig(boxed({0, 29, 0}, {1, 1, 1}));
    for (int i = 0; i < 1000 && quarry.pieces.empty(); ++i) quarry.update();
    quarry.set(boxed({0, 29, 0}, {3, 1, 1}), gold);
    quarry.finish();
    EXPECT_EQ(quarry.pieces.size(), 2u);
}

TEST(Falling, APropThatComesInTimeHoldsThePieceUp) {
    CollapseOptions options = only_falling;
    options.work = 10;
    const Scene scene = on_ground({block(boxed({0, 0, 0}, {2, 60, 2}), clay)});
    int held = 0;
    for (int updates = 0; updates < 200; updates += 5) {
        Quarry quarry(scene, options);
        quarry.dig(boxed({0, 5, 0}, {2, 1, 2}));
        for (int i = 0; i < updates; ++i) quarry.update();
        if (!quarry.pieces.empty()) break;
        quarry.set(boxed({2, 0, 0}, {1, 30, 1}), gold);
        quarry.finish();
        EXPECT_TRUE(quarry.pieces.empty()) << updates;
        ++held;
    }
    EXPECT_GT(held, 1);
}

TEST(Falling, EditsInEveryFrameDoNotKeepAPieceInTheAir) {
    CollapseOptions options = only_falling;
    options.work = 100;
    Quarry quarry(on_ground({block(boxed({0, 0, 0}, {20, 60, 20}), clay)}), options);
    const Counts before = quarry.census(yard);
    quarry.dig(boxed({0, 2, 0}, {20, 1, 20}));
    for (int i = 0; i < 400 && quarry.pieces.empty(); ++i) {
        quarry.dig(boxed({i % 20, 10 + i / 20, 0}, {1, 1, 1}));
        quarry.update();
    }
    EXPECT_EQ(quarry.pieces.size(), 1u);
    EXPECT_EQ(quarry.census(yard), before);
}

TEST(Falling, AnOrdinaryDigIsDecidedInOneUpdate) {
    Quarry quarry(scene_of(field::heightfield(5 * field::noise2({.size = 40})).as(stone)));
    Random random(3);
    for (int i = 0; i < 10; ++i) {
        quarry.dig(ball(random.point({{-50, i % 2 == 0 ? -3 : -40, -50}, {50, 0, 50}}), 3));
        const std::uint64_t revision = quarry.world.revision();
        quarry.update();
        EXPECT_FALSE(quarry.collapse.busy()) << i;
        EXPECT_EQ(quarry.world.revision(), revision) << i;
    }
}

TEST(Falling, WhatExceedsTheLimitsIsAnchored) {
    for (const CollapseOptions& options :
         {CollapseOptions{.largest_piece = 40}, CollapseOptions{.most_piece_voxels = 150}}) {
        Quarry quarry(on_ground({block(boxed({0, 0, 0}, {2, 60, 2}), clay)}), options);
        quarry.dig(boxed({0, 5, 0}, {2, 1, 2}));
        quarry.finish();
        EXPECT_TRUE(quarry.pieces.empty());
    }
}

TEST(Falling, WhatReachesUnloadedGroundWaitsForIt) {
    Quarry quarry(
        on_ground({block(boxed({0, 0, 0}, {2, 200, 2}), clay), block(boxed({200, 0, 0}, {1, 9, 1}))}));
    quarry.dig(boxed({0, 5, 0}, {2, 1, 2}));
    quarry.dig(boxed({200, 2, 0}, {1, 1, 1}));
    quarry.finish();
    EXPECT_TRUE(quarry.pieces.empty());
    quarry.load_tall();
    quarry.finish();
    EXPECT_EQ(quarry.pieces.size(), 2u);
}

TEST(Falling, AFloatingIslandStaysAndLosesOnlyWhatIsCutOff) {
    Quarry quarry(
        on_ground({block(boxed({-15, 40, -15}, {30, 6, 30})), block(boxed({0, 20, 0}, {1, 20, 1}), gold)}));
    quarry.dig(ball({5, 46, 5}, 3));
    quarry.dig(boxed({0, 38, 0}, {1, 1, 1}));
    quarry.finish();
    ASSERT_EQ(quarry.happened.size(), 1u);
    EXPECT_EQ(quarry.happened[0].material, gold);

    ASSERT_TRUE(quarry.collapse.examine(yard));
    quarry.finish();
    EXPECT_EQ(quarry.world.get({-9, 42, 0}), air);
    EXPECT_EQ(quarry.world.get({-9, -1, 0}), stone);
}

TEST(Falling, TheSlabOfAFiniteWorldIsItsGround) {
    Quarry quarry(scene_of(field::union_of(
        {block(boxed({-60, -2, -12}, {120, 2, 24})), block(boxed({0, 0, 0}, {12, 100, 12}), clay)})));
    quarry.dig(ball({-20, 0, 0}, 3));
    ASSERT_TRUE(quarry.collapse.examine(yard));
    quarry.finish();
    EXPECT_TRUE(quarry.happened.empty());
    quarry.dig(boxed({0, 0, 0}, {12, 1, 12}));
    quarry.finish();
    ASSERT_EQ(quarry.happened.size(), 1u);
    EXPECT_EQ(quarry.happened[0].material, clay);
}

TEST(Falling, APieceTakesItsPlantsAndDataAndLeavesTheWater) {
    for (const bool by_carve : {false, true}) {
        Scene scene =
            on_ground({block(boxed({-8, 0, -8}, {16, 30, 16}), water), block(boxed({0, 0, 0}, {1, 14, 1}))});
        const MaterialId weed = scene.materials.add({.name = "weed", .state = MatterState::passable}).value();
        const MaterialId stair =
            scene.materials
                .add({.name = "stair", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}}})
                .value();
        Quarry quarry(scene);
        Edit edit = quarry.world.edit();
        for (const int y : {3, 14, 15, 16}) {
            ASSERT_TRUE(edit.set({0, y, 0}, y < 15 ? stair : weed));
            ASSERT_TRUE(edit.set_liquid({0, y, 0}, {water, 100 + y}));
        }
        ASSERT_TRUE(edit.set_data_at({0, 14, 0}, "chest"));
        ASSERT_TRUE(quarry.world.commit(edit));
        if (by_carve) {
            quarry.pieces = quarry.physics.carve(Solid::box(1, 1, 1), {{0.5, 3.5, 0.5}}).value().pieces;
        } else {
            quarry.dig(boxed({0, 3, 0}, {1, 1, 1}));
        }
        quarry.finish();
        ASSERT_EQ(quarry.pieces.size(), 1u);
        for (const int y : {3, 14, 15, 16}) {
            EXPECT_EQ(quarry.world.get({0, y, 0}), water);
            EXPECT_EQ(quarry.world.liquid({0, y, 0}), (Liquid{water, 100 + y}));
        }
        Counts counts;
        add_counts(counts, quarry.voxels_of(quarry.pieces[0]));
        EXPECT_EQ(counts, (Counts{{stone, 10}, {weed, 2}, {stair, 1}}));
        const Instance& piece = quarry.world.models().instances().at(quarry.pieces[0]);
        EXPECT_EQ(*piece.data, (VoxelData{{VoxelPos{0, 14, 0} - glm::ivec3(piece.pose.position), "chest"}}));
        EXPECT_TRUE(quarry.world.data_in(yard).value().empty());
    }
}

TEST(Falling, APieceOfSmoothGroundKeepsItsDistances) {
    const glm::dvec3 middle(0.3, 20.2, 0.4);
    constexpr double radius = 7;
    for (const bool by_carve : {false, true}) {
        Quarry quarry(
            on_ground({ball(middle, radius, gold), block(boxed({0, 0, 0}, {2, 15, 2}), clay)}, true));
        if (by_carve) {
            quarry.pieces = quarry.physics.carve(Solid::box(8, 2, 8), {{1, 3, 1}}).value().pieces;
        } else {
            quarry.dig(boxed({-3, 2, -3}, {8, 2, 8}));
        }
        quarry.finish();
        ASSERT_EQ(quarry.pieces.size(), 1u);
        // A cut far from the ball's top must leave that as it was.
        ASSERT_TRUE(quarry.physics.carve(Solid::box(8, 2, 8), {{1, 9, 1}}));
        const Volume& piece = quarry.voxels_of(quarry.pieces[0]);
        const glm::ivec3 origin(glm::round(quarry.state(quarry.pieces[0]).pose.position));
        const MaterialTable& materials = quarry.world.scene().materials;
        const Volume terrain = quarry.world.volume(yard).value();
        double worst = 0;
        float least = max_surface_distance;
        for_each_voxel({{-12, 7, -12}, {12, 32, 12}}, [&](VoxelPos p) {
            least = std::min(least, terrain.distance(p, materials));
            const double exact = glm::distance(glm::dvec3(p.vec()) + 0.5, middle) - radius;
            if (p.y > 18 && std::abs(exact) < 3)
                worst = std::max(worst, std::abs(piece.distance(p - origin, materials) - exact));
        });
        EXPECT_LT(worst, 0.05);
        EXPECT_GT(least, 3.85);
        EXPECT_GT(piece.distance(VoxelPos{0, 5, 0} - origin, materials), 3.5);
        EXPECT_NEAR(terrain.distance({6, 1, 6}, materials), 1.5, 0.11);
    }
}

TEST(Falling, RefusesBadInput) {
    Quarry quarry(flat());
    EXPECT_TRUE(fails_with(Collapse::create(quarry.physics, {.work = 0}), "work"));
    EXPECT_TRUE(fails_with(Collapse::create(quarry.physics, {.largest_piece = 2000}), "largest_piece"));
    EXPECT_TRUE(fails_with(Collapse::create(quarry.physics, {.most_debris = -1}), "most_debris"));
    EXPECT_TRUE(fails_with(quarry.collapse.examine(Box::cube({}, 5000)), "size"));
    EXPECT_TRUE(fails_with(quarry.collapse.examine(Box::cube({world_limit - 1, 0, 0}, 2)), "leaves"));
    std::array contacts{ContactEvent{.body = {99}, .speed = 100}};
    EXPECT_TRUE(ok(quarry.collapse.update(contacts)));
    contacts[0].speed = std::nan("");
    EXPECT_TRUE(fails_with(quarry.collapse.update(contacts), "speed"));
}

TEST(Falling, TheEditsThatTheHostSparesStand) {
    CollapseOptions options = only_falling;
    options.judges = [](const Change& change) { return change.author != AuthorId{7}; };
    Quarry quarry(on_ground({block({{0, 0, 0}, {2, 9, 2}}), block({{9, 0, 0}, {11, 9, 2}})}), options);
    quarry.dig(Box{{0, 2, 0}, {2, 3, 2}}, {.author = {7}});
    quarry.dig(Box{{9, 2, 0}, {11, 3, 2}}, {.author = {8}});
    quarry.finish();
    EXPECT_EQ(quarry.world.get({0, 5, 0}), stone);
    EXPECT_EQ(quarry.world.get({9, 5, 0}), air);
}

TEST(Falling, AnEditIsJudgedWholeThoughItsGroundLoadsBitByBit) {
    Quarry quarry(on_ground({}), only_falling);
    add(quarry.world, ball({2048, 64, 0}, 20));
    quarry.update();
    must(quarry.world.add_loader({.position = {2048, 64, 0}, .view_distance = 96, .chunks_across = 4}));
    for (int frame = 0; frame < 100; ++frame) {
        quarry.world.update({.chunks = 1, .time = std::chrono::hours(1)});
        quarry.finish();
    }
    EXPECT_EQ(quarry.pieces.size(), 1U);
    EXPECT_EQ(quarry.world.get({2048, 64, 0}), air);
}

}  // namespace
}  // namespace karst::test
