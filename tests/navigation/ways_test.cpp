// Ways and flow fields against brute force, in random worlds that are dug between the queries.
#include "navigation/brute_force.h"
#include "navigation/lands.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

/// What a series of comparisons met, so that a test can tell that it had something to compare.
struct Score {
    int ways = 0, none = 0;
    double longest = 0;
};

int any_cell(const BruteForce& all, Random& random) {
    return random.integer(0, static_cast<int>(all.positions.size()));
}

void compare_way(const NavigationView& view, const BruteForce& all, int start, int goal, double best,
                 bool exact, Score& score) {
    const glm::dvec3 from = all.positions[start];
    const glm::dvec3 to = all.positions[goal];
    SCOPED_TRACE(testing::Message() << "from " << from.x << " " << from.y << " " << from.z << " to " << to.x
                                    << " " << to.y << " " << to.z);
    const NavigationPath path = must(view.find_path(from, to, {.snap = 0, .exact = exact}));
    ASSERT_EQ(path.status, std::isfinite(best) ? PathStatus::found : PathStatus::no_way);
    ++(path ? score.ways : score.none);
    if (!path) return;
    ASSERT_EQ(path.waypoints.front().position, from);
    ASSERT_EQ(path.waypoints.back().position, to);
    ASSERT_NEAR(all.cost_of(path).value_or(-1), path.cost, 1e-3 * best);
    for (std::size_t i = 1; i < path.waypoints.size(); ++i)
        ASSERT_EQ(path.waypoints[i].move,
                  all.move(all.find(path.waypoints[i - 1].position), all.find(path.waypoints[i].position)));
    ASSERT_LE(path.cost, best * (exact ? 1.0001 : 1.1));
    score.longest = std::max(score.longest, best);
}

void compare_ways(const NavigationView& view, const BruteForce& all, int starts, Random& random,
                  Score& score) {
    for (int i = 0; i < starts; i += sweep_step) {
        const int start = any_cell(all, random);
        const std::vector<double> best = all.costs_from(start);
        for (int k = 0; k < 8; ++k) {
            // Every other goal is the furthest of a few that have a way.
            int goal = any_cell(all, random);
            for (int tries = 0; tries < k % 2 * 6; ++tries) {
                const int other = any_cell(all, random);
                if (std::isfinite(best[other]) && (std::isinf(best[goal]) || best[other] > best[goal]))
                    goal = other;
            }
            ASSERT_NO_FATAL_FAILURE(compare_way(view, all, start, goal, best[goal], k == 7, score));
        }
    }
}

void expect_variety(const Score& score, double longest) {
    if (sweep_step > 1) return;
    EXPECT_GT(score.ways, 20);
    EXPECT_GT(score.none, 0);
    EXPECT_GT(score.longest, longest);
}

/// `decorate` runs once, before the first digging.
void compare_while_digging(const Agent& agent, const Box& region, unsigned seed, double scale = 1,
                           const std::function<void(World&, Random&)>& decorate = {}) {
    Random random(seed);
    World world = world_of(land_of(island(region, seed, scale)));
    if (seed % 2 == 0) load(world);
    Navigation navigation = on_demand(world, agent);
    if (decorate) decorate(world, random);
    Score score;
    for (int round = 0; round < 2; ++round) {
        dig_at_random(world, region, 30, random, scale);
        const BruteForce all = BruteForce::walking(world, region, agent);
        ASSERT_NO_FATAL_FAILURE(compare_ways(must(navigation.view({0, 0, 0})), all, 10, random, score));
    }
    expect_variety(score, 100);
}

constexpr Box long_island{{-66, 2, -14}, {66, 22, 14}};

TEST(Ways, OnBlocks) {
    compare_while_digging({}, long_island, 1);
}

TEST(Ways, WithJumpsAndDropsThatCannotBeUndone) {
    compare_while_digging({.width = 0.6, .height = 1.75, .step = 0.6, .jump = 1.2, .drop = 4}, long_island,
                          2);
}

TEST(Ways, OfASmallJumperAmongShelves) {
    compare_while_digging({.height = 1, .step = 0, .jump = 3, .drop = 2}, long_island, 3, 1,
                          [](World& world, Random& random) {
                              for (int i = 0; i < 60; ++i) {
                                  const VoxelPos at = random.voxel({{-66, 8, -14}, {60, 20, 8}});
                                  put(world, {at, at + glm::ivec3(6, 1, 6)}, stone);
                              }
                          });
}

TEST(Ways, OfWideAgents) {
    const Box region{{-60, 2, -8}, {60, 24, 8}};
    compare_while_digging({.width = 2, .height = 3, .drop = 3}, region, 4);
    compare_while_digging({.width = 2.5, .height = 4, .step = 2, .jump = 2, .drop = 5, .tread = 1.25}, region,
                          5, 1.5);
}

