#include "karst/world/world.h"

#include <latch>
#include <thread>

#include "karst/field/generator.h"
#include "support/chunk_hash.h"
#include "support/scratch_folder.h"
#include "support/sweep.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

Generator forest() {
    const field::Shape ground = field::heightfield(20 * field::noise2({.size = 200}));
    return Generator::create(field::union_of({ground, scatter(field::box(3, 20, 3).as(2),
                                                              {.ground = ground, .spacing = 40})}),
                             {})
        .value();
}

TEST(Threads, AWorldDoesNotDependOnThemOrOnTheOrderOfLoading) {
    const auto load = [](int threads, double detour) {
        const auto jobs = make_thread_pool(threads);
        World world(forest(), {.jobs = jobs.get()});
        const LoaderId loader = world.add_loader({{detour, 0, 0}, 120, 2}).value();
        world.wait();
        EXPECT_TRUE(world.set_loader(loader, {{0, 0, 0}, 120, 2}));
        world.wait();
        std::uint64_t sum = 0;
        for (int level = 0; level < 3; ++level) {
            for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
                sum = sum * 31 + hash_of(*world.chunk({ChunkPos::from(p.vec()), level}));
            });
        }
        return sum;
    };
    EXPECT_EQ(load(1, 0), load(4, 70));
}

TEST(Threads, MeshesDoNotDependOnThemAndMayBeDroppedInMidRound) {
    const auto quads_with = [](int threads) {
        const auto jobs = make_thread_pool(threads);
        World world(Generator::create(field::sphere(50).as(1), {}).value(), {.jobs = jobs.get()});
        const LoaderId loader = world.add_loader({{0, 0, 0}, 60, 6, Mesher::blocks}).value();
        for (const Mesher mesher : {Mesher::smooth, Mesher::none, Mesher::blocks}) {
            world.wait();
            Edit edit = world.edit();
            EXPECT_TRUE(edit.carve(field::sphere(8).translate(0, 50, 0)) && world.commit(edit) &&
                        world.undo());
            world.update({.time = std::chrono::microseconds(0)});
            EXPECT_TRUE(world.set_loader(loader, {{0, 0, 0}, 60, 6, mesher}));
            world.update();
        }
        world.wait();
        std::vector<BlockQuad> quads;
        const Meshes meshes = world.meshes(loader).value();
        for (const auto& mesh : meshes.chunks())
            std::ranges::copy(mesh->blocks.quads, std::back_inserter(quads));
        return quads;
    };
    const std::vector<BlockQuad> alone = quads_with(1);
    EXPECT_GT(alone.size(), 10'000);
    EXPECT_TRUE(alone == quads_with(4));
}

TEST(Threads, AWorldCanBeMovedAndDestroyedWithJobsInFlight) {
    const auto jobs = make_thread_pool(4);
    Random random(1);
    for (int life = 0; life < 6; ++life) {
        World world(forest(),
                    {.jobs = jobs.get(), .cache_bytes = 100'000, .stages = {[](ChunkKey, const Chunk& chunk) {
                                                                     return chunk.ids.memory_bytes();
                                                                 }}});
        const LoaderId loader = world.add_loader({.view_distance = 100, .chunks_across = 4}).value();
        std::vector<std::jthread> readers;
        for (int step = 0; step < 8; ++step) {
            const glm::dvec3 eye(random.real(-1, 1) * (step % 2 == 0 ? 1e8 : 100), 40, 0);
            ASSERT_TRUE(world.set_loader(loader, {eye, random.integer(50, 2000), 2 * random.integer(1, 3)}));
            ASSERT_TRUE(world.set_priority(tree_stage, random.integer(-1, 4)));
            world.wait([left = 6](float) mutable { return --left > 0; });
            world.update();
            readers.emplace_back([eye, snapshot = world.snapshot(loader).value()] {
                const float first = snapshot.trace({eye, {0.1f, -1, 0}}).distance;
                for (int i = 0; i < 200; ++i) EXPECT_EQ(snapshot.trace({eye, {0.1f, -1, 0}}).distance, first);
            });
        }
    }
}

TEST(Threads, AnOutdatedJobNeverOverwritesAnEdit) {
    const auto jobs = make_thread_pool(2);
    std::latch started(1);
    std::latch edited(1);
    std::atomic<bool> first = true;
    const auto hold_first = [&](ChunkKey key, const Chunk&) {
        if (key == ChunkKey{} && first.exchange(false)) {
            started.count_down();
            edited.wait();
        }
        return 0;
    };
    World world = World::create(scene_of({}), {.jobs = jobs.get(), .stages = {hold_first}}).value();
    ASSERT_TRUE(world.add_loader({{32, 32, 32}, 1, 2}));
    started.wait();
    add(world, ball({9, 9, 9}, 3, gold));
    EXPECT_EQ(world.update().size(), 1);
    const std::uint64_t stages = world.stats().stages_run;
    edited.count_down();
    while (world.stats().stages_run == stages) std::this_thread::yield();
    EXPECT_TRUE(world.update().empty());
    EXPECT_EQ(world.chunk({})->ids.get({9, 9, 9}), gold);
}

TEST(Threads, EditsAndSavesBesideStreamingGiveTheWorldOfOneThread) {
    const auto work = [](int threads) {
        const ScratchFolder folder;
        const auto jobs = make_thread_pool(threads);
        const Loader home{.view_distance = 120, .chunks_across = 2};
        World world =
            World::create(scene_of(field::plane(0)), {.jobs = jobs.get(), .edit_bytes = 20'000}).value();
        const LoaderId loader = world.add_loader(home).value();
        Random random(1);
        for (int round = 0; round < 60 / sweep_step; ++round) {
            add(world,
                ball(random.point(Box::cube({-20, -20, -20}, 40)), 6, static_cast<MaterialId>(round % 5)));
            EXPECT_TRUE(round % 7 != 0 || world.undo());
            EXPECT_TRUE(round % 20 != 9 || world.save_as(folder / "w"));
            EXPECT_TRUE(world.set_loader(loader, round % 11 == 3 ? Loader{{900, 0, 0}, 120, 2} : home));
            EXPECT_TRUE(world.models().place({}));
            world.update();
        }
        world.wait();
        std::uint64_t sum = 0;
        for (int level = 0; level < 3; ++level) {
            for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
                sum = sum * 31 + hash_of(*world.chunk({ChunkPos::from(p.vec()), level}));
            });
        }
        add(world, ball({}, 9, clay));
        world.update();
        EXPECT_TRUE(world.take_problems().empty());
        return sum;
    };
    EXPECT_EQ(work(4), work(1));
}

}  // namespace
}  // namespace karst::test
