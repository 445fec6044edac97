// A world that other threads read and save while it is edited.
#include <thread>

#include "karst/save/check.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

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

}  // namespace
}  // namespace karst::test
