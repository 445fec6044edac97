// Characters among one another, and in the way of bodies.
#include "physics/stage.h"

namespace karst::test {
namespace {

/// The least overlap of two default characters on any axis, in voxels of 1 m. It is negative if they are
/// apart.
double overlap_of(const Character& a, const Character& b) {
    const glm::dvec3 depth = glm::dvec3(0.6, 1.8, 0.6) - glm::abs(a.position - b.position);
    return std::min({depth.x, depth.y, depth.z});
}

double deepest_overlap(std::span<const Character> people) {
    double deepest = -1;
    for (std::size_t i = 0; i < people.size(); ++i) {
        for (const Character& other : people.first(i))
            deepest = std::max(deepest, overlap_of(people[i], other));
    }
    return deepest;
}

Character added(Stage& stage, glm::dvec3 feet, const CharacterOptions& options = {}) {
    Character character{.position = feet + glm::dvec3(0, 0.004, 0), .options = options};
    must(stage.physics.add_character(character));
    return character;
}

TEST(Characters, BlockOneAnotherOnceTheyAreAddedAndUnlessTheirLayersDiffer) {
    Stage stage(flat());
    const Character guard = added(stage, {3, 0, 0});
    const auto end_of = [&](double z, const CharacterOptions& options = {}) {
        Character walker{.position = {0, 0.01, z}, .options = options};
        stage.walk(walker, {.walk = {1, 0}}, 2.5);
        return walker.position;
    };
    EXPECT_NEAR(end_of(0).x, 2.4, 0.01);
    // One who meets it off centre slides round it.
    const glm::dvec3 round = end_of(0.2);
    EXPECT_GT(round.x, 5);
    EXPECT_GT(round.z, 0.6);
    EXPECT_GT(end_of(0, {.mask = 2}).x, 9);
    must(stage.physics.remove_character(guard.id));
    EXPECT_GT(end_of(0).x, 9);
}

/// All press towards the middle, where a crate lies, and some jump.
std::vector<Character> after_a_crush(JobSystem* jobs, bool are_added) {
    Stage stage(flat());
    stage.set(boxed({2, 0, -3}, {1, 3, 6}), stone);
    stage.drop(Solid::box(1, 1, 1), {-1, 0.5, 0}, {.mass = 40});
    std::vector<Character> people;
    for (int i = 0; i < 150; ++i) {
        people.push_back(
            {.position = glm::dvec3(glm::ivec3(i % 15, 0, i / 15)) * 0.9 + glm::dvec3(-6, 0.01, 4)});
        if (are_added) must(stage.physics.add_character(people.back()));
    }
    std::vector<Intent> intents(people.size());
    for (int frame = 0; frame < 100; ++frame) {
        for (std::size_t i = 0; i < people.size(); ++i)
            intents[i] = {{-people[i].position.x, -people[i].position.z},
                          i % 2 == 0,
                          i % 17 == 0,
                          i % 13 == 0 && frame < 9};
        must(stage.physics.move(people, intents, frame % 10 == 0 ? 2.5 * tick : tick, jobs));
        stage.run(tick);
        if (frame >= 40 && frame % 5 == 0) {
            EXPECT_LT(deepest_overlap(people), 0) << frame;
        }
    }
    EXPECT_GT(deepest_overlap(people), -0.01);
    return people;
}

TEST(Characters, InACrushNeverOverlapAndEndAlikeOnAnyNumberOfThreads) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(4);
    for (const bool are_added : {false, true}) {
        EXPECT_TRUE(std::ranges::equal(after_a_crush(nullptr, are_added),
                                       after_a_crush(jobs.get(), are_added), {}, &Character::position,
                                       &Character::position));
    }
}

TEST(Characters, ThatStartInOnePlaceComeApart) {
    Stage stage(flat());
    std::vector<Character> people(20, {.position = {0, 0.01, 0}});
    const std::vector<Intent> intents(people.size());
    for (int frame = 0; frame < 180; ++frame) must(stage.physics.move(people, intents, tick));
    EXPECT_LT(deepest_overlap(people), 0.01);
    for (const Character& each : people) EXPECT_LT(glm::length(each.position * glm::dvec3(1, 100, 1)), 4);
}

TEST(Characters, ShareTheMomentumOfWhatHitsThem) {
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    Character hero = added(stage, {0, 0, 0});
    const InstanceId ball = stage.drop(Solid::sphere(0.3), {-3, 1, 0}, {.mass = 20}, {{10, 0, 0}});
    stage.walk(hero, {}, 1);
    EXPECT_NEAR(hero.velocity.x, 10.0 * 20 / (20 + 80), 0.01);
    EXPECT_NEAR(stage.state(ball).motion.velocity.x, 2, 0.01);
    ASSERT_EQ(stage.hits.size(), 1U);
    const CharacterHit& hit = stage.hits[0];
    EXPECT_EQ(std::tie(hit.character, hit.body), std::tie(hero.id, ball));
    EXPECT_LT(glm::distance(hit.point, {-0.3, 1, 0}) + glm::distance(hit.normal, {1, 0, 0}), 0.01);
    EXPECT_NEAR(hit.speed, 10, 1e-6);
    EXPECT_NEAR(hit.impulse, 160, 0.01);
    EXPECT_FALSE(hit.pinned);
}

/// Places and sizes are in metres, at the voxel size that is the parameter.
class Struck : public testing::TestWithParam<double> {
protected:
    static glm::dvec3 at(double x, double y, double z) { return glm::dvec3(x, y, z) / GetParam(); }

