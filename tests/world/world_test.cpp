#include "karst/world/world.h"

#include <map>
#include <set>
#include <stdexcept>

#include "karst/field/generator.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using Kind = ChunkChange::Kind;

/// Solid below y = 0, of a material that tells the level.
ChunkSource flat(int first_id = 1) {
    return [=](ChunkKey key) {
        Channel::Sections sections;
        sections.fill(Section(static_cast<MaterialId>(key.position.y < 0 ? first_id + key.level : air)));
        return Chunk{Channel(sections)};
    };
}

constexpr Loader small{.view_distance = 300, .chunks_across = 4};
constexpr UpdateBudget everything{.time = std::chrono::hours(1)};

Loader small_at(double x) {
    Loader loader = small;
    loader.position.x = x;
    return loader;
}

TEST(World, ReachesTheViewDistanceAtEverFinerLevels) {
    World world(flat());
    const glm::dvec3 eye(1e9 + 37, 10, -77);
    const LoaderId loader = world.add_loader({eye, 65536, 4}).value();
    world.wait();
    const Snapshot snapshot = world.snapshot(loader).value();
    for (const double sign : {-1, 1}) {
        int last = 1;
        for (int away = 0; away <= 65536; away += 32) {
            const Hit hit = snapshot.trace({eye + glm::dvec3(sign * away, 0, 0), {0, -1, 0}});
            ASSERT_EQ(hit.distance, 10) << away;
            ASSERT_TRUE(hit.material == last || hit.material == last + 1);
            last = hit.material;
        }
        EXPECT_GE(last, 10);
    }
    EXPECT_EQ(world.get({1'000'000'037, -1, -77}), 1);
    EXPECT_EQ(world.get({0, -1, 0}), std::nullopt);
}

TEST(World, CoarseChunksComeFirstAndWithinTheBudget) {
    World world(flat());
    ASSERT_TRUE(world.add_loader(small));
    std::set<ChunkKey> arrived;
    while (world.stats().awaited > 0) {
        const auto changes = world.update({.chunks = 5});
        ASSERT_LE(changes.size(), 5);
        for (const ChunkChange& change : changes) {
            EXPECT_TRUE(change.key.level == 2 ||
                        arrived.contains(ChunkKey::holding(change.key.box().min, change.key.level + 1)));
            arrived.insert(change.key);
        }
    }
    EXPECT_EQ(arrived.size(), 3 * 64);
}

TEST(World, AnIdleUpdateDoesNothing) {
    World world(flat());
    const LoaderId loader = world.add_loader(small).value();
    world.update(everything);
    const std::uint64_t stages = world.stats().stages_run;
    const Snapshot before = world.snapshot(loader).value();
    ASSERT_TRUE(world.set_loader(loader, small_at(3)));
    EXPECT_TRUE(world.update().empty());
    EXPECT_EQ(world.stats().stages_run, stages);
    EXPECT_EQ(&accel_of(world.snapshot(loader).value()), &accel_of(before));
}

/// What a host that follows the changes believes.
class Mirror {
public:
    void follow(std::span<const ChunkChange> changes) {
        for (const ChunkChange& change : changes) {
            ASSERT_EQ(keys.emplace(change.id, change.key).second, change.kind == Kind::added);
            ASSERT_EQ(keys.at(change.id), change.key);
            if (change.kind == Kind::removed) keys.erase(change.id);
        }
    }
    std::map<std::uint32_t, ChunkKey> keys;
};

TEST(World, ChangesKeepAHostInStep) {
    Random random(1);
    World world(flat(), {.cache_bytes = 20'000});
    const std::array loaders{world.add_loader(small).value(), world.add_loader(small).value()};
    Mirror mirror;
    int first_id = 1;
    for (int round = 0; round < 200; ++round) {
        ASSERT_TRUE(world.set_loader(loaders[round % 2], small_at(random.real(-400, 400))));
        ASSERT_TRUE(round % 50 != 7 || world.set_source(flat(first_id += 10)));
        mirror.follow(world.update({.chunks = static_cast<std::size_t>(random.integer(0, 150))}));
        ASSERT_EQ(mirror.keys.size(), world.stats().loaded);
        ASSERT_LE(world.stats().cached_bytes, 20'000);
    }
    mirror.follow(world.update(everything));
    for (const auto& [id, key] : mirror.keys) {
        EXPECT_LT(id, 2 * 3 * 64);
        EXPECT_TRUE(world.chunk(key)->ids.is(
            static_cast<MaterialId>(key.position.y < 0 ? first_id + key.level : air)));
    }
    for (const LoaderId loader : loaders) ASSERT_TRUE(world.remove_loader(loader));
    mirror.follow(world.update());
    EXPECT_TRUE(mirror.keys.empty());
    EXPECT_EQ(world.stats().loaded_bytes, 0);
    EXPECT_TRUE(fails_with(world.set_loader(loaders[0], small), "no loader"));
}

TEST(World, CancelsWhatLeftAndRemembersWhatWasMade) {
    int made = 0;
    World world([&](ChunkKey key) { return ++made, flat()(key); });
    const LoaderId loader = world.add_loader(small_at(-9000)).value();
    for (const double x : {0, 9000, 0}) {
        ASSERT_TRUE(world.set_loader(loader, small_at(x)));
        world.wait();
    }
    EXPECT_EQ(static_cast<std::size_t>(made), world.stats().loaded + world.stats().cached);
    EXPECT_EQ(world.stats().loaded, 3 * 64);
    EXPECT_LE(made, 2 * 3 * 64);
}

TEST(World, RunsHostStagesByPriority) {
    World world(flat(),
                {.trees = false, .stages = {[](ChunkKey key, const Chunk&) { return key.level + 40; }}});
    const LoaderId loader = world.add_loader(small).value();
    ASSERT_TRUE(world.set_priority(first_host_stage, -1));
    for (int i = 0; i < 10; ++i) EXPECT_TRUE(world.update({.time = {}}).empty());
    EXPECT_EQ(world.stats().queued, (std::vector<std::size_t>{3 * 64 - 10, 0, 10}));
    ASSERT_TRUE(world.set_priority(first_host_stage, 1));
    EXPECT_EQ(world.update({.time = {}}).size(), 1);
    const Box region = Box::cube({-9, -9, -9}, 18);
    EXPECT_FALSE(world.ready(region));
    ASSERT_TRUE(world.wait(region));
    EXPECT_TRUE(world.ready(region));
    EXPECT_EQ(std::any_cast<int>(*world.result({}, first_host_stage)), 40);
    ASSERT_TRUE(world.set_source(flat(5)));
    EXPECT_FALSE(world.ready(region));
    ASSERT_TRUE(world.wait(region));
    EXPECT_EQ(world.get({0, -1, 0}), 5);
    EXPECT_TRUE(fails_with(world.wait(Box::world()), "do not cover"));
    EXPECT_TRUE(fails_with(world.snapshot(loader), "no trees"));
    EXPECT_TRUE(fails_with(world.add_loader({.chunks_across = 3}), "even"));
}

TEST(World, WaitsOnlyForTheRegionAskedFor) {
    World world(flat());
    ASSERT_TRUE(world.add_loader(small));
    ASSERT_TRUE(world.wait(Box::cube({127, 127, 127}, 1)));
    EXPECT_EQ(world.stats().loaded, 1);
}

TEST(World, PassesOnWhatItsSourceThrows) {
    World world([](ChunkKey key) { return key == ChunkKey{} ? throw std::range_error("") : Chunk{}; });
    ASSERT_TRUE(world.add_loader(small));
    EXPECT_THROW(world.wait(), std::range_error);
    world.wait();
    EXPECT_EQ(world.get({}), std::nullopt);
    EXPECT_TRUE(world.chunk({})->empty());
}

TEST(World, NoLightCrossesARoofThatOnlyTheFinestLevelHas) {
    World world(
        [](ChunkKey key) { return key.level == 0 && key.position.y == 1 ? flat()({{0, -1, 0}}) : Chunk{}; });
    const LoaderId loader = world.add_loader(small).value();
    const Ray up{{1, 1, 1}, {0, 1, 0}};
    EXPECT_FALSE(world.snapshot(loader).value().occluded(up));
    do {
        ASSERT_TRUE(world.snapshot(loader).value().for_light().occluded(up));
    } while (!world.update({.chunks = 3}).empty());
    EXPECT_EQ(world.snapshot(loader).value().for_light().trace(up).distance, 63);
}

TEST(World, AMovedLoaderKeepsItsSettings) {
    World world(Generator::create(field::plane(0), {}).value());
    const LoaderId id = must(world.add_loader({.view_distance = 64, .chunks_across = 2}));
    world.wait();
    const std::size_t loaded = world.stats().loaded;
    must(world.move_loader(id, {6400, 0, 0}));
    world.wait();
    EXPECT_EQ(world.stats().loaded, loaded);
    EXPECT_EQ(world.get({6400, -1, 0}), 1);
    EXPECT_EQ(world.get({0, -1, 0}), std::nullopt);
    EXPECT_FALSE(world.move_loader({}, {}));
}

TEST(World, AChunkFromAFunctionMatchesTheGenerator) {
    const ChunkKey key{{-1, 0, 0}, 2};
    const Channel ids = Channel::from(
        [&](LocalPos cell) { return static_cast<MaterialId>(glm::length(key.center_of(cell)) < 200); });
    const Chunk expected = Generator::create(field::sphere(200), {}).value()(key);
    ASSERT_FALSE(ids.uniform());
    for_each_voxel(Box::cube({}, chunk_side),
                   [&](VoxelPos p) { ASSERT_EQ(ids.get(local_of(p)), expected.ids.get(local_of(p))); });
}

}  // namespace
}  // namespace karst::test
