// What navigation does as the world changes, and what it keeps.
#include "navigation/lands.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

constexpr Box yard{{-48, -8, -48}, {48, 8, 48}};

/// A loaded plain, whose tiles are all built.
struct Yard {
    explicit Yard(const Agent& agent = {}) : navigation(must(Navigation::create(world, agent))) { repairs(); }

    /// How many tiles had to be built again.
    std::uint64_t repairs() {
        const std::uint64_t before = navigation.stats().tiles_built;
        must(view().prepare(yard));
        return navigation.stats().tiles_built - before;
    }
    NavigationView view() { return must(navigation.view({0, 0, 0})); }

    World world = world_of(land_of(field::plane(0).as(stone)));
    LoaderId loader = load(world, 2);
    Navigation navigation;
};

TEST(Changes, AnEditRepairsOnlyTheTilesThatItTouches) {
    Yard plain({.costs = {{gold, 3}}});
    EXPECT_EQ(plain.navigation.stats().tiles, 36u);
    put(plain.world, Box::cube({8, 0, 8}, 1), stone);
    EXPECT_EQ(plain.repairs(), 1u);
    put(plain.world, Box::cube({16, 0, 8}, 1), stone);
    EXPECT_EQ(plain.repairs(), 2u);
    must(plain.world.undo());
    EXPECT_EQ(plain.repairs(), 2u);

    put(plain.world, {{-40, -60, -40}, {40, -30, 40}}, air);
    put(plain.world, {{-40, -1, -40}, {40, 0, 40}}, clay);
    put(plain.world, {{-40, 0, -40}, {0, 1, 40}}, reeds);
    must(plain.world.add_material({.name = "new"}));
    must(plain.world.set_material(stone, {.name = "stone", .color = {1, 0, 0}}));
    EXPECT_EQ(plain.repairs(), 0u);
    put(plain.world, Box::cube({8, -1, 10}, 1), gold);
    EXPECT_EQ(plain.repairs(), 1u);
    EXPECT_EQ(plain.navigation.stats().tiles_outdated, 6u);
}

TEST(Changes, AFloodRepairsATileOnlyWhenItGetsTooDeep) {
    for (const bool swims : {false, true}) {
        Yard plain({.wade = 1.5, .swims = swims});
        int repairs = 0;
        for (int depth = 1; depth <= 3 * Liquid::full; depth += 3) {
            const int y = (depth - 1) / Liquid::full;
            pour(plain.world, {{4, 0, 4}, {8, y, 8}}, {water, Liquid::full});
            pour(plain.world, {{4, y, 4}, {8, y + 1, 8}}, {water, depth - y * Liquid::full});
            repairs += static_cast<int>(plain.repairs());
            const NavigationPath path =
                must(plain.view().find_path(feet(0, 0, 0), feet(6, 0, 6), {.snap = 0}));
            if (!swims) {
                ASSERT_EQ(path.status, depth <= 384 ? PathStatus::found : PathStatus::no_place) << depth;
            }
        }
        // A swimmer's floor rises in eighths of a voxel.
        EXPECT_EQ(repairs, swims ? 12 : 1);
    }
}

