// Rigid bodies, against closed forms.
#include <numbers>

#include "physics/stage.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

const Solid cube = Solid::box(1, 1, 1);

TEST(Bodies, FallAsTheClosedFormSays) {
    for (const double voxel_size : {1.0, 0.5}) {
        Scene scene = scene_of({});
        scene.voxel_size = voxel_size;
        Stage stage(scene);
        const InstanceId plain = stage.drop(cube, {0, 50, 0});
        const InstanceId sideways = stage.drop(cube, {9, 50, 0}, {.gravity = glm::dvec3(2, 0, 0)});
        stage.run(3);
        EXPECT_NEAR((50 - stage.center(plain).y) * voxel_size / (0.5 * gravity * 9), 1, 0.01);
        EXPECT_NEAR((stage.center(sideways).x - 9) * voxel_size / 9, 1, 0.01);
        EXPECT_EQ(stage.center(sideways).y, 50);
    }
}

TEST(Bodies, AFrictionlessBoxSlidesOverChunkBorders) {
    for (const bool smooth : {false, true}) {
        Stage stage(flat(smooth));
        const InstanceId box =
            stage.drop(Solid::box(2, 2, 2), {-40.3, 1, -30.1}, {.friction = 0}, {{8, 0, 6}});
        stage.run(10.1);
        EXPECT_GT(glm::distance(stage.center(box), {-40.3, 1, -30.1}), 100);
        EXPECT_NEAR(glm::dot(stage.state(box).motion.velocity, {0.8, 0, 0.6}), 10, 0.1);
        EXPECT_NEAR(stage.center(box).y, 1, 0.05);
    }
}

TEST(Bodies, FrictionStopsABoxWhereCoulombSays) {
    Stage stage(flat());
    const InstanceId box = stage.drop(Solid::box(2, 1, 2), {0, 0.5, 0}, {}, {{10, 0, 0}});
    stage.run(3);
    EXPECT_NEAR(stage.center(box).x / (100 / (2 * 0.6 * gravity)), 1, 0.03);
}

TEST(Bodies, AStackStandsWithShortStepsAndWithLargeVoxels) {
    for (const auto& [step, voxel_size] : {std::pair(0.001, 1.0), std::pair(tick, 32.0)}) {
        Scene scene = flat();
        scene.voxel_size = voxel_size;
        Stage stage(std::move(scene), glm::dvec3(0), {.step = step, .most_steps = 20});
        InstanceId top;
        for (int i = 0; i < 10; ++i) top = stage.drop(filled(glm::ivec3(1)), {0.3 + 0.02 * (i % 3), i, 0.3});
        stage.run(20);
        EXPECT_TRUE(stage.state(top).asleep) << voxel_size;
        EXPECT_LT(glm::distance(stage.state(top).pose.position, {0.3, 9, 0.3}), 0.15) << voxel_size;
    }
}

TEST(Bodies, TenCubesStandForAMinuteAndSleep) {
    for (const int side : {1, 4}) {
        Stage stage(flat());
        std::vector<InstanceId> stack;
        stack.reserve(10);
        for (int i = 0; i < 10; ++i)
            stack.push_back(
                stage.drop(filled(glm::ivec3(side)), {0.3 + 0.02 * (i % 3), i * (side + 0.01), 0.3}));
        stage.run(60);
        for (int i = 0; i < 10; ++i) {
            EXPECT_TRUE(stage.state(stack[i]).asleep) << side;
            EXPECT_LT(glm::distance(stage.state(stack[i]).pose.position, {0.3, i * side, 0.3}), 0.15 * side)
                << side;
        }
    }
}

TEST(Bodies, ARingDropsOverAPost) {
    Stage stage(flat());
    stage.set(boxed({3, 0, 3}, {2, 10, 2}), stone);
    Volume ring = filled({8, 1, 8});
    fill(ring, boxed({2, 0, 2}, {4, 1, 4}), air);
    const InstanceId hollow = stage.drop(ring, {0.4, 14, -0.3});
    const InstanceId full = stage.drop(filled({4, 1, 4}), {2, 18, 2});
    stage.run(6);
    EXPECT_NEAR(stage.center(hollow).y, 0.5, 0.02);
    EXPECT_NEAR(stage.center(full).y, 10.5, 0.02);
}

