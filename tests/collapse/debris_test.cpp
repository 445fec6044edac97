#include "collapse/quarry.h"

namespace karst::test {
namespace {

InstanceId drop_debris(Quarry& quarry, Volume voxels, const Pose& pose, VoxelData data = {}) {
    return quarry.body_of({.model = quarry.world.models().add(std::move(voxels)),
                           .pose = pose,
                           .name = std::string(debris_name),
                           .data = data.empty() ? nullptr : std::make_shared<VoxelData>(std::move(data))});
}

std::int64_t water_in(World& world) {
    const Volume terrain = world.volume(yard).value();
    std::int64_t amount = 0;
    for_each_voxel({{-20, -10, -20}, {20, 30, 20}},
                   [&](VoxelPos p) { amount += terrain.liquid(p, world.scene().materials).amount; });
    return amount;
}

TEST(Impacts, OrdinaryLandingsBreakNothing) {
    Quarry quarry(flat());
    quarry.drop(filled({2, 2, 2}, clay), {-30, 15, 0});
    quarry.drop(filled({20, 20, 20}, clay), {0, 4, 0});
    quarry.drop(Solid::sphere(1), {-20, 20, 0}, {.bounce = 0.5});
    quarry.drop(filled({4, 4, 4}, clay), {-50, 0, 20}, {}, {.velocity = {20, 0, 0}});
    quarry.play(4);
    EXPECT_TRUE(quarry.happened.empty());
}

TEST(Impacts, AHardOneCrushesWhatItsEnergyPaysFor) {
    // A ball that cannot break. Stone gives way from 10 m/s, and a voxel of it takes 5 MJ.
    for (const double speed : {30.0, 60.0}) {
        Quarry quarry(flat());
        constexpr double mass = 3e5;
        quarry.drop(Solid::sphere(2), {0, 2.2, 0}, {.mass = mass, .gravity = glm::dvec3(0)},
                    {{0, -speed, 0}});
        quarry.play(0.2);
        const double expected = 0.5 * mass * (speed * speed - 100) / 5e6;
        EXPECT_NEAR(static_cast<double>(quarry.gone[stone]), expected, 1.5);
        EXPECT_EQ(quarry.world.get({0, -1, 0}), air);
    }
}

TEST(Impacts, TheWeakerSideBreaks) {
    for (const MaterialId weak : {stone, clay}) {
        Scene scene = flat();
        const MaterialId strong = weak == stone ? clay : stone;
        ASSERT_TRUE(scene.materials.replace(strong, {.name = "steel", .strength = 4e8f}));
        Quarry quarry(scene);
        quarry.drop(filled({6, 6, 6}, clay), {0, 2, 0}, {}, {{0, -60, 0}});
        const Counts before = quarry.census(yard);
        quarry.play(0.5);
        EXPECT_GT(quarry.gone[weak], 5);
        EXPECT_FALSE(quarry.gone.contains(strong));
        EXPECT_EQ(quarry.census(yard), before);
    }
}

TEST(Impacts, ATowerThatTopplesBreaksWhereItLands) {
    Quarry quarry(flat());
    quarry.body_of({.model = quarry.world.models().add(filled({6, 56, 6}, clay)),
                    .pose = {{0, 0, 0}, rotation_from_degrees(0, 0, 25)}},
                   {.friction = 2});
    quarry.play(5);
    ASSERT_GT(quarry.count_of(CollapseEvent::Kind::crushed), 0);
    EXPECT_LT(quarry.happened[0].region.max.x, -30);
}

TEST(Settling, EveryVoxelAndItsDataLandsInAFreePlace) {
    for (const bool smooth : {false, true}) {
        const field::Shape hills = field::heightfield(4 * field::noise2({.size = 20})).as(stone);
        Quarry quarry(scene_of(hills, smooth), {.work = 300, .impacts = false, .most_debris = 0});
        Random random(6);
        for (int i = 0; i < 6; ++i) {
            Volume voxels = filled({9, 4, 6}, clay);
            fill(voxels, boxed({4, 2, 3}, {1, 1, 1}), gold);
            const glm::dvec4 turn =
                rotation_from_degrees(random.real(0, 90), random.real(0, 90), random.real(0, 90));
            drop_debris(quarry, voxels, {glm::ivec3(i % 2 * 5, 12 + 11 * (i / 2), i % 2 * 20), turn},
                        {{{4, 2, 3}, "ore"}});
        }
        const Counts before = quarry.census(yard);
        for (int i = 0; i < 40 && !quarry.physics.bodies().empty(); ++i) quarry.play(1);
        quarry.finish();
        EXPECT_TRUE(quarry.physics.bodies().empty());
        EXPECT_EQ(quarry.census(yard), before);
        EXPECT_EQ(quarry.count_of(CollapseEvent::Kind::settled), 6);
        const VoxelData data = quarry.world.data_in(yard).value();
        EXPECT_EQ(data.size(), 6u);
        for (const auto& [p, bytes] : data) EXPECT_EQ(quarry.world.get(p), gold);
    }
}

TEST(Settling, ASmoothBallBecomesSmoothGround) {
    constexpr double radius = 6;
    Quarry quarry(flat(true), {.most_debris = 0});
    VoxelEdit sculpture({}, quarry.world.scene().materials, true);
    ASSERT_TRUE(sculpture.add(ball({0, 0, 0}, radius, clay)));
    const InstanceId id =
        drop_debris(quarry, sculpture.volume(), {{0.3, 6.5, 0.4}, rotation_from_degrees(0, 33, 0)});
    glm::dvec3 middle(0);
    for (int i = 0; i < 900 && !quarry.physics.bodies().empty(); ++i) {
        middle = quarry.state(id).pose.position;
        quarry.play(tick);
    }
    ASSERT_TRUE(quarry.physics.bodies().empty());
    Random random(7);
    double squares = 0;
    constexpr int rays = 200;
    for (int i = 0; i < rays; ++i) {
        glm::dvec3 out = random.direction();
        out.y = std::abs(out.y);
        squares +=
            std::pow(quarry.world.trace_surface({middle + 10.0 * out, -out}).value_or(SurfaceHit()).distance -
                         (10 - radius),
                     2);
    }
    // The faces of its voxels would be off by about 0.3.
    EXPECT_LT(std::sqrt(squares / rays), 0.15);
}

TEST(Settling, OnlyDebrisBeyondTheBudgetSettlesTheOldestFirst) {
    Quarry quarry(flat(), {.most_debris = 3});
    const InstanceId own = quarry.drop(filled({2, 2, 2}), {-10, 0, 0});
    // It cannot settle, as it would be left in the air.
    const InstanceId on_top = drop_debris(quarry, filled({1, 1, 1}, gold), {{-9.5, 2, 0.5}});
    std::vector<InstanceId> debris;
    debris.reserve(5);
    for (int i = 0; i < 5; ++i)
        debris.push_back(drop_debris(quarry, filled({2, 2, 2}, clay), {{5.0 * i, 0, 0}}));
    ASSERT_TRUE(quarry.physics.carve(Solid::box(1, 1, 1), {{-9.5, 0.5, 0.5}}));
    quarry.play(5);
    EXPECT_EQ(quarry.physics.bodies(), (std::vector{own, on_top, debris[3], debris[4]}));
    EXPECT_EQ(quarry.world.get({1, 1, 1}), clay);
    EXPECT_FALSE(quarry.collapse.busy());
}

TEST(Settling, LiquidIsMovedUpOrAroundARoof) {
    const field::Shape pond = block(boxed({-10, -8, -10}, {20, 7, 20}), water);
    const field::Shape basin =
        field::subtract(field::plane(0).as(stone), block(boxed({-10, -8, -10}, {20, 9, 20})));
    for (const int roof : {0, 8, 20}) {
        std::vector<field::Shape> shapes{basin, pond};
        if (roof > 0) shapes.push_back(block(boxed({-10, -1, -10}, {roof, 1, 20})));
        Quarry quarry(scene_of(field::union_of(shapes)), {.most_debris = 0});
        ASSERT_TRUE(quarry.world.set_material(clay, {.name = "clay", .density = 2500}));
        drop_debris(quarry, filled({4, 3, 4}, clay), {{-8, -8, 0}});
        const std::int64_t before = water_in(quarry.world);
        quarry.play(4);
        EXPECT_EQ(water_in(quarry.world), before) << roof;
        // With no room for the water, it stays a body.
        EXPECT_EQ(quarry.world.get({-7, -8, 1}), roof < 20 ? clay : water) << roof;
        EXPECT_EQ(quarry.world.get({-7, 1, 1}), roof == 0 ? water : air) << roof;
    }
}

/// A well that is full of water, with a heavy voxel of debris at its bottom.
struct Well : Quarry {
    explicit Well(int depth) : Quarry(flat(), {.most_debris = 0}), bottom{0, -depth, 0} {
        set(boxed(bottom, {1, depth, 1}), water);
        must(world.set_material(clay, {.name = "clay", .density = 2500}));
        drop_debris(*this, filled({1, 1, 1}, clay), {glm::dvec3(bottom.vec())});
    }

