#include <set>

#include "core/machine_memory.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"
#include "trace/tree_pool.h"

namespace karst::test {
namespace {

constexpr std::size_t mib = 1 << 20;
constexpr int empty_beyond = 100'000;

/// A solid floor with rubble on it, which is costly and yet quick to make. Far along x, there is only the
/// floor.
ChunkSource rubble(int sections = 16) {
    Random random(1);
    Section::Values values;
    for (std::uint16_t& value : values) value = static_cast<std::uint16_t>(random.integer(0, 8) == 0);
    Channel::Sections parts;
    std::fill_n(parts.begin(), sections, Section(values));
    return [costly = Channel(parts)](ChunkKey key) {
        if (key.position.y < 0) return Chunk{Channel(stone)};
        return key.position.y == 0 && key.box().min.x < empty_beyond ? Chunk{costly} : Chunk();
    };
}

constexpr Loader wide{.position = {5, 30, 5}, .view_distance = 3000, .chunks_across = 10};

std::size_t bytes_in_use(const World& world) {
    const WorldStats stats = world.stats();
    return stats.loaded_bytes + stats.mesh_bytes + stats.cached_bytes;
}

/// Whether there is ground all over the view.
bool has_no_holes(World& world, LoaderId id, const Loader& loader) {
    const Snapshot snapshot = must(world.snapshot(id));
    bool all = true;
    for_each_voxel({{-8, 0, -8}, {9, 1, 9}}, [&](VoxelPos p) {
        const glm::dvec3 origin = loader.position + glm::dvec3(p.vec()) * (loader.view_distance / 8.0);
        all = all && snapshot.occluded({origin, {0, -1, 0}});
    });
    return all;
}

TEST(MemoryBudget, DropsDetailFromFarToNearAndSaysSoOnce) {
    int last_reach = std::numeric_limits<int>::max();
    for (const std::size_t budget : {64 * mib, 7 * mib, 3 * mib, mib}) {
        SCOPED_TRACE(budget);
        World world(rubble(), {.memory_bytes = budget});
        const LoaderId id = must(world.add_loader(wide));
        world.wait();
        EXPECT_LE(bytes_in_use(world), budget);
        EXPECT_TRUE(has_no_holes(world, id, wide));
        int reach = 0;
        while (world.get({reach, -1, 0})) ++reach;
        EXPECT_GT(reach, 32);
        EXPECT_LT(reach, last_reach);
        last_reach = reach;
        EXPECT_EQ(world.stats().detail_reduced, budget < 64 * mib);
        EXPECT_EQ(world.take_problems().size(), budget < 64 * mib ? 1 : 0);
    }
}

TEST(MemoryBudget, EndsWithTheSameChunksOnAnyThreads) {
    const auto load = [](int threads) {
        const auto jobs = make_thread_pool(threads);
        World world(rubble(), {.jobs = jobs.get(), .memory_bytes = 5 * mib});
        const LoaderId id = must(world.add_loader(wide));
        std::vector<std::set<ChunkKey>> seen;
        for (const double x : {0, 700, empty_beyond + 1000, 0}) {
            must(world.move_loader(id, {x, 40, 0}));
            world.wait();
            seen.emplace_back();
            for (int level = 0; level <= max_level; ++level) {
                const ChunkKey center = ChunkKey::holding({static_cast<int>(x), 0, 0}, level);
                for (int step = -6; step <= 6; ++step) {
                    const ChunkKey key{center.position + glm::ivec3(step, 0, 0), level};
                    if (world.chunk(key) != nullptr) seen.back().insert(key);
                }
            }
        }
        return seen;
    };
    EXPECT_EQ(load(1), load(5));
}

TEST(MemoryBudget, IsStillAtRestAndGivesDetailBackWhenThereIsRoom) {
    World world(rubble(), {.memory_bytes = 5 * mib});
    const LoaderId id = must(world.add_loader(wide));
    const auto run = [&] {
        for (int frame = 0; frame < 20; ++frame) world.update({.time = std::chrono::hours(1)});
    };
    run();
    ASSERT_TRUE(world.stats().detail_reduced);
    const std::uint64_t stages = world.stats().stages_run;
    run();
    EXPECT_EQ(world.stats().stages_run, stages);
    EXPECT_TRUE(fails_with(world.wait(Box::cube({300, 0, 0}, 1)), "memory budget of 5 MiB"));

    must(world.move_loader(id, {10 * empty_beyond, 40, 0}));
    run();
    EXPECT_FALSE(world.stats().detail_reduced);
    EXPECT_TRUE(world.get({10 * empty_beyond + 300, 0, 0}));
    EXPECT_EQ(world.take_problems().size(), 1);
}

TEST(MemoryBudget, AFlightStaysWithinItWithNoHolesAndNoThrashing) {
    World world(rubble(), {.memory_bytes = 5 * mib});
    Loader loader = wide;
    const LoaderId id = must(world.add_loader(loader));
    world.wait();
    const auto loaded = static_cast<double>(world.stats().loaded);
    for (int frame = 0; frame < 60; ++frame) {
        loader.position.z += 50;
        must(world.set_loader(id, loader));
        world.update({.time = std::chrono::hours(1)});
        ASSERT_LE(bytes_in_use(world), 5 * mib) << frame;
        ASSERT_TRUE(has_no_holes(world, id, loader)) << frame;
        ASSERT_NEAR(static_cast<double>(world.stats().loaded), loaded, loaded / 4) << frame;
    }
}

TEST(MemoryBudget, NoHoleOpensWhileTheDetailChanges) {
    World world(rubble(0), {.memory_bytes = 3 * mib});
    const LoaderId id = must(world.add_loader(wide));
    world.wait();
    for (const int sections : {16, 0}) {
        must(world.set_source(rubble(sections)));
        for (int frame = 0; frame < 300; ++frame) {
            world.update({.chunks = 20, .time = std::chrono::hours(1)});
            ASSERT_TRUE(has_no_holes(world, id, wide)) << sections << " " << frame;
        }
        EXPECT_EQ(world.stats().detail_reduced, sections > 0);
    }
}

TEST(MemoryBudget, WorkersDoNotRunAheadOfAHostThatTakesNothing) {
    /// Runs its jobs when told to, until there are none.
    struct Worker : JobSystem {
        [[nodiscard]] int worker_count() const override { return 1; }
        void submit(std::function<void()> job) override { queue.push_back(std::move(job)); }
        std::vector<std::function<void()>> queue;
    } worker;
    const ChunkSource source = rubble();
    std::size_t made = 0;
    World world(
        [&](ChunkKey key) {
            made += source(key).ids.memory_bytes();
            return source(key);
        },
        {.jobs = &worker, .memory_bytes = mib});
    must(world.add_loader(wide));
    while (!worker.queue.empty()) {
        for (const auto& job : std::exchange(worker.queue, {})) job();
    }
    EXPECT_GT(made, 0);
    EXPECT_LE(made, mib);
}

TEST(MemoryBudget, CountsMeshes) {
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        World world(rubble(1), {.memory_bytes = 4 * mib});
        const LoaderId id = must(world.add_loader({.view_distance = 400, .chunks_across = 8}));
        world.wait();
        ASSERT_FALSE(world.stats().detail_reduced);
        must(world.set_loader(id, {.view_distance = 400, .chunks_across = 8, .mesher = mesher}));
        world.wait();
        std::size_t bytes = 0;
        const Meshes meshes = must(world.meshes(id));
        for (const auto& mesh : meshes.chunks()) {
            bytes += std::span(mesh->blocks.quads).size_bytes() +
                     std::span(mesh->smooth.vertices).size_bytes() +
                     std::span(mesh->smooth.indices).size_bytes();
        }
        EXPECT_GT(bytes, 0);
        EXPECT_LE(bytes, world.stats().mesh_bytes);
        EXPECT_LE(bytes_in_use(world), 4 * mib);
        must(world.remove_loader(id));
        EXPECT_EQ(world.stats().mesh_bytes, 0);
    }
}

TEST(MemoryBudget, RefusesAVolumeBeforeMakingMuchOfIt) {
    const ChunkSource source = rubble();
    int made = 0;
    World world([&](ChunkKey key) { return ++made, source(key); }, {.memory_bytes = 64 * mib});
    EXPECT_TRUE(fails_with(world.volume({{0, 0, 0}, {32768, 64, 32768}}), "memory budget of 64 MiB"));
    EXPECT_LT(made, 1000);
    const Box part{{0, 0, 0}, {1024, 64, 1024}};
    EXPECT_TRUE(ok(world.volume(part, {.drawn_with = Mesher::none})));
    EXPECT_TRUE(fails_with(world.volume(part, {.drawn_with = Mesher::blocks}), "memory budget"));
}

TEST(MemoryBudget, AFullPoolRefusesTreesAndStillMakesSnapshots) {
    const auto pool = std::make_shared<TreePool>(0, mib);
    const Channel ids = rubble()({}).ids;
    std::vector<PooledTree> trees;
    for (int x = 0; x < 1000 && (trees.empty() || trees.back().stored); ++x)
        trees.push_back(pool->add({{x % 8, x / 8, 0}}, ids));
    ASSERT_FALSE(trees.back().stored);
    EXPECT_TRUE(ok(pool->snapshot({trees.data()}, {})));
    EXPECT_FALSE(pool->has_room_again());
    trees.resize(trees.size() / 2);
    EXPECT_TRUE(pool->has_room_again());
    EXPECT_TRUE(pool->add({}, ids).stored);
}

TEST(MemoryBudget, TheTightestControlGroupCounts) {
    const ScratchFolder root;
    for (const char* const folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/memory/c"})
        create_directories(root / folder);
    root.write("proc/self/cgroup", "0::/a/b\n");
    root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
    EXPECT_EQ(cgroup_memory_limit(root / ""), std::numeric_limits<std::size_t>::max());
    root.write("sys/fs/cgroup/a/memory.max", "5000\n");
    EXPECT_EQ(cgroup_memory_limit(root / ""), 5000);
    root.write("proc/self/cgroup", "3:cpu:/a\n2:memory:/c\n");
    root.write("sys/fs/cgroup/memory/c/memory.limit_in_bytes", "7000\n");
    EXPECT_EQ(cgroup_memory_limit(root / ""), 7000);
}

}  // namespace
}  // namespace karst::test
