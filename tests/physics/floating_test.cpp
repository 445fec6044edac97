// Bodies and swimmers in liquids that are partly full, shared, thick or flowing.
#include <numbers>

#include "karst/liquid/liquids.h"
#include "physics/bodies/simulation.h"
#include "physics/stage.h"
#include "voxel/liquid_cells.h"

namespace karst::test {
namespace {

/// Water from -8 to 0, on stone.
Scene lake(float viscosity = Material().viscosity) {
    Scene scene = scene_of(field::union_of({field::plane(0).as(water), field::plane(-8).as(stone)}));
    must(scene.materials.replace(water,
                                 {.name = "water", .state = MatterState::liquid, .viscosity = viscosity}));
    return scene;
}

/// As a tick of the flow would.
void pour(World& world, const Box& box, const std::function<int(VoxelPos)>& amount) {
    Edit edit = world.edit();
    for_each_voxel(box, [&](VoxelPos p) { must(edit.set_liquid(p, {water, amount(p)})); });
    must(world.commit(edit, {.undoable = false}));
}

void pour(World& world, const Box& box, int amount) {
    pour(world, box, [&](VoxelPos /*any*/) { return amount; });
}

constexpr Box over_the_lake{{-8, 0, -8}, {8, 1, 8}};

TEST(Floating, ABoxHasTheDraughtOfArchimedesAtAFractionalLevelAndWakesWhenThatChanges) {
    Stage stage(lake());
    pour(stage.world, over_the_lake, 90);
    const InstanceId raft = stage.drop(Solid::box(4, 1, 4), {0, 2, 0}, {.mass = 16 * 400});
    const InstanceId wreck = stage.drop(Solid::box(1, 1, 1), {6, -7.5, 6}, {.mass = 3000});
    for (const int amount : {90, 200, 20}) {
        pour(stage.world, over_the_lake, amount);
        stage.run(tick);
        EXPECT_EQ(stage.state(wreck).asleep, amount != 90);
        stage.run(16);
        EXPECT_NEAR(amount / 256.0 - (stage.center(raft).y - 0.5), 0.4, 0.002) << amount;
        EXPECT_LT(glm::length(stage.center(raft) * glm::dvec3(1, 0, 1)), 1e-3);
        EXPECT_TRUE(stage.state(raft).asleep);
    }
    const auto splash =
        std::ranges::find_if(stage.events, [&](const ContactEvent& event) { return event.body == raft; });
    ASSERT_NE(splash, stage.events.end());
    EXPECT_EQ(splash->kind, ContactEvent::Kind::splashed);
    EXPECT_NEAR(splash->touch.point.y, 90 / 256.0, 1e-9);
}

TEST(Floating, ARaftLiesDeeperByTheWeightOfItsRiderOrItsCargo) {
    Stage stage(lake());
    const InstanceId raft = stage.drop(Solid::box(2, 0.4, 2), {0, 0.1, 0}, {.mass = 320});
    Character hero{.position = {0, 1, 0}};
    must(stage.physics.add_character(hero));
    stage.walk(hero, {}, 12);
    EXPECT_EQ(hero.platform, raft);
    EXPECT_NEAR(0.2 - stage.center(raft).y, (320 + 80) / 4000.0, 0.002);

    const InstanceId barge = stage.drop(Solid::box(2, 0.4, 2), {5, 0.1, 0}, {.mass = 320});
    stage.drop(Solid::box(0.5, 0.2, 0.5), {5, 0.4, 0}, {.mass = 400});
    stage.run(12);
    EXPECT_NEAR(0.2 - stage.center(barge).y, (320 + 400) / 4000.0, 0.004);
}

TEST(Floating, WaterThatSharesItsVoxelsWithPlantsLiftsBodiesAndSwimmers) {
    Scene scene = flat();
    const MaterialId kelp = must(scene.materials.add({.name = "kelp", .state = MatterState::passable}));
    Stage stage(scene);
    const Box bed{{-5, 0, -5}, {5, 4, 5}};
    stage.set(bed, kelp);
    pour(stage.world, bed, [](VoxelPos p) { return p.y < 3 ? Liquid::full : 64; });
    const InstanceId raft = stage.drop(Solid::box(2, 0.5, 2), {0, 0.3, 0}, {.mass = 1000});
    Character hero{.position = {3, 0.1, 3}};
    stage.walk(hero, {}, 12);
    EXPECT_NEAR(stage.center(raft).y, 3.25, 0.005);
    EXPECT_NEAR(hero.position.y, 3.25 - 0.75 * 1.8, 0.02);
}

TEST(Floating, AFloodLeavesABodyItsGroundAndStillLiftsIt) {
    Stage stage(flat());
    const InstanceId crate = stage.drop(Solid::box(2, 1, 2), {0, 0.5, 0}, {.mass = 4 * 500});
    stage.run(3);
    const auto ground = [&] {
        must(stage.physics.update(0));
        return simulation_of(stage.physics).bodies.at(crate).ground.region();
    };
    const Box before = ground();
    for (const int amount : {20, 60, 100}) {
        pour(stage.world, over_the_lake, amount);
        EXPECT_EQ(ground(), before);
        stage.run(0.05);
    }
    pour(stage.world, over_the_lake, 192);
    stage.run(10);
    EXPECT_NEAR(stage.center(crate).y, 0.75, 0.005);
    stage.set(boxed({0, -1, 0}, {1, 1, 1}), air);
    EXPECT_TRUE(ground().empty());
}

TEST(Floating, ABallSinksThroughAThickLiquidAsStokesSays) {
    constexpr float viscosity = 2000;
    Stage stage(lake(viscosity));
    const double volume = 4 * std::numbers::pi / 3 * 0.001;
    const InstanceId ball = stage.drop(Solid::sphere(0.1), {0, -2, 0}, {.mass = 8000 * volume});
    stage.run(1);
    EXPECT_NEAR(stage.state(ball).motion.velocity.y / (-2.0 / 9 * 7000 * gravity * 0.01 / viscosity), 1,
                0.01);

    Character hero{.position = {5, -1.35, 0}};
    stage.walk(hero, {.walk = {1, 0}}, 1);
    EXPECT_GT(hero.velocity.x, 0);
    EXPECT_LT(hero.velocity.x, 0.1 * hero.options.swim_speed);
}

TEST(Floating, ASlopingSurfaceCarriesBodiesAndSwimmersAtChezysSpeed) {
    for (const int drop : {2, 3}) {
        Stage stage(scene_of(field::union_of({field::plane(0).as(water), field::plane(-2).as(stone)})));
        pour(stage.world, {{0, 0, -4}, {80, 1, 8}}, [&](VoxelPos p) { return 250 - drop * p.x; });
        const InstanceId raft = stage.drop(Solid::box(1, 0.4, 1), {5, 0.9, 0}, {.mass = 200});
        Character hero{.position = {5, -0.4, 4}};
        stage.walk(hero, {}, 6);
        const auto expected = [&](double x) {
            const double depth = 2 + (250 - drop * x) / 256;
            return drop <= 2 ? 0 : std::sqrt(gravity / 0.04) * std::sqrt(depth * drop / 256);
        };
        EXPECT_NEAR(stage.state(raft).motion.velocity.x, expected(stage.center(raft).x), 0.05) << drop;
        EXPECT_NEAR(hero.velocity.x, expected(hero.position.x), 0.05) << drop;
        EXPECT_NEAR(hero.position.z, 4, 1e-6);
    }
}

TEST(Floating, WaterThatStandsInWholeVoxelsHasNoCurrent) {
    Stage stage(flat());
    stage.set(boxed({0, 0, 0}, {2, 4, 2}), water);
    const InstanceId raft = stage.drop(Solid::box(1, 0.4, 1), {0.6, 4, 1}, {.mass = 200});
    stage.run(4);
    EXPECT_LT(glm::distance(stage.center(raft), {0.6, 4, 1}), 1e-3);
}

TEST(Floating, AWaterfallTakesDownWhatWouldFloat) {
    Stage stage(flat());
    // No edit marks liquid as falling, so this is the change that the flow would make.
    Change fall;
    fall.voxels[{0, 0, 0}] = {
        {.ids = {Section(air), Section(water)}, .fill = {Section(), Section(128 | fill_covered)}}};
    must(stage.world.apply(fall));
    const InstanceId cork = stage.drop(Solid::box(0.5, 0.5, 0.5), {8, 12, 8}, {.mass = 5});
    Character hero{.position = {4, 12, 4}};
    stage.walk(hero, {.jump = true}, 0.5);
    EXPECT_LT(stage.center(cork).y, 12 - gravity / 8);
    EXPECT_LT(hero.position.y, 11);
}

TEST(Floating, AFullJetOrSheetOfTheFlowTakesDownWhatWouldFloat) {
    for (const bool is_sheet : {false, true}) {
        Stage stage(flat());
        Liquids liquids = must(Liquids::create(stage.world));
        stage.set(boxed({-8, 30, -8}, {17, 12, 17}), stone);
        stage.set(boxed({-7, 31, -7}, {15, 11, 15}), water);
        if (is_sheet) stage.set(boxed({-1, 0, -8}, {1, 30, 17}), stone);
        stage.set(is_sheet ? boxed({0, 30, -1}, {1, 1, 3}) : boxed({0, 30, 0}, {1, 1, 1}), air);
        for (int i = 0; i < 25; ++i) must(liquids.update(LiquidOptions().step));
        ASSERT_EQ(stage.world.get({0, 23, 0}), water);
        const InstanceId cork = stage.drop(Solid::box(0.5, 0.5, 0.5), {0.5, 23.5, 0.5}, {.mass = 5});
        stage.run(0.5);
        EXPECT_LT(stage.center(cork).y, 23.5 - gravity / 8) << is_sheet;
    }
}

TEST(Floating, TheFlowCarriesARaftDownAChannel) {
    Stage stage(flat());
    Liquids liquids = must(Liquids::create(stage.world));
    stage.set(boxed({-1, 0, -1}, {62, 5, 6}), stone);
    stage.set(boxed({0, 0, 0}, {60, 5, 4}), air);
    stage.set(boxed({0, 0, 0}, {20, 3, 4}), water);
    const InstanceId raft = stage.drop(Solid::box(1, 0.4, 1), {18, 3, 2}, {.mass = 200});
    for (int i = 0; i < 240; ++i) {
        must(liquids.update(tick));
        stage.run(tick);
    }
    EXPECT_GT(stage.center(raft).x, 18.5);
}

}  // namespace
}  // namespace karst::test