TEST(Ways, AmongStairsSlabsFencesAndDoors) {
    const auto build = [](World& world, Random& random) {
        scatter_on_floors(world, long_island,
                          {slab, slab, fence, door, stairs, stairs + 1, stairs + 2, stairs + 3}, 0.4, random);
    };
    compare_while_digging({.width = 0.6, .height = 1.75, .step = 0.6, .drop = 3}, long_island, 6, 1, build);
    compare_while_digging({.width = 1.5, .height = 2, .step = 0.5, .jump = 1}, long_island, 7, 1, build);
}

TEST(Ways, WithCostsAndLiquids) {
    const Agent agent{
        .drop = 3,
        .costs = {{clay, 4}, {reeds, 2.5}, {water, 1.5}, {lava, Agent::forbidden}, {gold, Agent::forbidden}}};
    compare_while_digging(agent, long_island, 8, 1, [](World& world, Random& random) {
        scatter_on_floors(world, long_island, {reeds, reeds, lava, gold}, 0.15, random);
        Edit edit = world.edit();
        for (int i = 0; i < 24; ++i) {
            const field::Shape patch =
                field::intersect(ball(random.point(long_island), 7), field::box_of(long_island));
            must(i % 2 == 0 ? edit.replace(patch, stone, clay) : edit.replace(patch, air, water));
        }
        must(world.commit(edit));
    });
}

/// Walls of many lengths and rooms of many sizes, so that there are several ways round and few are alike.
TEST(Ways, LongOnesThroughAMaze) {
    const Box region{{-130, -1, -40}, {130, 3, 40}};
    Score score;
    for (const int longest_wall : {12, 60}) {
        Random random(longest_wall);
        Volume voxels;
        fill(voxels, {region.min, {region.max.x, 0, region.max.z}}, stone);
        for (int i = 0; i < 60000 / (longest_wall * longest_wall) + 70; ++i) {
            const VoxelPos at = random.voxel({region.min, {region.max.x, 0, region.max.z}});
            glm::ivec3 size(1, 4, 1);
            size[i % 2 * 2] = random.integer(2, longest_wall);
            fill(voxels, intersection({at, at + size}, region), stone);
        }
        World world = must(World::create(voxels, land_of({}), {.trees = false}));
        const BruteForce all = BruteForce::walking(world, region, {});
        ASSERT_NO_FATAL_FAILURE(compare_ways(must(on_demand(world).view({0, 0, 0})), all, 10, random, score));
    }
    expect_variety(score, 250);
}

TEST(Ways, LongOnesBetweenPatchesOfMud) {
    const Box region{{-70, -4, -30}, {70, 4, 30}};
    const Agent agent{.costs = {{clay, 20}}};
    const field::Shape ground = field::heightfield(2 * field::noise2({.size = 9})).as(stone);
    World world = world_of(land_of(field::intersect(
        ground.paint(clay, {.where = field::noise2({.size = 7, .seed = 9}) + 0.1}), field::box_of(region))));
    put(world, {{0, 0, 0}, {12, 4, 12}}, stone);
    put(world, {{60, -4, -30}, {61, 4, 30}}, air);
    Random random(12);
    Score score;
    compare_ways(must(on_demand(world, agent).view({0, 0, 0})), BruteForce::walking(world, region, agent), 30,
                 random, score);
    expect_variety(score, 300);
}

TEST(Ways, OnSmoothGround) {
    const Box region{{-60, 2, -8}, {60, 20, 8}};
    const Agent agent{.width = 0.6, .height = 1.8, .step = 0.6, .jump = 1.1, .drop = 3, .steepest_deg = 45};
    Random random(9);
    World world = world_of(land_of(island(region, 9), true));
    load(world, 2);
    Navigation navigation = must(Navigation::create(world, agent));
    must(must(navigation.view({0, 0, 0})).prepare(region));
    dig_at_random(world, region, 30, random);
    const BruteForce strict = BruteForce::walking_smoothly(world, region, agent, -0.01);
    const BruteForce lenient = BruteForce::walking_smoothly(world, region, agent, 0.01);
    Score score;
    int unclear = 0;
    for (int i = 0; i < 20; i += sweep_step) {
        const int start = any_cell(strict, random);
        const std::vector<double> surely = strict.costs_from(start);
        const std::vector<double> perhaps = lenient.costs_from(lenient.find(strict.positions[start]));
        for (int k = 0; k < 10; ++k) {
            const int goal = any_cell(strict, random);
            const NavigationPath path =
                must(navigation.find_path(strict.positions[start], strict.positions[goal], {.snap = 0}));
            ASSERT_TRUE(path || path.status == PathStatus::no_way);
            ASSERT_TRUE(path || std::isinf(surely[goal]));
            unclear +=
                std::isfinite(perhaps[lenient.find(strict.positions[goal])]) && std::isinf(surely[goal]) ? 1
                                                                                                         : 0;
            ++(path ? score.ways : score.none);
            if (!path) continue;
            ASSERT_NEAR(lenient.cost_of(path).value_or(-1), path.cost, 0.01 * path.cost);
            ASSERT_LE(path.cost, 1.1 * surely[goal]);
            score.longest = std::max(score.longest, path.cost);
        }
    }
    EXPECT_LT(unclear, 10);
    expect_variety(score, 90);
}