/// Any repair that is missed shows as a difference from navigation that starts afresh.
TEST(Changes, RepairsLeaveNothingStale) {
    const Box region{{-14, 4, -14}, {14, 22, 14}};
    unsigned seed = 0;
    for (const Agent& agent :
         {Agent{.width = 0.6,
                .step = 0.5,
                .jump = 1,
                .drop = 5,
                .wade = 0.7,
                .costs = {{lava, Agent::forbidden}}},
          Agent{.width = 2.5, .height = 3, .step = 2, .tread = 2, .swims = true, .costs = {{reeds, 2}}},
          Agent{.height = 1.5, .jump = 2, .wade = 1.25, .swims = true},
          Agent{.width = 2, .locomotion = Locomotion::fly}}) {
        Random random(++seed);
        World world = world_of(land_of(island(region, seed), seed == 3));
        load(world, 2);
        Navigation kept = must(Navigation::create(world, agent));
        const glm::dvec3 goal(0, 14, 0);
        const FlowFieldOptions options{.range = agent.locomotion == Locomotion::fly ? 9.0 : 100.0,
                                       .snap = 12};
        for (int round = 0; round < 45; round += sweep_step) {
            const VoxelPos at = random.voxel({{-6, 9, -6}, {4, 17, 4}});
            const Box box{at,
                          at + glm::ivec3(random.integer(1, 4), random.integer(1, 3), random.integer(1, 4))};
            if (round % 3 == 0) {
                constexpr std::array<MaterialId, 6> ids{air, air, stone, slab, reeds, lava};
                put(world, box, ids[random.integer(0, 6)]);
            } else {
                Edit edit = world.edit();
                const Liquid liquid{water, random.integer(0, Liquid::full + 1)};
                for_each_voxel(box, [&](VoxelPos p) { static_cast<void>(edit.set_liquid(p, liquid)); });
                must(world.commit(edit));
            }
            const FlowField field = must(must(kept.view(goal)).flow_field(goal, options));
            const FlowField fresh =
                must(must(must(Navigation::create(world, agent)).view(goal)).flow_field(goal, options));
            ASSERT_GT(fresh.size(), 0u);
            ASSERT_EQ(field.size(), fresh.size()) << "seed " << seed << ", round " << round;
            for_each_voxel({box.min - glm::ivec3(2), box.max + glm::ivec3(2)}, [&](VoxelPos p) {
                ASSERT_EQ(field.cost_from(feet(p.x, p.y, p.z)), fresh.cost_from(feet(p.x, p.y, p.z)));
            });
        }
    }
}

TEST(Changes, AViewKeepsItsMomentAndOutlivesTheWorld) {
    auto plain = std::make_unique<Yard>();
    const NavigationView before = plain->view();
    const NavigationPath straight = must(before.find_path(feet(-20, 0, 0), feet(20, 0, 0)));
    put(plain->world, {{0, 0, -10}, {1, 5, 10}}, stone);
    const NavigationView after = plain->view();
    // Each goes first once, so that neither can leave its tiles to the other.
    for (int i = 0; i < 2; ++i) {
        EXPECT_EQ(must(before.find_path(feet(-20, 0, 0), feet(20, 0, 0))), straight);
        EXPECT_GT(must(after.find_path(feet(-20, 0, 0), feet(20, 0, 0))).cost, 48);
    }
    plain.reset();
    EXPECT_TRUE(must(before.can_follow(straight.waypoints)));
    EXPECT_FALSE(must(after.can_follow(straight.waypoints)));
    EXPECT_TRUE(must(after.can_follow(std::span(straight.waypoints).subspan(21))));
}

TEST(Changes, MaterialsAndAnotherWorldsChangesCount) {
    Yard plain;
    World other = world_of(land_of(field::plane(0).as(stone)));
    ChangeCursor feed = other.follow();
    put(other, {{0, 0, -10}, {1, 5, 10}}, clay);
    for (const auto& change : feed.read()) must(plain.world.apply(*change));
    EXPECT_GT(must(plain.navigation.find_path(feet(-20, 0, 0), feet(20, 0, 0))).cost, 48);
    must(plain.world.set_material(clay, {.name = "clay", .state = MatterState::passable}));
    EXPECT_EQ(must(plain.navigation.find_path(feet(-20, 0, 0), feet(20, 0, 0))).cost, 40);
}

TEST(Changes, ChunksThatWereReadOnDemandFollowEditsAndLoading) {
    World world = world_of(land_of(field::plane(0).as(stone)));
    Navigation navigation = on_demand(world);
    const auto cost = [&] { return must(navigation.find_path(feet(-20, 0, 0), feet(20, 0, 0))).cost; };
    EXPECT_EQ(cost(), 40);
    put(world, {{0, 0, -10}, {1, 5, 10}}, stone);
    EXPECT_GT(cost(), 48);
    const LoaderId loader = load(world, 2);
    must(world.undo());
    EXPECT_EQ(cost(), 40);
    must(world.redo());
    must(world.remove_loader(loader));
    EXPECT_GT(cost(), 48);

    const NavigationView view = must(navigation.view({0, 0, 0}));
    world.discard_and_close();
    EXPECT_TRUE(fails_with(view.find_path(feet(900, 0, 0), feet(910, 0, 0)), "closed"));
}