    VoxelPos bottom;
};

TEST(Settling, ARoofOfSlabsShutsLiquidInUntilItIsDugAway) {
    Well well(3);
    const Box lid = boxed({-1, 0, -1}, {3, 1, 3});
    well.set(lid, must(well.world.add_material(
                      {.name = "slab", .shape = BlockShape::boxes, .boxes = {{.max = {1, 0.5f, 1}}}})));
    well.play(4);
    EXPECT_EQ(well.world.get(well.bottom), water);
    well.set(lid, air);
    well.play(4);
    EXPECT_EQ(well.world.get(well.bottom), clay);
    EXPECT_EQ(well.world.get({0, 0, 0}), water);
}

TEST(Settling, AnEndlessLiquidThatHasFlowedIsKeptAndMakesNoSource) {
    Well well(1);
    must(well.world.set_material(water, {.name = "water", .state = MatterState::liquid, .endless = true}));
    Edit edit = well.world.edit();
    must(edit.set_liquid(well.bottom, {water, 200}));
    must(edit.set_liquid({0, 0, 0}, {water, Liquid::full - 200}));
    must(well.world.commit(edit));
    well.play(4);
    ASSERT_EQ(well.world.get(well.bottom), clay);
    EXPECT_EQ(well.world.volume(yard).value().chunk({0, 0, 0}).fill.get(local_of({0, 0, 0})), Liquid::full);
}

TEST(Settling, LiquidRisesToTheTopOfADeepLake) {
    Quarry quarry(scene_of(field::union_of({field::plane(0).as(water), field::plane(-56).as(stone)})),
                  {.most_debris = 0});
    must(quarry.world.set_material(clay, {.name = "clay", .density = 2500}));
    drop_debris(quarry, filled({3, 2, 3}, clay), {{0, -56, 0}});
    quarry.play(4);
    EXPECT_EQ(quarry.world.get({1, -55, 1}), clay);
    EXPECT_EQ(quarry.world.get({1, 1, 1}), water);
    EXPECT_EQ(quarry.world.get({1, 2, 1}), air);
}

}  // namespace
}  // namespace karst::test
