// What physics leaves out to save time, such as sleeping bodies and the cubes of smooth ground, changes no
// result.
#include <algorithm>

#include "physics/bodies/dynamics.h"
#include "physics/collision/obstacles.h"
#include "physics/stage.h"

namespace karst::test {
namespace {

const Solid unit_crate = Solid::box(1, 1, 1);

/// Crates in rows, 3 apart, which have fallen asleep.
std::vector<InstanceId> sleeping_crates(Stage& stage, int count) {
    std::vector<InstanceId> ids;
    ids.reserve(count);
    for (int i = 0; i < count; ++i)
        ids.push_back(stage.drop(unit_crate, glm::dvec3(glm::ivec3(i % 12 * 3, 0, i / 12 * 3)) + 0.5));
    stage.run(2.5);
    return ids;
}

TEST(SleepingBodies, AreLeftOutOfSteps) {
    const Stage stage(flat());
    physics::Dynamics dynamics(tick, 1);
    physics::RigidBody body{.id = {1}, .geometry = must(physics::body_shape_of(unit_crate, 1))};
    dynamics.add(body, glm::dvec3(0));
    physics::Voxels voxels(stage.world);
    for (const std::size_t awake : {1u, 0u}) {
        for (int i = 0; i < 100; ++i) dynamics.step(voxels);
        dynamics.retire_sleepers();
        EXPECT_EQ(dynamics.awake().size(), awake);
    }
    EXPECT_EQ(dynamics.bodies_meeting({glm::dvec3(0), glm::dvec3(1)}).size(), 1u);
}

TEST(SleepingBodies, AreFoundWhereverTheyHaveBeenMoved) {
    Stage stage(flat());
    std::vector<InstanceId> ids = sleeping_crates(stage, 120);
    constexpr Box yard{{0, 0, 0}, {36, 2, 30}};
    Random random(2);
    std::size_t found = 0;
    for (int round = 0; round < 60; ++round) {
        const auto some = [&] { return ids[random.integer(0, static_cast<int>(ids.size()))]; };
        must(stage.world.models().move(some(), {random.point(yard) + glm::dvec3(0, 1, 0)}));
        must(stage.physics.push(some(), {0, 3000, 9000}));
        const InstanceId gone = some();
        must(stage.world.models().remove(gone));
        std::erase(ids, gone);
        if (round % 2 == 0) stage.run(0.2);

        const glm::dvec3 center = random.point(yard);
        const std::vector<Touch> touches =
            must(stage.physics.overlaps(Solid::sphere(6), {center}, {.terrain = false}));
        for (const InstanceId id : ids) {
            // Whether a crate on the rim is touched depends on how it is turned.
            const double gap = glm::distance(stage.center(id), center) - 6;
            if (gap > 0.4 && gap < 0.9) continue;
            ASSERT_EQ(std::ranges::count(touches, id, &Touch::body), gap < 0.9 ? 1 : 0) << round;
        }
        found += touches.size();
    }
    EXPECT_GT(found, 200u);
}

TEST(SleepingBodies, WakeWhenStruckWithoutTouchingTheGroundAnew) {
    Stage stage(flat());
    const std::vector<InstanceId> ids = sleeping_crates(stage, 36);
    stage.events.clear();
    const InstanceId shot = stage.drop(unit_crate, {-1.5, 0.5, 0.5}, {}, {{6, 0, 0}});
    stage.run(1);
    EXPECT_GT(stage.center(ids[0]).x, 0.7);
    EXPECT_EQ(std::ranges::count_if(ids, [&](InstanceId id) { return !stage.state(id).asleep; }), 1);
    for (const ContactEvent& event : stage.events)
        EXPECT_TRUE(event.body == shot || event.touch.body == shot);
}

TEST(SleepingBodies, FallWhenTheirSupportIsSnatchedAway) {
    Stage stage(flat());
    const InstanceId lower = stage.drop(unit_crate, {0.5, 0.5, 0.5}, {.friction = 0});
    const InstanceId upper = stage.drop(unit_crate, {0.5, 1.5, 0.5});
    stage.run(4);
    ASSERT_TRUE(stage.state(upper).asleep);
    must(stage.physics.set_motion(lower, {{100, 0, 0}}));
    stage.run(1);
    EXPECT_NEAR(stage.center(upper).y, 0.5, 0.02);
}

TEST(SleepingBodies, OneThatWasAboutToSleepFallsWithShortStepsToo) {
    Stage stage(flat(), glm::dvec3(0), {.step = 1.0 / 240});
    const InstanceId lower = stage.drop(unit_crate, {0.5, 0.5, 0.5});
    const InstanceId upper = stage.drop(unit_crate, {0.5, 1.5, 0.5});
    // The host keeps the lower one awake, and so the upper one cannot quite sleep.
    for (int frame = 0; frame < 240; ++frame) {
        must(stage.physics.set_motion(lower, {}));
        stage.run(tick);
    }
    ASSERT_FALSE(stage.state(upper).asleep);
    must(stage.physics.remove(lower));
    stage.run(1);
    EXPECT_NEAR(stage.center(upper).y, 0.5, 0.02);
}

TEST(SleepingBodies, AStackComesToRestInWhicheverOrderItWasBuilt) {
    for (const bool from_the_top : {false, true}) {
        for (const int height : {9, 10, 11}) {
            Stage stage(flat());
            InstanceId last;
            for (int i = 0; i < height; ++i) {
                const int level = from_the_top ? height - 1 - i : i;
                last = stage.drop(filled(glm::ivec3(4)), {0.3 + 0.02 * (level % 3), level * 4.01, 0.3});
            }
            stage.run(8);
            EXPECT_TRUE(stage.state(last).asleep) << height << " " << from_the_top;
        }
    }
}

TEST(SleepingBodies, SeeAWallThatWasBuiltBesideThem) {
    Stage stage(flat());
    // The ground that a large body has read reaches well beyond it, and here into the next section.
    const InstanceId slab = stage.drop(Solid::box(40, 2, 40), {-6, 1, 0}, {.friction = 0});
    stage.run(3);
    ASSERT_TRUE(stage.state(slab).asleep);
    stage.set(boxed({16, 0, -30}, {1, 3, 60}), stone);
    must(stage.physics.update(0));
    must(stage.physics.set_motion(slab, {{2, 0, 0}}));
    stage.run(1.2);
    EXPECT_NEAR(stage.center(slab).x, -4, 0.05);
}

TEST(SleepingBodies, AreHeldOnceTheirGroundIsDropped) {
    Stage stage(flat());
    const std::vector<InstanceId> ids = sleeping_crates(stage, 30);
    must(stage.world.move_loader(stage.loader, {5000, 0, 0}));
    stage.world.wait();
    stage.run(tick);
    for (const InstanceId id : ids) EXPECT_TRUE(stage.state(id).held);
}

TEST(SmoothGround, GivesASmallBoxTheSameContactsWithoutItsCubes) {
    const field::Shape hills = field::heightfield(5 * field::noise2({.size = 14, .octaves = 2})).as(stone);
    const Stage stage(scene_of(field::subtract(hills, ball({0, -2, 0}, 4)), true));
    physics::Voxels voxels(stage.world);
    const physics::Obstacles obstacles(voxels, {});
    const physics::Collider box({physics::Piece{glm::dvec3(0), {0.3, 0.9, 0.3}}});
    Random random(6);
    int hits = 0;
    for (int round = 0; round < 1500; ++round) {
        const physics::Placed placed{&box, {.origin = random.point({{-12, -3, -12}, {12, 4, 12}})}};
        const glm::dvec3 way = glm::dvec3(random.direction()) * random.real(0.01, 3);
        physics::Voxels other(stage.world);
        physics::Ground cubes;
        cubes.cover(other, placed.bounds().swept(way));

        std::vector<physics::Contact> expected;
        cubes.find_contacts(other, placed, 0.001, expected);
        ASSERT_TRUE(std::ranges::equal(obstacles.terrain_contacts(placed, 0.001), expected, {},
                                       &physics::Contact::point, &physics::Contact::point))
            << round;
        const physics::Impact impact = cubes.find_impact(other, placed, {way});
        const physics::Obstacles::Hit hit = obstacles.first_on(placed, way);
        ASSERT_EQ(std::tie(hit.share, hit.contact.normal), std::tie(impact.share, impact.contact.normal))
            << round;
        hits += impact ? 1 : 0;

        for (const physics::Contact& contact : expected) {
            const SurfaceSample sample =
                stage.world.sample_surface(contact.point + contact.distance * contact.normal)
                    .value_or(SurfaceSample());
            if (contact.buried) continue;
            ASSERT_NEAR(contact.distance * std::max(glm::length(sample.gradient), 1.0f), sample.distance,
                        1e-3)
                << round;
            ASSERT_LT(glm::distance(contact.normal, glm::dvec3(glm::normalize(sample.gradient))), 1e-2)
                << round;
        }
    }
    EXPECT_GT(hits, 200);
}

}  // namespace
}  // namespace karst::test