TEST(Bodies, NoneTunnelsAtTwoHundredVoxelsASecond) {
    for (const bool smooth : {false, true}) {
        for (const int far : {0, 1'000'000'000}) {
            Stage stage(scene_of(block(boxed({far + 20, -90, -90}, {1, 180, 180})), smooth), {far, 0, 0},
                        {.gravity = glm::dvec3(0)});
            Random random(1);
            std::vector<InstanceId> shots;
            for (int i = 0; i < 32; ++i) {
                const glm::dvec3 at(far + random.real(0, 10), i / 6 * 9 - 20, i % 6 * 9 - 20);
                const Motion motion{{200, random.real(-9, 9), 0}, random.direction() * 10.0f};
                const std::array shapes{Solid::box(0.3, 0.3, 0.3), Solid::sphere(0.2),
                                        Solid::capsule(0.3, 2)};
                shots.push_back(i % 4 == 3 ? stage.drop(filled({1, 3, 2}), at, {}, motion)
                                           : stage.drop(shapes[i % 4], at, {}, motion));
            }
            stage.run(0.5);
            for (const InstanceId id : shots)
                EXPECT_LT(stage.center(id).x - far, 20) << smooth << " " << id.number;
        }
    }
}

TEST(Bodies, ALongOneDoesNotSwingThroughAWall) {
    Stage stage(scene_of(block(boxed({30, -120, -120}, {1, 240, 240}))), glm::dvec3(0),
                {.gravity = glm::dvec3(0)});
    std::vector<InstanceId> rods;
    for (int i = 0; i < 40; ++i) {
        const Pose pose{{-10, 0, 4 * i - 80}, rotation_from_degrees(0, 0, 1 + i % 20 * 4)};
        rods.push_back(stage.body_of({.pose = pose}, {.shape = Solid::box(1, 20 + i % 3 * 20, 1)},
                                     {{i < 20 ? 200 : 100, 0, 0}}));
    }
    stage.run(1);
    for (const InstanceId id : rods) EXPECT_LT(stage.center(id).x, 30) << id.number;
}

TEST(Bodies, AHeavyOneDoesNotReboundFromALightOne) {
    Stage stage(flat());
    stage.drop(Solid::box(1, 1, 1), {0, 0.5, 0});
    const InstanceId heavy = stage.drop(Solid::box(3, 3, 3), {0, 22.5, 0});
    double fastest_rise = 0;
    for (int i = 0; i < 180; ++i) {
        stage.run(tick);
        fastest_rise = std::max(fastest_rise, stage.state(heavy).motion.velocity.y);
    }
    EXPECT_LT(fastest_rise, 1);
    EXPECT_LT(stage.center(heavy).y, 2.6);
}

TEST(Bodies, APlatformCarriesWhatStandsOnIt) {
    Stage stage(flat());
    const InstanceId platform = stage.drop(Solid::box(8, 1, 8), {0, 5, 0}, {.fixed = true});
    const InstanceId crate = stage.drop(Solid::box(1, 1, 1), {0, 6, 2});
    Character hero{.position = {0, 5.6, -2}};
    stage.walk(hero, {}, 3);
    ASSERT_TRUE(stage.state(crate).asleep);
    ASSERT_TRUE(stage.physics.set_motion(platform, {{2, 0.5, 0}}));
    stage.walk(hero, {}, 5);
    EXPECT_LT(glm::distance(stage.center(platform), {10, 7.5, 0}), 1e-6);
    EXPECT_LT(glm::distance(hero.position, {10, 8, -2}), 0.1);
    EXPECT_LT(glm::distance(stage.center(crate), {10, 8.5, 2}), 0.5);
    ASSERT_TRUE(stage.physics.set_motion(platform, {}));
    stage.run(4);
    EXPECT_TRUE(stage.state(crate).asleep);
}

TEST(Bodies, ASaveHasThemAtAnyMoment) {
    Stage stage(flat());
    const ScratchFolder folder;
    const auto reopened = [&] {
        EXPECT_TRUE(ok(stage.world.save_as(folder / "a.karst", {.replace = true})));
        World world = World::open(folder / "a.karst", {.read_only = true}).value();
        return Physics::create(world).value().bodies();
    };
    const InstanceId id = stage.drop(Solid::box(0.1, 0.1, 0.1), {0, 5, 0}, {.mass = 0.01});
    EXPECT_EQ(reopened(), std::vector{id});
    ASSERT_TRUE(stage.physics.push(id, {100, 0, 0}, glm::dvec3(0, 6, 0)));
    ASSERT_TRUE(stage.physics.store());
    EXPECT_EQ(reopened(), std::vector{id});
    ASSERT_TRUE(stage.physics.remove(id));
    EXPECT_TRUE(reopened().empty());
}

TEST(Bodies, NoneTunnelsThroughAnother) {
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    stage.drop(filled({1, 20, 20}), {20, -10, -10}, {.fixed = true});
    const InstanceId shot = stage.drop(Solid::sphere(0.2), {0.7, 0, 0}, {}, {{200, 0, 0}});
    stage.run(0.5);
    EXPECT_LT(stage.center(shot).x, 20);
}

TEST(Bodies, MassAndInertiaComeFromTheVoxels) {
    Scene scene = scene_of({});
    ASSERT_TRUE(scene.materials.replace(gold, {.name = "gold", .density = 3000}));
    Stage stage(scene, glm::dvec3(0), {.gravity = glm::dvec3(0)});
    Volume bar = filled({2, 1, 1});
    bar.set({1, 0, 0}, gold);
    const InstanceId id = stage.drop(bar, glm::dvec3(0));
    EXPECT_DOUBLE_EQ(stage.state(id).mass, 4000);
    EXPECT_DOUBLE_EQ(stage.center(id).x, 1.25);
    ASSERT_TRUE(stage.physics.push(id, {0, 400, 0}, glm::dvec3(2, 0.5, 0.5)));
    stage.run(tick);
    const double inertia = 4000.0 / 6 + 1000 * 0.75 * 0.75 + 3000 * 0.25 * 0.25;
    EXPECT_NEAR(stage.state(id).motion.velocity.y, 0.1, 1e-9);
    EXPECT_NEAR(stage.state(id).motion.spin.z, 400 * 0.75 / inertia, 1e-6);
    EXPECT_NEAR(stage.state(stage.drop(Solid::sphere(2), {9, 0, 0})).mass, 1000 * std::numbers::pi * 32 / 3,
                1e-6);
}

TEST(Bodies, BounceAndTellOfIt) {
    Stage stage(scene_of(field::plane(0).as(clay)));
    const InstanceId id = stage.drop(Solid::sphere(0.5), {0.2, 10.5, 0.2}, {.bounce = 0.7});
    stage.run(1.6);
    double highest = 0;
    for (int i = 0; i < 80; ++i) {
        stage.run(tick);
        highest = std::max(highest, stage.center(id).y - 0.5);
    }
    EXPECT_NEAR(highest, 4.9, 0.3);
    ASSERT_EQ(stage.events.size(), 2u);
    EXPECT_EQ(stage.events[0].body, id);
    EXPECT_EQ(stage.events[0].touch.material, clay);
    EXPECT_NEAR(stage.events[0].speed, std::sqrt(2 * gravity * 10), 0.3);
    EXPECT_EQ(stage.events[1].kind, ContactEvent::Kind::ended);
}

TEST(Bodies, FloatAsDeepAsArchimedesSays) {
    Stage stage(scene_of(field::union_of({field::plane(0).as(water), field::plane(-10).as(stone)})));
    const InstanceId raft = stage.drop(Solid::box(6, 2, 6), {0, 3, 0}, {.mass = 72 * 300});
    const InstanceId rock = stage.drop(cube, {10, 3, 0}, {.mass = 2500});
    stage.run(20);
    EXPECT_NEAR(stage.center(raft).y, 1 - 2 * 0.3, 0.05);
    EXPECT_NEAR(stage.center(rock).y, -9.5, 0.02);
    EXPECT_EQ(std::ranges::count(stage.events, ContactEvent::Kind::splashed, &ContactEvent::kind), 2);
}

TEST(Bodies, DiggingWakesWhatSleepsAbove) {
    Stage stage(flat());
    const InstanceId lower = stage.drop(cube, {0.5, 0.5, 0.5});
    const InstanceId upper = stage.drop(cube, {0.5, 1.5, 0.5});
    const InstanceId apart = stage.drop(cube, {40.5, 0.5, 0.5});
    stage.run(5);
    ASSERT_TRUE(stage.state(lower).asleep);
    stage.set(boxed({-1, -3, -1}, {3, 3, 3}), air);
    stage.run(tick);
    EXPECT_TRUE(stage.state(apart).asleep);
    stage.run(5);
    EXPECT_NEAR(stage.center(lower).y, -2.5, 0.02);
    EXPECT_NEAR(stage.center(upper).y, -1.5, 0.02);
    ASSERT_TRUE(stage.world.models().remove(lower));
    stage.run(2);
    EXPECT_NEAR(stage.center(upper).y, -2.5, 0.02);
}

TEST(Bodies, WaitForGroundThatHasNotLoaded) {
    Stage stage(flat());
    const InstanceId id = stage.drop(cube, {5000, 5, 0});
    stage.run(1);
    EXPECT_TRUE(stage.state(id).held);
    EXPECT_EQ(stage.center(id).y, 5);
    ASSERT_TRUE(stage.world.set_loader(stage.loader, {{5000, 0, 0}, 128, 4}));
    stage.world.wait();
    stage.run(3);
    EXPECT_NEAR(stage.center(id).y, 0.5, 0.02);
}

TEST(Bodies, FallNearTheLoaderAndWaitWhereTheMemoryBudgetLeavesTheGroundOut) {
    Stage stage(must(World::create(flat(), {.trees = false, .memory_bytes = 20'000})));
    ASSERT_TRUE(stage.world.stats().detail_reduced);
    const InstanceId near = stage.drop(cube, {20, 5, 0});
    const InstanceId far = stage.drop(cube, {100, 5, 0});
    stage.run(3);
    EXPECT_NEAR(stage.center(near).y, 0.5, 0.02);
    EXPECT_TRUE(stage.state(far).held);
}

TEST(Bodies, AreShownBetweenSteps) {
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    const InstanceId id = stage.drop(cube, glm::dvec3(0), {}, {{6, 0, 0}});
    stage.run(tick);
    for (int frame = 1; frame < 30; ++frame) {
        ASSERT_TRUE(stage.physics.update(0.007));
        EXPECT_NEAR(stage.world.models().instances().at(id).pose.position.x, 6 * 0.007 * frame, 1e-9);
    }
}

std::vector<glm::dvec3> heap_after(double seconds, bool smooth) {
    Stage stage(scene_of(field::subtract(field::plane(0), ball({0, 6, 0}, 14)).as(stone), smooth));
    Random random(5);
    std::vector<InstanceId> ids;
    for (int i = 0; i < 24; ++i) {
        const glm::dvec3 at(random.real(-5, 5), 3.0 * i, random.real(-5, 5));
        Volume corner = filled({3, 2, 2});
        fill(corner, boxed({1, 1, 0}, {2, 1, 2}), air);
        ids.push_back(i % 3 == 0 ? stage.drop(Solid::capsule(0.6, 2.5), at) : stage.drop(corner, at));
    }
    stage.run(seconds / 2);
    EXPECT_TRUE(stage.physics.explode({.center = {2, -6, 0}, .radius = 2, .speed = 5}));
    stage.run(seconds / 2);
    std::vector<glm::dvec3> places;
    for (const InstanceId id : stage.physics.bodies()) {
        places.push_back(stage.center(id));
        EXPECT_LT(glm::distance(places.back(), {0, 6, 0}), 17);
    }
    return places;
}

TEST(Bodies, TheSameInputsGiveTheSameResult) {
    for (const bool smooth : {false, true}) EXPECT_EQ(heap_after(12, smooth), heap_after(12, smooth));
}

TEST(Bodies, AreSavedWithTheWorld) {
    const ScratchFolder folder;
    Stage first(flat());
    const InstanceId ball =
        first.drop(Solid::sphere(1), {0, 30, 0}, {.mass = 7, .bounce = 0.5}, {{3, 0, 0}, {0, 1, 0}});
    const InstanceId crate = first.drop(filled({2, 2, 2}), {20, 30, 0}, {.gravity = glm::dvec3(0, -3, 0)});
    first.run(0.5);
    ASSERT_TRUE(first.physics.store());
    ASSERT_TRUE(ok(first.world.save_as(folder / "a.karst")));
    Stage second(World::open(folder / "a.karst", {.read_only = true}).value());
    for (Stage* stage : {&first, &second}) stage->run(3);
    for (const InstanceId id : {ball, crate})
        EXPECT_LT(glm::distance(first.center(id), second.center(id)), 1e-6);
    EXPECT_EQ(second.state(ball).mass, 7);
}

TEST(Bodies, BadInputIsAnError) {
    Stage stage(flat());
    Physics& physics = stage.physics;
    const double nan = std::nan("");
    const InstanceId id = stage.world.models().place({}).value();
    EXPECT_TRUE(fails_with(physics.add(id), "needs a shape"));
    EXPECT_TRUE(fails_with(physics.add(id, {.shape = Solid::box(1, 0, 1)}), "each size must be"));
    EXPECT_TRUE(fails_with(physics.add(id, {.shape = Solid::sphere(nan)}), "each size must be"));
    EXPECT_TRUE(fails_with(physics.add(id, {.shape = cube, .mass = 0}), "mass is 0"));
    EXPECT_TRUE(fails_with(physics.add(id, {.shape = cube}, {{nan, 0, 0}}), "velocity is nan"));
    EXPECT_TRUE(fails_with(physics.add({99}, {.shape = cube}), "no instance number 99"));
    EXPECT_TRUE(fails_with(physics.update(nan), "time is nan"));
    EXPECT_TRUE(fails_with(physics.explode({.radius = nan}), "radius is nan"));
    EXPECT_TRUE(fails_with(Physics::create(stage.world, {.step = 0}), "step is 0"));
    EXPECT_TRUE(physics.bodies().empty());

    ASSERT_TRUE(physics.add(id, {.shape = cube}));
    EXPECT_TRUE(fails_with(physics.push(id, {nan, 0, 0}), "impulse is nan"));
    ASSERT_TRUE(stage.world.models().remove(id));
    EXPECT_TRUE(fails_with(physics.state(id), "not a body"));
    EXPECT_TRUE(fails_with(physics.push(id, {1, 0, 0}), "not a body"));
    EXPECT_TRUE(fails_with(physics.remove(id), "not a body"));
}

}  // namespace
}  // namespace karst::test
