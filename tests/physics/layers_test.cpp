// Collision layers, triggers and rays.
#include <glm/gtc/quaternion.hpp>

#include "physics/stage.h"

namespace karst::test {
namespace {

TEST(Layers, TwoBodiesCollideOnlyIfEachIsInTheOthersMask) {
    Stage stage(flat());
    stage.drop(Solid::box(40, 0.2, 4), {0, 3, 0}, {.fixed = true, .layers = 2, .mask = 1 | 4});
    double x = -15;
    for (const auto& [layers, mask, lands] : {std::tuple(1U, 2U, true), std::tuple(8U, 2U, false),
                                              std::tuple(4U, 1U, false), std::tuple(12U, 3U, true)}) {
        for (const double speed : {0.0, -300.0}) {
            const InstanceId id = stage.drop(Solid::sphere(0.5), {x += 3, 6, 0},
                                             {.layers = layers, .mask = mask}, {{0, speed, 0}});
            stage.run(1.5);
            EXPECT_NEAR(stage.center(id).y, lands ? 3.6 : 0.5, 0.05) << layers << " " << speed;
        }
    }
}

TEST(Layers, QueriesSeeOnlyThoseInTheirMask) {
    Stage stage(flat());
    const InstanceId glass = stage.drop(Solid::box(1, 2, 2), {3, 1, 0}, {.layers = 2});
    Character hero{.position = {6, 0, 0}, .options = {.layers = 4}};
    must(stage.physics.add_character(hero));
    stage.drop(Solid::box(1, 2, 2), {1, 1, 0}, {.trigger = true});
    const Ray ray{{0, 1, 0}, {1, 0, 0}};
    EXPECT_EQ(must(stage.physics.raycast(ray)).value_or(Touch()).body, glass);
    const Touch beyond = must(stage.physics.raycast(ray, {.mask = 4})).value_or(Touch());
    EXPECT_EQ(beyond.character, hero.id);
    EXPECT_NEAR(beyond.distance, 5.7, 1e-4);
    EXPECT_FALSE(must(stage.physics.raycast(ray, {.ignore = glass, .ignore_character = hero.id})));
    EXPECT_FALSE(must(stage.physics.sweep(Solid::sphere(0.2), {ray.origin}, {9, 0, 0}, {.mask = 1})));
    // From the character's own eye.
    EXPECT_EQ(must(stage.physics.raycast({{6.2, 1.6, 0}, {-1, 0, 0}})).value_or(Touch()).body, glass);
    EXPECT_EQ(must(stage.physics.overlaps(Solid::box(9, 1, 1), {{3, 1, 0}})).size(), 2U);
    EXPECT_EQ(must(stage.physics.overlaps(Solid::box(9, 1, 1), {{3, 1, 0}}, {.mask = 4})).at(0).character,
              hero.id);
}

/// The slab test: how far a ray goes to a box at the origin. Infinite if it misses, or starts inside.
double distance_to_box(glm::dvec3 origin, glm::dvec3 direction, glm::dvec3 size) {
    const glm::dvec3 low = glm::min(-origin / direction, (size - origin) / direction);
    const glm::dvec3 high = glm::max(-origin / direction, (size - origin) / direction);
    const double entry = std::max({low.x, low.y, low.z});
    return entry >= 0 && entry <= std::min({high.x, high.y, high.z})
               ? entry
               : std::numeric_limits<double>::infinity();
}

TEST(Rays, MeetWhatBruteForceMeets) {
    Stage stage(scene_of({}));
    Random random(4);
    struct Target {
        InstanceId body;
        Pose pose;
        glm::dvec3 size;
    };
    std::vector<Target> targets;
    const Box room = Box::cube({-12, -12, -12}, 24);
    for (int i = 0; i < 40; ++i) {
        const glm::ivec3 size = random.voxel(Box::cube({1, 1, 1}, 4)).vec();
        if (i % 2 == 0) {
            const VoxelPos corner = random.voxel(room);
            stage.set(boxed(corner, size), clay);
            targets.push_back({{}, {corner.vec()}, size});
            continue;
        }
        const Pose pose{random.point(room), rotation_from_degrees(random.real(0, 90), random.real(0, 90), 0)};
        targets.push_back(
            {stage.body_of({stage.world.models().add(filled(size)), pose}, {.fixed = true}), pose, size});
    }
    std::array<int, 2> met{};
    for (int i = 0; i < 600; ++i) {
        const glm::dvec3 origin = 40.0 * glm::dvec3(random.direction());
        const Ray ray{origin, random.point(room) - origin, 70};
        const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
        std::pair nearest(70.0, InstanceId());
        for (const auto& [body, pose, size] : targets) {
            const glm::dquat back(-pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z);
            nearest = std::min(
                nearest, {distance_to_box(back * (origin - pose.position), back * direction, size), body});
        }
        const std::optional<Touch> found = must(stage.physics.raycast(ray));
        ASSERT_EQ(found.has_value(), nearest.first < 70) << i;
        if (!found) continue;
        ASSERT_NEAR(found->distance, nearest.first, 2e-3) << i;
        ASSERT_EQ(found->body, nearest.second) << i;
        ASSERT_EQ(found->material, found->body == InstanceId() ? clay : air) << i;
        ASSERT_LT(glm::dot(found->normal, direction), 0) << i;
        ++met[found->body == InstanceId() ? 0 : 1];
    }
    EXPECT_GT(std::min(met[0], met[1]), 40);
}

TEST(Rays, StopAtSeamsAndOnSmoothGround) {
    Stage blocks(flat());
    blocks.set(boxed({0, 0, 0}, {1, 1, 1}), clay);
    for (const double x : {-16.0, 0.0, 1.0})
        EXPECT_LT(
            must(blocks.physics.raycast({{x, 50, 0}, {0, -2, 0}})).value_or(Touch{.distance = 99}).distance,
            50.001);
    const Stage smooth(scene_of(ball(glm::dvec3(0), 20), true));
    EXPECT_NEAR(must(smooth.physics.raycast({{30, 40, 0}, {-3, -4, 0}})).value_or(Touch()).distance, 30,
                0.05);
    EXPECT_TRUE(fails_with(smooth.physics.raycast({}), "direction is 0"));
}

/// A letter for each event since the last call: capitals for entering, and B or C for a body or a character.
std::string visits_of(Stage& stage) {
    std::string letters;
    for (const TriggerEvent& event : std::exchange(stage.visits, {})) {
        const bool enters = event.kind == TriggerEvent::Kind::entered;
        letters += (event.body != InstanceId() ? "bB" : "cC")[enters ? 1 : 0];
    }
    return letters;
}

TEST(Triggers, ReportWhatEntersAndLeavesAndStopNothing) {
    Stage stage(flat());
    const InstanceId zone = stage.drop(Solid::box(0.1, 4, 4), {5, 2, 0}, {.mask = 1, .trigger = true});
    Character hero{.position = {0, 0.01, 0}};
    must(stage.physics.add_character(hero));
    while (stage.visits.empty()) stage.walk(hero, {.walk = {1, 0}}, tick);
    EXPECT_NEAR(hero.position.x, 4.65 + 0.04, 0.04);
    EXPECT_EQ(std::tie(stage.visits[0].trigger, stage.visits[0].character), std::tie(zone, hero.id));
    stage.walk(hero, {.walk = {1, 0}}, 1);
    EXPECT_EQ(visits_of(stage), "Cc");

    // Too fast to be in it at the end of any step.
    hero.velocity = {-200, 0, 0};
    stage.walk(hero, {}, 0.05);
    EXPECT_EQ(visits_of(stage), "Cc");
    const InstanceId shot = stage.drop(Solid::sphere(0.1), {1.5, 3, 0}, {}, {{600, 0, 0}});
    stage.drop(Solid::sphere(0.1), {1.5, 3, 1}, {.layers = 2}, {{600, 0, 0}});
    stage.run(0.1);
    EXPECT_EQ(stage.visits.at(0).body, shot);
    EXPECT_EQ(visits_of(stage), "Bb");
    EXPECT_EQ(stage.state(shot).motion.velocity.x, 600);
    EXPECT_EQ(stage.center(zone).y, 2);
}

TEST(Triggers, FollowMovesAndRemovalsOnEitherSide) {
    Stage stage(flat());
    const InstanceId crate = stage.drop(filled({2, 2, 2}), {0, 0, 0});
    Character hero{.position = {3, 0, 0}};
    must(stage.physics.add_character(hero));
    stage.run(3);
    const InstanceId zone = stage.drop(Solid::sphere(6), {0, 0, 0}, {.trigger = true});
    stage.run(3);
    EXPECT_EQ(visits_of(stage), "BC");
    EXPECT_TRUE(stage.state(crate).asleep);

    // A body that is chipped, or a trigger whose options change, is still the same one.
    must(stage.physics.carve(Solid::sphere(0.5), {{0.5, 1.5, 0.5}}));
    must(stage.physics.add(zone, {.shape = Solid::sphere(7), .trigger = true}));
    stage.run(3);
    EXPECT_EQ(visits_of(stage), "");
    for (const double x : {30.0, 0.0}) {
        must(stage.world.models().move(zone, {{x, 0, 0}}));
        stage.run(tick);
        EXPECT_EQ(visits_of(stage), x > 0 ? "cb" : "BC");
    }
    must(stage.world.models().remove(crate));
    stage.run(tick);
    EXPECT_EQ(visits_of(stage), "b");
    must(stage.physics.remove_character(hero.id));
    must(stage.physics.add_character(hero));
    must(stage.physics.remove(zone));
    stage.run(tick);
    EXPECT_EQ(visits_of(stage), "cCc");
}

}  // namespace
}  // namespace karst::test
