#include "physics/stage.h"

namespace karst::test {
namespace {

const Intent east{.walk = {1, 0}};

/// Scenes and places are in metres, at the voxel size that is the parameter.
class Walking : public testing::TestWithParam<double> {
protected:
    static field::Shape slab(glm::dvec3 low, glm::dvec3 high, MaterialId id = stone) {
        const glm::dvec3 middle = 0.5 * (low + high);
        return field::box(high.x - low.x, high.y - low.y, high.z - low.z)
            .translate(middle.x, middle.y, middle.z)
            .as(id);
    }

    void build(std::vector<field::Shape> shapes, bool smooth = false) {
        shapes.push_back(field::plane(0).as(stone));
        Scene scene = scene_of(field::union_of(shapes).scale(1 / GetParam()), smooth);
        scene.voxel_size = GetParam();
        stage = std::make_unique<Stage>(scene);
        hero = {.position = glm::dvec3(-3.5, 0.2, 0.5) / GetParam()};
        walk({}, 0.5);
    }

    void walk(const Intent& intent, double seconds) { stage->walk(hero, intent, seconds); }
    [[nodiscard]] glm::dvec3 place() const { return hero.position * GetParam(); }
    [[nodiscard]] double speed() const { return glm::length(hero.velocity) * GetParam(); }

