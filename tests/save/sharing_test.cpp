// One writer and any number of readers, on one file.
#include <sys/xattr.h>

#include "karst/save/check.h"
#include "save/sqlite/database.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class Sharing : public testing::Test {
protected:
    Sharing() {
        World world = World::create(scene_of(field::plane(0))).value();
        mark(world, gold);
        EXPECT_TRUE(ok(world.save_as(path)));
    }

    static void mark(World& world, MaterialId id) { add(world, block(Box::cube(spot, 1), id)); }

    MaterialId as_saved() {
        World world = World::open(path, {.read_only = true}).value();
        return read(world, spot);
    }

    static constexpr VoxelPos spot{5, 5, 5};
    ScratchFolder folder;
    ScratchUserFolder user_folder;
    std::filesystem::path path = folder / "w.karst";
};

TEST_F(Sharing, ASecondWriterIsRefusedByAnyName) {
    const World first = World::open(path).value();
    create_symlink(path, folder / "soft");
    create_hard_link(path, folder / "hard");
    World reader = World::open(path, {.read_only = true}).value();
    for (const char* const name : {"w.karst", "soft", "hard"}) {
        EXPECT_TRUE(fails_with(World::open(folder / name), "already open for writing"));
        EXPECT_TRUE(fails_with(repair_save(folder / name), "already open for writing"));
        EXPECT_TRUE(fails_with(reader.save_as(folder / name), "already exists"));
        EXPECT_TRUE(fails_with(reader.save_as(folder / name, {.replace = true}), "already open for writing"));
    }
    EXPECT_TRUE(fails_with(reader.save(), "read-only"));
    rename(path, folder / "renamed");
    EXPECT_TRUE(fails_with(World::open(folder / "renamed"), "already open for writing"));
}

TEST_F(Sharing, AReaderKeepsWhatItOpenedAndTheWriterSaves) {
    World reader = World::open(path, {.read_only = true}).value();
    {
        World writer = World::open(path).value();
        for (const MaterialId id : {clay, stone}) {
            mark(writer, id);
            ASSERT_TRUE(ok(writer.save()));
            EXPECT_EQ(as_saved(), id);
            EXPECT_TRUE(fails_with(World::open(path), "already open for writing"));
        }
    }
    EXPECT_EQ(read(reader, spot), gold);
    EXPECT_TRUE(fails_with(reader.save_as(path, {.replace = true}), "another program has saved it"));
    EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(Sharing, AnotherProgramThatNeverStopsReadingHoldsUpNoSave) {
    save::Database other(path, save::Database::Mode::plain, "");
    other.run("BEGIN; SELECT count(*) FROM records");
    World writer = World::open(path).value();
    mark(writer, clay);
    ASSERT_TRUE(ok(writer.save()));
    EXPECT_EQ(as_saved(), clay);
}

TEST_F(Sharing, WithNoRoomForANewFileTheReadersGiveWay) {
    save::Database other(path, save::Database::Mode::plain, "");
    other.run("BEGIN; SELECT count(*) FROM records");
    World reader = World::open(path, {.read_only = true}).value();
    World writer = World::open(path).value();
    mark(writer, clay);
    // With every name taken, no folder can be made to stage a new file in.
    for (int slot = 0; slot < 4096; ++slot) folder.write(".karst-tmp-" + std::to_string(slot), "");
    ASSERT_TRUE(ok(writer.save()));
    EXPECT_TRUE(fails_with(reader.edit().get(spot), "another program has saved it"));
    other.run("ROLLBACK");
    EXPECT_EQ(as_saved(), clay);
}

TEST_F(Sharing, UnsavedWorkFollowsItsFileToAnotherNameButNotToACopy) {
    if (setxattr(path.c_str(), "user.test", "", 0, 0) != 0)
        GTEST_SKIP() << "this file system has no attributes";
    {
        World world = World::open(path).value();
        mark(world, clay);
    }
    ASSERT_EQ(std::system(("cp -a '" + path.string() + "' '" + (folder / "copy").string() + "'").c_str()), 0);
    EXPECT_FALSE(World::open(folder / "copy").value().unsaved());
    create_hard_link(path, folder / "hard");
    EXPECT_TRUE(has_unsaved_work(folder / "hard").value());
    rename(path, folder / "renamed");
    {
        World world = World::open(folder / "renamed").value();
        EXPECT_EQ(read(world, spot), clay);
        ASSERT_TRUE(ok(world.save()));
    }
    EXPECT_EQ(folder.file_count(), 3);
}

TEST_F(Sharing, WithNoReaderASaveKeepsTheFile) {
    create_hard_link(path, folder / "hard");
    World writer = World::open(path).value();
    mark(writer, clay);
    ASSERT_TRUE(ok(writer.save()));
    EXPECT_TRUE(equivalent(path, folder / "hard"));
}

TEST_F(Sharing, ReadersHearOfTheUnsavedWorkOfAWriterThatIsRunning) {
    const auto notices = [&] { return World::open(path, {.read_only = true})->take_problems().size(); };
    World writer = World::open(path).value();
    EXPECT_EQ(notices(), 0);
    mark(writer, clay);
    ASSERT_TRUE(ok(writer.flush()));
    EXPECT_EQ(notices(), 1);
    EXPECT_EQ(as_saved(), gold);
    ASSERT_TRUE(ok(writer.save()));
    EXPECT_EQ(notices(), 0);
}

TEST_F(Sharing, ABackupThatIsCopiedOverAnOpenWorldIsNotWrittenTo) {
    const ScratchFolder elsewhere;
    ASSERT_TRUE(ok(World::create(scene_of(field::plane(9)))->save_as(elsewhere / "backup")));
    World writer = World::open(path).value();
    mark(writer, clay);
    folder.write("w.karst", elsewhere.read("backup"));
    EXPECT_TRUE(fails_with(writer.save(), "another program has saved it"));
    EXPECT_TRUE(folder.read("w.karst") == elsewhere.read("backup"));
}

TEST_F(Sharing, WorkThatWasSavedDoesNotComeBackOverARestoredBackup) {
    const std::string backup = folder.read("w.karst");
    const ScratchFolder crashed;
    World writer = World::open(path).value();
    mark(writer, clay);
    ASSERT_TRUE(writer.flush() && writer.save());
    copy(folder / "", crashed / "");
    crashed.write("w.karst", backup);
    World restored = World::open(crashed / "w.karst").value();
    EXPECT_EQ(read(restored, spot), gold);
}

}  // namespace
}  // namespace karst::test
