// A real character follows ways and flow fields.
#include "karst/physics/physics.h"
#include "navigation/lands.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

constexpr double frame = 1.0 / 60;

struct Trial {
    unsigned seed;
    bool smooth = false;
    double voxel_size = 1;
    CharacterOptions options{};
    std::function<void(World&, const Box&, Random&)> decorate{};
};

/// Whether the character comes to the end of the way, in a time that suits its length.
testing::AssertionResult gets_there(Physics& physics, const Trial& trial, const NavigationPath& path,
                                    const std::function<Steering(glm::dvec3)>& steer) {
    Character character{.position = path.waypoints[0].position + glm::dvec3(0, 0.01, 0),
                        .options = trial.options};
    const auto jumps = static_cast<double>(std::ranges::count(path.waypoints, Move::jump, &Waypoint::move));
    const double most_seconds = 3 + 2 * jumps + 4 * path.cost * trial.voxel_size / trial.options.walk_speed;
    for (int i = 0; i * frame < most_seconds; ++i) {
        const Steering steering = steer(character.position);
        if (steering.arrived &&
            std::abs(character.position.y - path.waypoints.back().position.y) < 1 / trial.voxel_size)
            return testing::AssertionSuccess();
        must(physics.move(character, {.walk = steering.walk, .jump = steering.jump}, frame));
    }
    testing::AssertionResult failure = testing::AssertionFailure();
    const glm::dvec3 end = character.position;
    failure << "it ended at " << end.x << " " << end.y << " " << end.z << ", near";
    for (const Waypoint& waypoint : path.waypoints) {
        const glm::dvec3 at = waypoint.position;
        if (std::hypot(at.x - end.x, at.z - end.z) < 2.5)
            failure << " [" << static_cast<int>(waypoint.move) << ": " << at.x << " " << at.y << " " << at.z
                    << "]";
    }
    return failure;
}

void walk_random_ways(const Trial& trial) {
    const Box region{{-40, -8, -40}, {40, 36, 40}};
    const double scale = std::sqrt(1 / trial.voxel_size);
    Random random(trial.seed);
    Scene scene = land_of(island(region, trial.seed, scale), trial.smooth);
    scene.voxel_size = trial.voxel_size;
    World world = world_of(scene);
    load(world, 2);
    Physics physics = must(Physics::create(world));
    const Agent agent = Agent::like(trial.options, trial.voxel_size);
    Navigation navigation = must(Navigation::create(world, agent));
    const Box surface{{-38, 4, -38}, {38, 20, 38}};
    if (trial.decorate) trial.decorate(world, surface, random);
    int walked = 0;
    for (int i = 0; i < 40; i += sweep_step) {
        if (i % 10 == 0) dig_at_random(world, surface, 15, random, scale);
        const glm::dvec3 from = random.point(surface);
        const glm::dvec3 to = random.point(surface);
        const NavigationView view = must(navigation.view(from));
        const NavigationPath path = must(view.find_path(from, to, {.snap = 10}));
        if (!path) continue;
        ++walked;
        if (i % 4 == 3) {
            const FlowField field = must(view.flow_field(to, {.range = path.cost + 20, .snap = 10}));
            FlowFollower follower;
            const auto steer = [&](glm::dvec3 position) { return follower.steer(field, position, frame); };
            EXPECT_TRUE(gets_there(physics, trial, field.path_from(path.waypoints[0].position), steer))
                << "field " << i;
        } else {
            PathFollower follower(path, agent);
            const auto steer = [&](glm::dvec3 position) { return follower.steer(position, frame); };
            EXPECT_TRUE(gets_there(physics, trial, path, steer)) << "way " << i;
        }
    }
    EXPECT_GT(walked * sweep_step, 9);
}

void build_at_random(World& world, const Box& region, Random& random) {
    scatter_on_floors(world, region, {slab, slab, fence, door, stairs, stairs + 1, stairs + 2, stairs + 3},
                      0.4, random);
}

TEST(Characters, WalkWaysOnBlocks) {
    walk_random_ways({.seed = 1});
}

TEST(Characters, WalkWaysOnSmallBlocks) {
    walk_random_ways({.seed = 2, .voxel_size = 0.25});
}

TEST(Characters, WalkWaysOnSmallBlocksWithoutJumping) {
    walk_random_ways({.seed = 3, .voxel_size = 0.25, .options = {.jump_height = 0}});
}

TEST(Characters, WalkWaysAmongStairs) {
    walk_random_ways({.seed = 4, .decorate = build_at_random});
}

TEST(Characters, WalkWaysAmongStairsWithoutJumping) {
    walk_random_ways({.seed = 5, .options = {.jump_height = 0}, .decorate = build_at_random});
}

TEST(Characters, WalkWaysOnSmoothGround) {
    walk_random_ways({.seed = 6, .smooth = true});
}

TEST(Characters, WalkWaysOnSmoothGroundOfSmallVoxels) {
    walk_random_ways({.seed = 7, .smooth = true, .voxel_size = 0.25});
}

TEST(Characters, WadeAndSwim) {
    walk_random_ways({.seed = 8, .decorate = [](World& world, const Box& /*surface*/, Random& /*random*/) {
                          Edit edit = world.edit();
                          must(edit.replace(block({{-60, -20, -60}, {60, 12, 60}}), air, water));
                          must(world.commit(edit));
                      }});
}

}  // namespace
}  // namespace karst::test