TEST(Ways, OfSwimmersAndFliers) {
    const Box region{{-64, -3, -6}, {64, 14, 7}};
    const field::Shape rock = field::implicit(field::noise3({.size = 22, .seed = 3}) + 0.1).as(stone);
    const field::Shape inside = field::union_of({field::plane(5).as(water), ball({0, 8, 0}, 9, reeds), rock});
    unsigned seed = 0;
    for (const Agent& agent : {Agent{.height = 1, .locomotion = Locomotion::swim},
                               Agent{.width = 2, .height = 2, .locomotion = Locomotion::fly},
                               Agent{.width = 0.5,
                                     .height = 0.5,
                                     .locomotion = Locomotion::fly,
                                     .swims = true,
                                     .costs = {{reeds, 3}}}}) {
        Random random(++seed);
        World world = world_of(
            land_of(field::union_of({inside, field::subtract(field::plane(1000), field::box_of(region))})));
        Navigation navigation = on_demand(world, agent);
        must(must(navigation.view({0, 0, 0})).prepare(region));
        dig_at_random(world, region, 20, random);
        put(world, {{-44, -6, -10}, {-43, 20, 12}}, stone);
        const BruteForce all = BruteForce::floating(world, region, agent);
        Score score;
        ASSERT_NO_FATAL_FAILURE(compare_ways(must(navigation.view({0, 0, 0})), all, 6, random, score));
        expect_variety(score, 60);
    }
}

/// Such a space is too large for brute force, so the peer is plain A*, which the last test holds to it.
TEST(Ways, LongOnesThroughTheAir) {
    const Box region{{-70, 0, -16}, {70, 34, 16}};
    Random random(11);
    std::vector<field::Shape> rock{field::subtract(field::plane(1000), field::box_of(region))};
    for (int i = 0; i < 12; ++i) {
        const VoxelPos at = random.voxel(region);
        rock.push_back(i % 2 == 0 ? ball(at.vec(), 9)
                                  : block({at - glm::ivec3(0, 20, 20), at + glm::ivec3(1, 12, 12)}));
    }
    rock.push_back(field::subtract(block({{21, 0, -20}, {22, 40, 20}}), block(Box::cube({21, 29, -11}, 1))));
    World world = world_of(land_of(field::union_of(rock).as(stone)));
    Navigation navigation = on_demand(world, {.height = 1, .locomotion = Locomotion::fly});
    const NavigationView view = must(navigation.view({0, 0, 0}));
    for (int i = 0; i < 3; i += sweep_step) {
        const glm::dvec3 from = random.point({{-70, 0, -16}, {-55, 34, 16}});
        const glm::dvec3 to = random.point({{55, 0, -16}, {70, 34, 16}});
        const NavigationPath best = must(view.find_path(from, to, {.snap = 9, .exact = true}));
        const NavigationPath path = must(view.find_path(from, to, {.snap = 9}));
        ASSERT_TRUE(best && path);
        EXPECT_LE(path.cost, 1.1 * best.cost);
        EXPECT_EQ(path.waypoints.back().cell, best.waypoints.back().cell);
        EXPECT_TRUE(must(view.can_follow(path.waypoints)));
    }
    put(world, Box::cube({21, 29, -11}, 1), stone);
    EXPECT_EQ(must(navigation.find_path({-60, 20, 0}, {60, 20, 0}, {.snap = 9})).status, PathStatus::no_way);
}

TEST(FlowFields, HoldTheBestWayToTheNearestGoal) {
    const Agent agent{.step = 0.5, .jump = 1, .drop = 4};
    Random random(10);
    World world = world_of(land_of(island(long_island, 10)));
    dig_at_random(world, long_island, 30, random);
    const BruteForce all = BruteForce::walking(world, long_island, agent);
    const std::array goals{any_cell(all, random), any_cell(all, random), any_cell(all, random)};
    const std::array places{all.positions[goals[0]], all.positions[goals[1]], all.positions[goals[2]],
                            glm::dvec3(0, 900, 0)};
    const FlowField field =
        must(must(on_demand(world, agent).view({0, 0, 0})).flow_field(places, {.range = 40}));
    int inside = 0;
    int outside = 0;
    for (int i = 0; i < 150; i += sweep_step) {
        const int start = any_cell(all, random);
        const std::vector<double> costs = all.costs_from(start);
        const double best = std::min({costs[goals[0]], costs[goals[1]], costs[goals[2]]});
        const NavigationPath path = field.path_from(all.positions[start]);
        ASSERT_EQ(path.status, best <= 40 ? PathStatus::found : PathStatus::limit_reached);
        ASSERT_EQ(FlowFollower().steer(field, all.positions[start], 0).lost, !path);
        ++(path ? inside : outside);
        if (!path) continue;
        ASSERT_NEAR(all.cost_of(path).value_or(-1), best, 1e-3);
        ASSERT_NEAR(field.cost_from(all.positions[start]).value_or(-1), best, 1e-3);
    }
    EXPECT_GT(inside * sweep_step, 20);
    EXPECT_GT(outside * sweep_step, 20);
}

}  // namespace
}  // namespace karst::test