    /// How deep the terrain or any body is in it, in metres.
    [[nodiscard]] double depth_in(const Character& hero) const {
        double depth = 0;
        for (const Touch& touch :
             must(stage.physics.overlaps({Solid::Kind::box, at(0.6, 1.8, 0.6)},
                                         {hero.position + at(0, 0.9, 0)}, {.characters = false})))
            depth = std::max(depth, touch.distance * GetParam());
        return depth;
    }

    /// Lets time pass, and returns the deepest that anything got into the character.
    double endure(Character& hero, double seconds) {
        double deepest = 0;
        for (int i = 0; i * tick < seconds; ++i) {
            stage.walk(hero, {}, tick);
            must(stage.physics.move(hero, {}, 0));
            deepest = std::max(deepest, depth_in(hero));
        }
        return deepest;
    }

    Stage stage{with_voxel_size(flat(), GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Struck, testing::Values(1.0, 0.1));

TEST_P(Struck, NoShotPassesThroughAtAnySpeed) {
    Random random(3);
    for (int i = 0; i < 30; ++i) {
        Character hero = added(stage, at(0, 0, 0));
        const glm::dvec3 size = at(0.05, 0.05, 0.05) * (i % 5 + 1.0);
        const Solid shape = i % 2 == 0 ? Solid::sphere(size.x) : Solid{Solid::Kind::box, size};
        const double speed = random.real(100, 1900);
        const InstanceId shot =
            stage.drop(shape, at(random.real(-9, -2), random.real(0.6, 1.5), random.real(-0.2, 0.2)),
                       {.mass = i % 3 == 0 ? 5 : 0.01, .gravity = glm::dvec3(0)},
                       {{speed, 0, 0}, random.direction() * 10.0f});
        while (stage.hits.empty() && stage.center(shot).x < 1 / GetParam()) stage.walk(hero, {}, tick);
        ASSERT_EQ(stage.hits.size(), 1U) << i;
        EXPECT_NEAR(stage.hits[0].speed / speed, 1, 0.3) << i;
        EXPECT_LT(endure(hero, 0.1), 0.02) << i;
        if (i % 2 == 0) {
            EXPECT_LT(stage.center(shot).x, hero.position.x) << i;
        }
        must(stage.world.models().remove(shot));
        must(stage.physics.remove_character(hero.id));
        stage.hits.clear();
    }
}

TEST_P(Struck, AFastBladeDoesNotSwingThrough) {
    Character hero = added(stage, at(4, 0, 0));
    const InstanceId blade =
        stage.drop({Solid::Kind::box, at(0.05, 0.2, 10)}, at(0, 1, 0), {.fixed = true}, {{}, {0, 40, 0}});
    EXPECT_LT(endure(hero, 0.1), 0.02);
    ASSERT_FALSE(stage.hits.empty());
    EXPECT_EQ(stage.hits[0].body, blade);
    EXPECT_GT(glm::length(hero.velocity) * GetParam(), 50);
}

TEST_P(Struck, ABoulderShovesARowOfThemToAWallAndIsStoppedThere) {
    stage.set({VoxelPos::from(at(6, 0, -4)), VoxelPos::from(at(7, 4, 4))}, stone);
    for (const double speed : {6.0, 100.0}) {
        std::vector people{added(stage, at(0, 0, 0)), added(stage, at(2, 0, 0))};
        const InstanceId boulder =
            stage.drop({Solid::Kind::box, at(3, 3, 3)}, at(-3, 1.5, 0), {.friction = 0}, {at(speed, 0, 0)});
        double furthest = 0;
        for (int i = 0; i < 150; ++i) {
            furthest = std::max(furthest, stage.center(boulder).x * GetParam());
            must(stage.physics.move(people, std::vector<Intent>(2), tick));
            stage.run(tick);
            must(stage.physics.move(people, std::vector<Intent>(2), 0));
            ASSERT_LT(std::max(depth_in(people[0]), depth_in(people[1])), 0.02) << speed << " " << i;
            ASSERT_GT(people[1].position.x - people[0].position.x, at(0.599, 0, 0).x) << speed << " " << i;
        }
        EXPECT_NEAR(people[1].position.x * GetParam(), 5.7, 0.02) << speed;
        EXPECT_NEAR(furthest, 6 - 1.2 - 1.5, 0.1) << speed;
        EXPECT_LT(glm::length(stage.state(boulder).motion.velocity) * GetParam(), 0.05 * speed) << speed;
        EXPECT_TRUE(std::ranges::any_of(stage.hits, &CharacterHit::pinned));
        must(stage.world.models().remove(boulder));
        for (const Character& each : people) must(stage.physics.remove_character(each.id));
    }
}

TEST_P(Struck, AWeightRestsOnOneThatItPinsAndFallsWhenThatOneWalksAway) {
    Character hero = added(stage, at(0, 0, 0));
    const InstanceId weight = stage.drop({Solid::Kind::box, at(1, 1, 1)}, at(0, 9, 0), {.mass = 50'000});
    EXPECT_LT(endure(hero, 4.5), 0.02);
    EXPECT_NEAR(stage.center(weight).y * GetParam(), 2.3, 0.02);
    EXPECT_TRUE(stage.state(weight).asleep);
    ASSERT_EQ(stage.hits.size(), 1U);
    EXPECT_TRUE(stage.hits[0].pinned);
    EXPECT_NEAR(stage.hits[0].speed * GetParam(), std::sqrt(2 * gravity * 6.7), 0.3);
    stage.walk(hero, {.walk = {1, 0}}, 2);
    EXPECT_GT(hero.position.x * GetParam(), 5);
    EXPECT_LT(stage.center(weight).y * GetParam(), 0.8);
}

TEST_P(Struck, APressAndALiftWaitForOneThatTheyPin) {
    Character under = added(stage, at(0, 0, 0));
    const InstanceId press =
        stage.drop({Solid::Kind::box, at(3, 1, 3)}, at(0, 4, 0), {.fixed = true}, {at(0, -2, 0)});
    EXPECT_LT(endure(under, 2), 0.02);
    EXPECT_NEAR(stage.center(press).y * GetParam(), 2.3, 0.02);
    must(stage.world.models().remove(press));

    stage.set({VoxelPos::from(at(-3, 5, -3)), VoxelPos::from(at(3, 6, 3))}, stone);
    const InstanceId lift = stage.drop({Solid::Kind::box, at(2, 0.4, 2)}, at(0, 0.2, 0));
    under.position = at(0, 0.41, 0);
    must(stage.physics.move(under, {}, 0.2));
    must(stage.physics.add_joint(JointKind::slider, {.body = lift}, {.motor = Motor{2 / GetParam()}}));
    EXPECT_LT(endure(under, 3), 0.02);
    EXPECT_NEAR(under.position.y * GetParam(), 3.2, 0.02);
    EXPECT_NEAR(stage.center(lift).y * GetParam(), 3, 0.03);
}

TEST(Characters, AreNotHitByWhatStartsInsideThemNorByOtherLayers) {
    Stage stage(flat());
    Character hero = added(stage, {0, 0, 0});
    const BodyOptions weightless{.gravity = glm::dvec3(0)};
    const InstanceId own = stage.drop(Solid::sphere(0.05), {-0.1, 1, 0}, weightless, {{30, 0, 0}});
    const InstanceId ghost =
        stage.drop(Solid::sphere(0.5), {-3, 1, 0}, {.gravity = glm::dvec3(0), .mask = 2}, {{9, 0, 0}});
    stage.run(tick);
    stage.walk(hero, {}, 1);
    EXPECT_GT(stage.center(own).x, 29);
    EXPECT_GT(stage.center(ghost).x, 5);
    EXPECT_TRUE(stage.hits.empty());
    EXPECT_EQ(hero.position.x, 0);
}

TEST(Characters, AreShovedThroughACrateButNotHitByOneThatTheyPush) {
    Stage stage(flat());
    Character hero = added(stage, {-1, 0, 0});
    const InstanceId crate = stage.drop(Solid::box(0.8, 0.8, 0.8), {0, 0.4, 0}, {.mass = 10});
    stage.walk(hero, {.walk = {0.3, 0}}, 0.5);
    stage.walk(hero, {}, 0.5);
    EXPECT_TRUE(stage.hits.empty());
    hero.position.x = stage.center(crate).x - 0.71;
    stage.drop(Solid::box(1, 2, 2), {3, 1, 0}, {.fixed = true}, {{-2, 0, 0}});
    stage.walk(hero, {}, 3);
    EXPECT_LT(hero.position.x, -4.5);
    EXPECT_LT(hero.position.x, stage.center(crate).x);
}

TEST(Characters, WeighOnWhatTheyStandOn) {
    Stage stage(flat());
    const InstanceId plate = stage.drop(Solid::box(2, 0.2, 2), {0, 2, 0}, {.mass = 40});
    const JointId scales =
        must(stage.physics.add_joint(JointKind::slider, {.body = plate, .anchor = {0, 2, 0}},
                                     {.spring = Spring{.damping = 1, .stiffness = 5000}}));
    Character hero = added(stage, {0, 2.1, 0});
    stage.walk(hero, {}, 4);
    EXPECT_NEAR(stage.joint(scales).position, -120 * gravity / 5000, 1e-3);
    stage.walk(hero, {.walk = {1, 0}}, 2);
    EXPECT_NEAR(stage.joint(scales).position, -40 * gravity / 5000, 1e-3);
}

TEST(Characters, OfAnyHeightWalkCrouchAndFloatWithTheOtherDefaults) {
    Stage stage(scene_of(
        field::union_of({field::plane(0).as(stone), block(boxed({20, 0, -9}, {30, 20, 18}), water)})));
    for (const double height : {0.1, 0.5, 1.0, 2.5, 12.0}) {
        Character hero{.position = {0, 0.01, 0}, .options = {.height = height}};
        stage.walk(hero, {.walk = {1, 0}, .crouch = true}, 1);
        EXPECT_GT(hero.position.x, 1.4) << height;
        EXPECT_LT(hero.present_height(), height);
        hero = {.position = {35, 20 - height, 0}, .options = {.height = height}};
        for (int second = 0; second < 20; ++second) must(stage.physics.move(hero, {}, 1));
        EXPECT_TRUE(hero.swimming) << height;
        EXPECT_NEAR((20 - hero.position.y) / height, 0.75, 0.01) << height;
    }
}

TEST(Characters, BadInputIsAnErrorAndMovesNone) {
    Stage stage(flat());
    Physics& physics = stage.physics;
    std::vector<Character> people{added(stage, {0, 5, 0}), {.options = {.mass = 0}}};
    const std::vector<Intent> intents(2);
    EXPECT_TRUE(fails_with(physics.move(people, intents, tick), "at index 1: a character's mass is 0"));
    EXPECT_TRUE(fails_with(physics.add_character(people[1]), "mass is 0"));
    EXPECT_TRUE(
        fails_with(physics.move(people, std::span(intents).first(1), tick), "2 characters, but 1 intents"));
    EXPECT_TRUE(fails_with(physics.add_character(people[0]), "added already"));
    people[1] = people[0];
    EXPECT_TRUE(fails_with(physics.move(people, intents, tick), "twice"));
    must(physics.remove_character(people[0].id));
    EXPECT_TRUE(fails_with(physics.remove_character(people[0].id), "no character number"));
    EXPECT_TRUE(fails_with(physics.move(people[0], {}, tick), "no character number"));
    EXPECT_EQ(people[0].velocity.y, 0);
    EXPECT_TRUE(ok(physics.move(std::span<Character>(), {}, tick)));
}

}  // namespace
}  // namespace karst::test
