// Small cases whose answers are known, and bad input.
#include <cmath>
#include <numbers>

#include "navigation/lands.h"

namespace karst::test {
namespace {

World plain_world() {
    return world_of(land_of(field::plane(0).as(stone)));
}

/// Solid rock, but for a corridor along X from 0 to 100, at Y = 0 and Z = 0.
World corridor_world(int height = 2) {
    return world_of(
        land_of(field::subtract(field::plane(500), block({{0, 0, 0}, {100, height, 1}})).as(stone)));
}

PathStatus status_along(World& world, const Agent& agent, double end_y = 0) {
    return must(on_demand(world, agent).find_path(feet(0, 0, 0), feet(99, end_y, 0), {.snap = 0})).status;
}

TEST(Rules, ACorridorFitsExactly) {
    World world = corridor_world();
    const NavigationPath path = must(on_demand(world).find_path(feet(0, 0, 0), feet(99, 0, 0)));
    ASSERT_EQ(path.waypoints.size(), 100u);
    for (int x = 0; x < 100; ++x)
        EXPECT_EQ(path.waypoints[x], (Waypoint{{x, 0, 0}, feet(x, 0, 0), x == 0 ? Move::none : Move::walk}));
    EXPECT_EQ(path.cost, 99);
    EXPECT_EQ(status_along(world, {.width = 1.01}), PathStatus::no_place);
    EXPECT_EQ(status_along(world, {.height = 2.01}), PathStatus::no_place);
    put(world, Box::cube({50, 1, 0}, 1), stone);
    EXPECT_EQ(status_along(world, {}), PathStatus::no_way);
    EXPECT_EQ(status_along(world, {.height = 1}), PathStatus::found);
}

TEST(Rules, AGiantFitsItsGateExactly) {
    const Agent giant{.width = 12, .height = 36, .step = 12, .jump = 20, .drop = 64, .tread = 6};
    const field::Shape halls =
        field::union_of({block({{-30, 0, -20}, {0, 90, 20}}), block({{2, -50, -20}, {30, 90, 20}})});
    World world = world_of(land_of(field::subtract(field::plane(500), halls).as(stone)));
    Navigation navigation = on_demand(world, giant);
    const auto status = [&] { return must(navigation.find_path({-20, 0, 0}, {20, -50, 0})).status; };
    put(world, {{0, 10, 3}, {2, 45, 15}}, air);
    EXPECT_EQ(status(), PathStatus::no_way);
    put(world, {{0, 45, 3}, {2, 46, 14}}, air);
    EXPECT_EQ(status(), PathStatus::no_way);
    put(world, {{0, 45, 14}, {2, 46, 15}}, air);
    EXPECT_EQ(status(), PathStatus::found);
    EXPECT_EQ(must(navigation.find_path({20, -50, 0}, {-20, 0, 0})).status, PathStatus::no_way);
}

TEST(Rules, NoWayCutsACorner) {
    World world = plain_world();
    put(world, {{1, 0, 0}, {2, 3, 1}}, stone);
    EXPECT_EQ(must(on_demand(world).find_path(feet(0, 0, 0), feet(1, 0, 1))).cost, 2);
    EXPECT_NEAR(must(on_demand(world).find_path(feet(0, 0, 1), feet(1, 0, 2))).cost, std::numbers::sqrt2,
                1e-6);
}

TEST(Rules, StairsAreClimbedFromTheFrontAndDoorsArePassedAlongTheirLeaf) {
    const Agent person{.width = 0.6, .height = 1.8, .step = 0.6};
    World world = corridor_world(4);
    put(world, {{10, 0, 0}, {11, 2, 1}}, door);
    put(world, {{20, 0, 0}, {21, 2, 1}}, reeds);
    put(world, {{51, 0, 0}, {100, 1, 1}}, stone);
    for (int turn = 3; turn >= 0; --turn) {
        put(world, Box::cube({50, 0, 0}, 1), static_cast<MaterialId>(stairs + turn));
        EXPECT_EQ(status_along(world, person, 1), turn == 0 ? PathStatus::found : PathStatus::no_way) << turn;
    }
    EXPECT_EQ(status_along(world, {.width = 0.7, .step = 0.6}, 1), PathStatus::no_way);
    put(world, Box::cube({30, 0, 0}, 1), fence);
    EXPECT_EQ(status_along(world, person, 1), PathStatus::no_way);
    EXPECT_EQ(status_along(world, {.width = 0.6, .step = 0.6, .jump = 1}, 1), PathStatus::found);
}

TEST(Rules, TheDepthOfALiquidCounts) {
    World world = corridor_world(4);
    pour(world, {{40, 0, 0}, {60, 1, 1}}, {water, 128});
    EXPECT_EQ(status_along(world, {.wade = 0.5}), PathStatus::found);
    EXPECT_EQ(status_along(world, {.wade = 0.4}), PathStatus::no_way);
    EXPECT_EQ(status_along(world,
                           {
                               .costs = {{water, Agent::forbidden}},
                           }),
              PathStatus::no_way);

    // Also where it shares its voxel.
    put(world, {{40, 0, 0}, {60, 1, 1}}, reeds);
    EXPECT_EQ(status_along(world, {.wade = 0, .costs = {{lava, Agent::forbidden}}}), PathStatus::found);
    pour(world, Box::cube({50, 0, 0}, 1), {lava, 1});
    EXPECT_EQ(status_along(world, {}), PathStatus::found);
    EXPECT_EQ(status_along(world, {.costs = {{lava, Agent::forbidden}}}), PathStatus::no_way);
}

TEST(Rules, AWalkerThatSwimsCrossesALakeAtItsSurface) {
    World world = corridor_world(4);
    put(world, {{40, -70, 0}, {60, 0, 1}}, water);
    EXPECT_EQ(status_along(world, {}), PathStatus::no_way);
    const NavigationPath path =
        must(on_demand(world, {.wade = 1.5, .swims = true}).find_path(feet(0, 0, 0), feet(99, 0, 0)));
    ASSERT_EQ(path.waypoints.size(), 100u);
    EXPECT_EQ(path.waypoints[50].position, feet(50, -1.5, 0));
    EXPECT_EQ(path.waypoints[50].move, Move::swim);
    EXPECT_NEAR(path.cost, 39 + 39 + 2 * 19 + 2 * 1.5 * std::hypot(1, 1.5), 1e-4);

    // It cannot climb a bank that is more than a step above the surface.
    put(world, {{40, -2, 0}, {60, 0, 1}}, air);
    EXPECT_EQ(status_along(world, {.drop = 3, .swims = true}), PathStatus::no_way);
    EXPECT_EQ(status_along(world, {.step = 2, .swims = true}), PathStatus::found);
}

TEST(Rules, SmoothGroundHasItsOwnHeightAndSlope) {
    const double slope = std::tan(30 * std::numbers::pi / 180);
    World world = world_of(land_of(field::plane(0).rotate(0, 0, 30).as(stone), true));
    const auto way = [&](double steepest_deg) {
        return must(on_demand(world, {.step = 0, .steepest_deg = steepest_deg})
                        .find_path({0, 0, 0}, {40, 40 * slope, 0}));
    };
    EXPECT_EQ(way(28).status, PathStatus::no_place);
    const NavigationPath path = way(32);
    ASSERT_TRUE(path);
    // The box rests on its uphill edge.
    for (const Waypoint& waypoint : path.waypoints)
        EXPECT_NEAR(waypoint.position.y, (waypoint.position.x + 0.5) * slope, 0.03);

    Navigation blocky = must(Navigation::create(world, {}, {.read_on_demand = true, .as_blocks = true}));
    const NavigationPath steps = must(blocky.find_path({0, 0, 0}, {40, 40 * slope, 0}));
    ASSERT_TRUE(steps);
    for (const Waypoint& waypoint : steps.waypoints) {
        EXPECT_EQ(read(world, waypoint.cell), air);
        EXPECT_EQ(read(world, waypoint.cell - glm::ivec3(0, 1, 0)), stone);
    }
}

TEST(Queries, TheEndsSnapToTheNearestPlace) {
    World world = plain_world();
    Navigation navigation = on_demand(world);
    EXPECT_EQ(must(navigation.find_path({0.9, 1.4, 0.1}, {5.5, -2, -0.1})).waypoints.back().cell,
              (VoxelPos{5, 0, -1}));
    EXPECT_EQ(must(navigation.find_path(feet(0, 0, 0), feet(5, 1, 0), {.snap = 0})).status,
              PathStatus::no_place);
    EXPECT_EQ(must(navigation.find_path(feet(0, 3, 0), feet(5, 0, 0))).status, PathStatus::no_place);
    EXPECT_TRUE(must(navigation.find_path(feet(0, 40, 0), feet(5, 0, 0), {.snap = 40})));
    EXPECT_EQ(must(navigation.find_path(feet(0, 900, 0), feet(5, 0, 0), {.snap = 128, .limit = 9000})).status,
              PathStatus::limit_reached);
    EXPECT_EQ(must(navigation.find_path(feet(3, 0, 3), feet(3, 0, 3))).waypoints.size(), 1u);
}

TEST(Queries, AWalledInGoalIsAnsweredSoonInAnEndlessWorld) {
    for (const Locomotion locomotion : {Locomotion::walk, Locomotion::fly}) {
        World world = plain_world();
        put(world, {{200, 0, -10}, {220, 8, 10}}, stone);
        put(world, {{201, 0, -9}, {219, 7, 9}}, air);
        Navigation navigation = on_demand(world, {.locomotion = locomotion});
        EXPECT_EQ(must(navigation.find_path(feet(0, 0, 0), feet(210, 0, 0))).status, PathStatus::no_way);
        EXPECT_EQ(must(navigation.find_path(feet(210, 0, 0), feet(0, 0, 0))).status, PathStatus::no_way);
        EXPECT_EQ(must(navigation.find_path(feet(190, 0, 0), feet(210, 0, 0))).status, PathStatus::no_way);
        EXPECT_LT(navigation.stats().tiles_built, 300u);
        EXPECT_EQ(must(navigation.find_path(feet(-900'000'000, 0, 0), feet(210, 0, 0))).status,
                  PathStatus::no_way);
        EXPECT_LT(navigation.stats().tiles_built, 1500u);
    }
}

TEST(Queries, TheLimitEndsASearchBetweenTwoEndlessSides) {
    const field::Shape wall = field::intersect(field::plane(10), field::implicit(field::abs(field::x()) - 1));
    World world = world_of(land_of(field::union_of({field::plane(0), wall}).as(stone)));
    Navigation navigation = on_demand(world);
    EXPECT_EQ(must(navigation.find_path(feet(-5, 0, 0), feet(5, 0, 0), {.limit = 50'000})).status,
              PathStatus::limit_reached);
    EXPECT_LT(navigation.stats().tiles_built, 220u);
    EXPECT_LT(navigation.stats().chunks_read, 70u);
}

TEST(Queries, GroundThatIsNotLoadedIsToldApart) {
    for (const Locomotion locomotion : {Locomotion::walk, Locomotion::fly}) {
        // A tunnel that leaves the loaded ground and comes back, and a sealed room.
        const field::Shape hollows =
            field::union_of({block({{0, 0, 0}, {100, 2, 1}}), block({{99, 0, 0}, {100, 2, 9}}),
                             block({{0, 0, 8}, {100, 2, 9}}), block({{0, 0, 20}, {9, 2, 29}})});
        World world = world_of(land_of(field::subtract(field::plane(500), hollows).as(stone)));
        Navigation navigation = must(Navigation::create(world, {.locomotion = locomotion}));
        const auto status = [&](glm::dvec3 from, glm::dvec3 to) {
            return must(navigation.find_path(from, to)).status;
        };
        EXPECT_EQ(status(feet(0, 0, 0), feet(9, 0, 0)), PathStatus::unloaded);
        const LoaderId loader = load(world, 2);
        EXPECT_EQ(status(feet(0, 0, 0), feet(60, 0, 0)), PathStatus::found);
        EXPECT_EQ(status(feet(0, 0, 0), feet(90, 0, 0)), PathStatus::unloaded);
        EXPECT_EQ(status(feet(0, 0, 0), feet(0, 0, 8)), PathStatus::unloaded);
        EXPECT_EQ(status(feet(0, 0, 0), feet(4, 0, 24)), PathStatus::no_way);
        EXPECT_EQ(status(feet(4, 0, 24), feet(0, 0, 0)), PathStatus::no_way);
        const NavigationView view = must(navigation.view({0, 0, 0}));
        EXPECT_EQ(must(view.flow_field(feet(0, 0, 0), {.range = 500})).path_from(feet(0, 0, 8)).status,
                  PathStatus::unloaded);
        EXPECT_EQ(must(view.flow_field(feet(4, 0, 24))).path_from(feet(0, 0, 8)).status, PathStatus::no_way);

        const LoaderId wider = load(world, 4);
        EXPECT_EQ(status(feet(0, 0, 0), feet(0, 0, 8)), PathStatus::found);
        must(world.remove_loader(wider));
        EXPECT_EQ(status(feet(0, 0, 0), feet(0, 0, 8)), PathStatus::unloaded);
        must(world.remove_loader(loader));
        EXPECT_EQ(status(feet(0, 0, 0), feet(9, 0, 0)), PathStatus::unloaded);
    }
}

TEST(Queries, WorkAtTheEdgeOfTheWorld) {
    World world = plain_world();
    constexpr int last = world_limit - 1;
    for (const Locomotion locomotion : {Locomotion::walk, Locomotion::fly}) {
        Navigation navigation = on_demand(world, {.locomotion = locomotion});
        EXPECT_EQ(
            must(navigation.find_path(feet(last - 200, 0, -world_limit), feet(last, 0, -world_limit))).cost,
            200);
    }
}

TEST(Queries, AFlierFollowsItsWayRoundAWall) {
    World world = plain_world();
    put(world, {{60, 0, -40}, {61, 30, 40}}, stone);
    const Agent bird{.width = 0.5, .height = 0.5, .locomotion = Locomotion::fly};
    Navigation navigation = on_demand(world, bird);
    const NavigationPath path = must(navigation.find_path(feet(0, 0, 0), feet(120, 0, 0)));
    EXPECT_LE(path.cost, 1.1 * (120 + 60 * (std::numbers::sqrt2 - 1)));
    PathFollower follower(path, bird);
    glm::dvec3 position = feet(0, 0, 0);
    Steering steering;
    for (int frame = 0; frame < 3000 && !steering.arrived; ++frame) {
        steering = follower.steer(position, 0.1);
        position += 0.1 * steering.direction;
        ASSERT_FALSE(steering.lost);
        ASSERT_FALSE(std::abs(position.x - 60.5) < 0.75 && position.y < 29.9 && std::abs(position.z) < 40);
    }
    EXPECT_LT(glm::distance(position, feet(120, 0, 0)), 0.3);
    EXPECT_EQ(follower.remaining().size(), 1u);
    EXPECT_TRUE(follower.steer(feet(0, 50, 0), 0.1).lost);
}

TEST(Queries, BadInputIsAnError) {
    World world = plain_world();
    const double nan = std::nan("");
    const auto refuses = [&](const Agent& agent, std::string_view words) {
        return fails_with(Navigation::create(world, agent), words);
    };
    EXPECT_TRUE(refuses({.width = nan}, "width"));
    EXPECT_TRUE(refuses({.height = 0}, "height"));
    EXPECT_TRUE(refuses({.step = -1}, "step"));
    EXPECT_TRUE(refuses({.drop = 1e9}, "drop"));
    EXPECT_TRUE(refuses({.wade = 3}, "wade"));
    EXPECT_TRUE(refuses({.costs = {{clay, 0.5}}}, "the cost of 'clay'"));
    EXPECT_TRUE(refuses({.costs = {{clay, nan}}}, "the cost of 'clay'"));
    EXPECT_TRUE(refuses({.costs = {{999, 2}}}, "no material 999"));

    Navigation navigation = on_demand(world);
    EXPECT_TRUE(fails_with(navigation.view({nan, 0, 0}), "position"));
    const NavigationView view = must(navigation.view({0, 0, 0}));
    EXPECT_TRUE(fails_with(view.find_path({0, nan, 0}, {0, 0, 0}), "start"));
    EXPECT_TRUE(fails_with(view.find_path({0, 0, 0}, {1e12, 0, 0}), "goal"));
    EXPECT_TRUE(fails_with(view.find_path({0, 0, 0}, {1, 0, 0}, {.snap = -1}), "snap"));
    EXPECT_TRUE(fails_with(view.find_path({0, 0, 0}, {1, 0, 0}, {.limit = 0}), "limit"));
    EXPECT_TRUE(fails_with(view.flow_field({0, 0, 0}, {.range = nan}), "range"));
    EXPECT_TRUE(fails_with(view.prepare(Box::world()), "tiles"));
    EXPECT_TRUE(FlowFollower().steer(must(view.flow_field({0, 0, 0}, {.range = 4})), {nan, 0, 0}, 0.1).lost);
    EXPECT_TRUE(FlowFollower().steer({}, {0, 0, 0}, 0.1).lost);
    EXPECT_TRUE(PathFollower().steer({0, 0, 0}, 0.1).lost);
}

}  // namespace
}  // namespace karst::test
