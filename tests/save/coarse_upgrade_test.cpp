// The fixtures hold coarse overlays by an earlier rule, which a world works out again when it opens.
#include "save/sample_world.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class EarlierCoarseLevels : public testing::Test {
protected:
    EarlierCoarseLevels() { copy_file(std::filesystem::path(KARST_FIXTURES) / "format-1.karst", path); }

    /// Whether opening the file leaves anything to work out. What is worked out stays in memory.
    bool reduces_on_opening() {
        World world = must(World::open(path, {.read_only = true}));
        world.wait();
        return world.stats().edit_bytes > 0;
    }

    ScratchFolder folder;
    std::filesystem::path path = folder / "w.karst";
};

TEST_F(EarlierCoarseLevels, ShowAsInANewWorldAndAreNoUnsavedWork) {
    World fresh = make_sample_world();
    const std::uint64_t expected = hash_of_sample(fresh);
    const std::string bytes = folder.read("w.karst");
    for (const bool read_only : {true, false, false}) {
        World world = must(World::open(path, {.read_only = read_only}));
        EXPECT_FALSE(world.unsaved());
        for (int frame = 0; frame < 3; ++frame) world.update({.time = std::chrono::hours(1)});
        EXPECT_EQ(hash_of_sample(world), expected);
        EXPECT_TRUE(ok(world.flush()));
        EXPECT_FALSE(world.unsaved());
        EXPECT_TRUE(world.take_problems().empty());
    }
    EXPECT_EQ(folder.read("w.karst"), bytes);
    EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(EarlierCoarseLevels, AreWorkedOutOnlyUntilTheWorldIsSaved) {
    EXPECT_TRUE(reduces_on_opening());
    EXPECT_TRUE(ok(must(World::open(path)).save()));
    EXPECT_FALSE(reduces_on_opening());
    World fresh = make_sample_world();
    World saved = must(World::open(path));
    EXPECT_EQ(hash_of_sample(saved), hash_of_sample(fresh));
}

TEST_F(EarlierCoarseLevels, AreFinishedAfterAJournalWasWrittenHalfway) {
    World fresh = make_sample_world();
    add(fresh, block(Box::cube({-9, 30, -9}, 2), gold));
    {
        World world = must(World::open(path));
        for (int step = 0; step < 3; ++step) world.update({.time = {}});
        add(world, block(Box::cube({-9, 30, -9}, 2), gold));
    }
    World recovered = must(World::open(path));
    EXPECT_TRUE(recovered.unsaved());
    EXPECT_EQ(hash_of_sample(recovered), hash_of_sample(fresh));
}

}  // namespace
}  // namespace karst::test
