// A world that other threads read and save while it is edited.
#include <deque>
#include <future>
#include <thread>

#include "karst/save/check.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"
#include "world/store/records.h"

namespace karst::test {
namespace {

/// Makes one more voxel of a row gold.
void lay(World& world, int x) {
    Edit edit = world.edit();
    ASSERT_TRUE(edit.set({x, 0, 0}, gold) && world.commit(edit));
    world.update();
}

int length_of_row(const Chunk& chunk) {
    int length = 0;
    while (length < chunk_side && chunk.ids.get({length, 0, 0}) == gold) ++length;
    return length;
}

TEST(SharedWorld, AReaderSeesEveryCommitThatHasReturned) {
    const auto jobs = make_thread_pool(2);
    World world = World::create(scene_of(field::plane(0)), {.jobs = jobs.get()}).value();
    std::atomic<int> committed = 0;
    std::thread other([&, reader = world.reader()] {
        for (;;) {
            const int at_least = committed;
            const Result<Chunk> chunk = reader.read({});
            if (!chunk) return;  // The world has closed.
            EXPECT_GE(length_of_row(*chunk), at_least);
            std::this_thread::yield();
        }
    });
    for (int x = 0; x < chunk_side; committed = ++x) lay(world, x);
    world.discard_and_close();
    other.join();
}

TEST(SharedWorld, IsSavedInTheBackgroundWhileEditsGoOn) {
    const ScratchFolder folder;
    const auto jobs = make_thread_pool(2);
    const auto saved_length = [&] {
        return length_of_row(World::open(folder / "w.karst", {.read_only = true})->reader().read({}).value());
    };
    std::shared_future<Result<>> saving;
    {
        World world = World::create(scene_of(field::plane(0)), {.jobs = jobs.get()}).value();
        EXPECT_FALSE(world.save_in_background().get());  // It has no file.
        ASSERT_TRUE(ok(world.save_as(folder / "w.karst")));
        for (int x = 0; x < 40; ++x) {
            lay(world, x);
            if (x == 19) saving = world.save_in_background();
        }
        ASSERT_TRUE(ok(saving.get()));
        EXPECT_GE(saved_length(), 20);
        ASSERT_TRUE(ok(world.save_in_background().get()));
        EXPECT_FALSE(world.unsaved());
        world.update();
        EXPECT_FALSE(has_unsaved_work(folder / "w.karst").value());
        lay(world, 40);
        saving = world.save_in_background();
    }
    EXPECT_TRUE(ok(saving.get()));
    EXPECT_EQ(saved_length(), 41);
    EXPECT_FALSE(has_unsaved_work(folder / "w.karst").value());
}

TEST(SharedWorld, WhatWasNeverSavedIsReadWithoutWaitingForASave) {
    const ScratchFolder folder;
    Records records({}, 0);  // With no budget, each record leaves memory once it is written.
    const auto key_at = [](int x) { return save::Key::of({{x, 0, 0}}); };
    const auto write_chunk = [&](int x, const Records::Write& how) {
        records.put({{key_at(x), Chunk{Channel(gold)}}});
        records.write(records.unwritten(), how);
    };
    write_chunk(0, [&](save::SaveFile& file, auto all) { file.save_as(folder / "w.karst", false, all); });
    write_chunk(1, &save::SaveFile::write_journal);
    records.list_file_keys();
    write_chunk(2, &save::SaveFile::write_journal);
    std::vector<std::future<bool>> found;
    write_chunk(3, [&](save::SaveFile& file, auto all) {
        for (int x = 0; x < 5; ++x)
            found.push_back(
                std::async(std::launch::async, [&, x] { return records.chunk(key_at(x)).has_value(); }));
        EXPECT_EQ(found.back().wait_for(std::chrono::minutes(1)), std::future_status::ready);
        file.save(all);
    });
    for (int x = 0; x < 5; ++x) EXPECT_EQ(found[x].get(), x < 4) << x;
}

TEST(SharedWorld, TheFilterOfSavedKeysDeniesNoneOfThemAndClaimsFewOthers) {
    const auto filter = std::make_unique<KeyFilter>();
    const Box chunks{{-50, -5, -50}, {50, 5, 50}};
    const auto key_of = [](VoxelPos p) { return save::Key::of({ChunkPos::from(p.vec())}); };
    for_each_voxel(chunks, [&](VoxelPos p) { filter->add(key_of(p)); });
    int known = 0;
    int claimed = 0;
    for_each_voxel(chunks, [&](VoxelPos p) {
        known += filter->may_have(key_of(p)) ? 1 : 0;
        claimed += filter->may_have(key_of(p + glm::ivec3(0, 10, 0))) ? 1 : 0;
    });
    EXPECT_EQ(known, 100'000);
    EXPECT_LT(claimed, 400);
}

TEST(SharedWorld, SnapshotsAreReadAndDroppedOnOtherThreadsWhileTheirPartsAreUsedAgain) {
    const auto jobs = make_thread_pool(2);
    World world = World::create(scene_of(field::plane(0)), {.jobs = jobs.get()}).value();
    const LoaderId loader = world.add_loader({.view_distance = 200, .chunks_across = 2}).value();
    Volume voxel;
    voxel.set({}, clay);
    const InstanceId marker = world.models().place({world.models().add(voxel)}).value();
    world.wait();
    std::vector<std::jthread> readers;
    for (int x = 0; x < chunk_side; ++x) {
        ASSERT_TRUE(world.models().move(marker, {{x, 9, 0}}));
        lay(world, x);
        readers.emplace_back([x, snapshot = world.snapshot(loader).value()] {
            for (int i = 0; i < 20; ++i) {
                EXPECT_EQ(snapshot.trace({{100, 0.5, 0.5}, {-1, 0, 0}}).voxel.x, x);
                EXPECT_EQ(snapshot.trace({{100, 9.5, 0.5}, {-1, 0, 0}}).distance, 99 - x);
                std::this_thread::yield();
            }
        });
    }
}

TEST(SharedWorld, BatchesOnOtherThreadsMeetInstancesThatComeAndGo) {
    World world = World::create(scene_of(field::plane(0))).value();
    const LoaderId loader = world.add_loader({.view_distance = 100, .chunks_across = 2}).value();
    Volume voxel;
    voxel.set({}, clay);
    const ModelId model = world.models().add(voxel);
    constexpr int row = 50;
    std::deque<InstanceId> placed;
    std::vector<std::jthread> readers;
    for (int x = 0; x < row + 30; ++x) {
        placed.push_back(world.models().place({model, {{x, 9, 0}}}).value());
        if (x < row) continue;
        ASSERT_TRUE(world.models().remove(placed.front()));
        placed.pop_front();
        const auto look = [x, snapshot = world.snapshot(loader).value()] {
            std::vector<Ray> rays(row + 30);
            for (int i = 0; i < std::ssize(rays); ++i) rays[i] = {{i + 0.5, 20, 0.5}, {0, -1, 0}, 15};
            std::vector<Hit> hits(rays.size());
            snapshot.trace(rays, hits);
            for (int i = 0; i < std::ssize(hits); ++i)
                EXPECT_EQ(hits[i].distance == 10, i > x - row && i <= x);
        };
        readers.emplace_back(look);
        readers.emplace_back(look);
    }
}

}  // namespace
}  // namespace karst::test