    std::unique_ptr<Stage> stage;
    Character hero;
};

INSTANTIATE_TEST_SUITE_P(, Walking, testing::Values(1.0, 0.1));

TEST_P(Walking, WalksRunsAndJumps) {
    for (const bool smooth : {false, true}) {
        build({}, smooth);
        EXPECT_TRUE(hero.on_ground);
        EXPECT_EQ(hero.ground, stone);
        walk(east, 0.5);
        const double from = place().x;
        walk(east, 1);
        EXPECT_NEAR(place().x - from, 4.3, 0.01);
        walk({.walk = {-1, -1}, .run = true}, 1);
        EXPECT_NEAR(speed(), 7, 0.01);
        walk({}, 0.5);
        double highest = 0;
        double landing = 0;
        for (int i = 0; i < 90; ++i) {
            walk({.jump = i == 0}, tick);
            highest = std::max(highest, place().y);
            landing = std::max(landing, hero.landing_speed * GetParam());
        }
        EXPECT_NEAR(highest, 1.2, 0.02);
        EXPECT_NEAR(landing, std::sqrt(2 * gravity * 1.2), 0.3);
        EXPECT_NEAR(place().y, 0, 0.02);
    }
}

TEST_P(Walking, SlidesAlongAWallAndJumpsOntoIt) {
    build({slab({0, 0, -11}, {9, 1, 11})});
    walk({.walk = {1, 0.3}}, 3);
    EXPECT_NEAR(place().x, -0.3, 0.01);
    EXPECT_GT(place().z, 3);
    walk({.walk = {1, 0}, .jump = true}, 0.3);
    walk(east, 1);
    EXPECT_NEAR(place().y, 1, 0.01);
}

TEST_P(Walking, CrouchesThroughATunnelAndStandsOnlyAfterIt) {
    build({slab({0, 2, -5}, {3, 4, 5})});
    hero.options.height = 2.4;
    walk(east, 2);
    EXPECT_NEAR(place().x, -0.3, 0.01);
    walk({.walk = {1, 0}, .crouch = true}, 1);
    walk({}, 0.5);
    EXPECT_TRUE(hero.crouching);
    walk(east, 2);
    EXPECT_FALSE(hero.crouching);
    EXPECT_GT(place().x, 3.3);
}

TEST_P(Walking, ClimbsAGentleSlopeAndSlidesDownASteepOne) {
    build({field::plane(0).rotate(0, 0, 30).as(stone)}, true);
    walk(east, 2.5);
    EXPECT_GT(place().x, 6.5);
    const glm::dvec3 stood = place();
    walk({}, 1);
    EXPECT_LT(glm::distance(place(), stood), 0.3);
    EXPECT_TRUE(hero.on_ground);

    build({field::plane(0).rotate(0, 0, 65).as(stone)}, true);
    walk(east, 3);
    EXPECT_LT(place().y, 0.8);
    hero = {.position = glm::dvec3(2, 5.5, 0.5) / GetParam()};
    walk({}, 3);
    EXPECT_LT(place().y, 0.5);
}

TEST_P(Walking, SwimsFloatsDivesAndClimbsOut) {
    build({slab({-9, 0, -9}, {0, 5, 9}, water), slab({0, 0, -9}, {12, 5, 9})});
    walk({}, 15);
    EXPECT_TRUE(hero.swimming);
    EXPECT_NEAR(place().y, 5 - 0.75 * 1.8, 0.1);
    walk({.crouch = true}, 1);
    EXPECT_LT(place().y, 2);
    walk({.walk = {1, 0}, .jump = true}, 2.5);
    walk(east, 1.5);
    EXPECT_FALSE(hero.swimming);
    EXPECT_NEAR(place().y, 5, 0.01);
}

TEST(Character, StepsUpSlabsAndSmallVoxels) {
    Scene scene = flat();
    const MaterialId half =
        scene.materials.add({.name = "slab", .shape = BlockShape::boxes, .boxes = {{.max = {1, 0.5f, 1}}}})
            .value();
    Stage coarse(scene);
    coarse.set(boxed({2, 0, -2}, {1, 1, 4}), half);
    coarse.set(boxed({3, 0, -2}, {20, 1, 4}), stone);
    Character hero{.position = {0, 0.01, 0}};
    coarse.walk(hero, east, 2);
    EXPECT_NEAR(hero.position.y, 1, 0.01);
    EXPECT_GT(hero.position.x, 8);

    scene.voxel_size = 0.1;
    Stage fine(scene);
    for (int i = 0; i < 5; ++i) fine.set(boxed({10 + 5 * i, 0, -9}, {70, 4 * i + 4, 18}), stone);
    fine.set(boxed({60, 0, -9}, {9, 28, 18}), stone);
    hero = {.position = {0, 0.01, 0}};
    fine.walk(hero, east, 3);
    EXPECT_NEAR(hero.position.y, 20, 0.01);
    EXPECT_NEAR(hero.position.x, 57, 0.01);
}

TEST(Character, IsHeldWhereNothingHasLoaded) {
    Stage stage(flat());
    Character hero{.position = {9000, 20, 0}};
    stage.walk(hero, east, 1);
    EXPECT_TRUE(hero.held);
    EXPECT_EQ(hero.position, glm::dvec3(9000, 20, 0));
}

TEST(Character, PushesBodiesAndRidesThem) {
    Stage stage(flat());
    const InstanceId crate = stage.drop(Solid::box(1, 1, 1), {2, 0.5, 0}, {.mass = 30});
    Character hero{.position = {0, 0.01, 0}};
    stage.walk(hero, east, 3);
    EXPECT_GT(stage.center(crate).x, 6);
    EXPECT_LT(hero.position.x, stage.center(crate).x);

    const InstanceId sledge = stage.drop(Solid::box(4, 1, 4), {0, 0.5, 20}, {.friction = 0}, {{2, 0, 0}});
    hero = {.position = {0, 1.01, 20}};
    stage.walk(hero, {}, 5);
    EXPECT_EQ(hero.platform, sledge);
    EXPECT_NEAR(hero.position.x, 10, 0.2);
}

TEST(Character, ComesOutOfWhatIsBuiltOnIt) {
    Stage stage(flat());
    Character hero{.position = {0.5, 0.01, 0.5}};
    stage.set(boxed({-5, 0, -5}, {10, 6, 10}), stone);
    stage.walk(hero, {}, 2);
    EXPECT_NEAR(hero.position.y, 6, 0.01);
}

TEST(Character, StepsAsideFromABlockInATunnel) {
    Stage stage(flat());
    stage.set(boxed({-5, -40, 0}, {10, 2, 1}), air);
    Character hero{.position = {0.5, -39.99, 0.5}};
    stage.set(boxed({0, -39, 0}, {1, 1, 1}), stone);
    stage.walk(hero, {}, 1);
    EXPECT_NEAR(hero.position.y, -40, 0.01);
    EXPECT_NEAR(std::abs(hero.position.x - 0.5), 0.8, 0.1);
}

TEST(Character, DoesNotTunnelAtTwoHundredVoxelsASecond) {
    for (const bool smooth : {false, true}) {
        for (const int far : {0, 1'000'000'000}) {
            Stage stage(scene_of(block(boxed({far + 20, -90, -90}, {1, 180, 180})), smooth), {far, 0, 0});
            for (int i = 0; i < 20; ++i) {
                Character hero{.position = {far + 0.37 * i, 0, 0}, .velocity = {200, 0, i}};
                stage.walk(hero, {}, 0.3);
                EXPECT_NEAR(hero.position.x - far, 19.7, 0.05);
            }
        }
    }
}

/// By looking at each voxel or, on smooth ground, at the distance at each corner.
bool inside_rock(const World& world, const Character& hero) {
    const double height = hero.crouching ? hero.options.crouched_height : hero.options.height;
    const glm::dvec3 size =
        glm::dvec3(hero.options.width, height, hero.options.width) / world.scene().voxel_size;
    const glm::dvec3 low = hero.position - 0.5 * glm::dvec3(size.x, 0, size.z);
    bool inside = false;
    if (world.scene().smooth) {
        for_each_voxel(Box::cube({}, 2), [&](VoxelPos corner) {
            inside = inside ||
                     world.sample_surface(low + size * glm::dvec3(corner.vec())).value().distance < -0.05f;
        });
    } else {
        for_each_voxel({VoxelPos::from(glm::floor(low)), VoxelPos::from(glm::ceil(low + size))},
                       [&](VoxelPos p) { inside = inside || world.get(p) != air; });
    }
    return inside;
}

struct Cave {
    double voxel_size;
    bool smooth;
    int far;
};

class Wandering : public testing::TestWithParam<Cave> {};

INSTANTIATE_TEST_SUITE_P(, Wandering,
                         testing::Values(Cave{1, false, 0}, Cave{1, false, 1'000'000'000},
                                         Cave{0.1, false, 0}, Cave{0.1, false, 1'000'000'000},
                                         Cave{1, true, 0}, Cave{0.25, true, 1'000'000'000}));

TEST_P(Wandering, TenThousandRandomStepsNeverEndInRock) {
    const auto [voxel_size, smooth, far] = GetParam();
    const glm::dvec3 center(far, 0, -far);
    Random random(7);
    const int reach = std::min(static_cast<int>(12 / voxel_size), 50);
    std::vector<field::Shape> hollows{ball(center, 3 / voxel_size)};
    for (int i = 0; i < 60; ++i) {
        const glm::dvec3 at =
            random.point(Box::cube({-reach, -reach, -reach}, 2 * reach)) * glm::dvec3(1, 0.2, 1);
        hollows.push_back(ball(center + at, random.real(0.1, 0.35) * reach));
    }
    Scene scene = scene_of(field::subtract(field::plane(1000), field::union_of(hollows)).as(stone), smooth);
    scene.voxel_size = voxel_size;
    Stage stage(scene, center);
    Character hero{.position = center};
    Intent intent;
    double travelled = 0;
    for (int step = 0; step < 10'000; ++step) {
        if (step % 20 == 0) {
            intent = {{random.real(-1, 1), random.real(-1, 1)},
                      random.real() < 0.5,
                      random.real() < 0.4,
                      random.real() < 0.2};
        }
        if (step % 250 == 0) hero.velocity = random.direction() * 200.0f;
        const glm::dvec3 before = hero.position;
        ASSERT_TRUE(ok(stage.physics.move(hero, intent, random.real(0.002, 0.03))));
        ASSERT_FALSE(inside_rock(stage.world, hero)) << step;
        travelled += glm::distance(before, hero.position) * voxel_size;
    }
    EXPECT_LT(hero.position.y, reach);
    EXPECT_GT(travelled, 200);
}

TEST(Character, BadInputIsAnError) {
    Stage stage(flat());
    Character hero{.position = {0, std::nan(""), 0}};
    EXPECT_TRUE(fails_with(stage.physics.move(hero, {}, tick), "position is nan"));
    hero = {.options = {.width = 0}};
    EXPECT_TRUE(fails_with(stage.physics.move(hero, {}, tick), "width is 0"));
    hero = {};
    EXPECT_TRUE(fails_with(stage.physics.move(hero, {}, -1), "time is -1"));
}

TEST(SmoothWalking, GentleBumpsNeverStopAWalk) {
    Stage stage(scene_of(field::heightfield(0.3 * field::noise2({.size = 6})).as(stone), true));
    Random random(3);
    for (int walk = 0; walk < 60; ++walk) {
        Character hero{.position = {random.real(-20, 20), 0.6, random.real(-20, 20)}};
        const double angle = random.real(0, 6.3);
        const Intent intent{.walk = {std::cos(angle), std::sin(angle)}};
        for (int i = 0; i < 290; ++i) must(stage.physics.move(hero, intent, tick));
        const glm::dvec3 before = hero.position;
        for (int i = 0; i < 10; ++i) must(stage.physics.move(hero, intent, tick));
        EXPECT_GT(glm::distance(hero.position, before), 0.1) << walk;
    }
}

}  // namespace
}  // namespace karst::test