TEST(Changes, ChunksThatWereReadOnDemandFollowANewSource) {
    const auto ground_below = [](int top) -> ChunkSource {
        return [top](ChunkKey key) { return key.position.y < top ? Chunk{.ids = Channel(stone)} : Chunk(); };
    };
    World world(ground_below(0), {.trees = false});
    Navigation navigation = on_demand(world);
    EXPECT_EQ(must(navigation.find_path(feet(0, 0, 0), feet(9, 0, 0))).status, PathStatus::found);
    must(world.set_source(ground_below(1)));
    EXPECT_EQ(must(navigation.find_path(feet(0, 0, 0), feet(9, 0, 0))).status, PathStatus::no_place);
}

TEST(Changes, AForbiddenLiquidInASmoothStairRepairsItsTile) {
    World world = world_of(land_of(field::plane(0).as(stone), true));
    load(world, 2);
    put(world, Box::cube({8, 0, 8}, 1), stairs);
    Navigation navigation = must(Navigation::create(world, {.costs = {{lava, Agent::forbidden}}}));
    must(must(navigation.view({0, 0, 0})).prepare(Box::cube({}, 16)));
    pour(world, Box::cube({8, 0, 8}, 1), {lava, Liquid::full});
    must(navigation.view({0, 0, 0}));
    EXPECT_GT(navigation.stats().tiles_outdated, 0u);
}

TEST(Changes, MaterialsThatAGeneratorAddsAreKnownToTheFirstSearch) {
    const RequestSource meadow = [](const ChunkRequest& request) {
        const Material material{.name = request.position.y < 0 ? "soil" : "grass",
                                .state = request.position.y < 0 ? MatterState::solid : MatterState::passable};
        return Chunk{.ids = Channel(must(request.material(material)))};
    };
    World world = must(World::create(CustomGenerator{"meadow", 1, meadow}, Scene(), {.trees = false}));
    EXPECT_EQ(must(on_demand(world).find_path(feet(0, 0, 0), feet(9, 0, 0))).cost, 9);

    World other = must(World::create(CustomGenerator{"meadow", 1, meadow}, Scene(), {.trees = false}));
    Navigation navigation = on_demand(other);
    for (const PathStatus status : {PathStatus::unloaded, PathStatus::found}) {
        const NavigationView view = must(navigation.view({0, 0, 0}));
        EXPECT_EQ(must(view.find_path(feet(0, 0, 0), feet(9, 0, 0))).status, status);
    }
}

TEST(Changes, TheMemoryLimitHoldsAndChangesNoAnswer) {
    World world = world_of(land_of(field::heightfield(9 * field::noise2({.size = 40})).as(stone)));
    Navigation roomy = on_demand(world);
    constexpr std::size_t limit = 200'000;
    Navigation tight = must(Navigation::create(world, {}, {.read_on_demand = true, .memory_bytes = limit}));
    for (int i = 0; i < 2; ++i) {
        const NavigationPath path = must(tight.find_path(feet(0, 0, 0), feet(200, 0, 70 * i), {.snap = 12}));
        ASSERT_TRUE(path);
        EXPECT_EQ(path, must(roomy.find_path(feet(0, 0, 0), feet(200, 0, 70 * i), {.snap = 12})));
        EXPECT_LE(tight.stats().memory_bytes, limit);
    }
    EXPECT_GT(tight.stats().tiles, 0u);
    EXPECT_GT(roomy.stats().memory_bytes, 3 * limit);
}

}  // namespace
}  // namespace karst::test
