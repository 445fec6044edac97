// Files that releases of Karst wrote. They must always open whole.
#include "karst/save/check.h"
#include "karst/world/upgrade.h"
#include "save/sample_world.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

/// Of the finest level. The coarse ones are worked out from it, and have tests of their own.
constexpr std::uint64_t sample_hash = 0xA8D23B6FB05C8D56;

class Released : public testing::Test {
protected:
    Released() { copy(fs::path(KARST_FIXTURES), folder / "", fs::copy_options::recursive); }

    void expect_the_sample(const std::string& name, const OpenOptions& options) {
        SCOPED_TRACE(name);
        EXPECT_TRUE(check_save(folder / name).value().damage.empty());
        World world = World::open(folder / name, options).value();
        EXPECT_EQ(hash_of_sample(world, 1), sample_hash);
        EXPECT_FALSE(world.unsaved());
    }

    ScratchFolder folder;
};

TEST_F(Released, SavesOpenInEachCodingOfColumns) {
    expect_the_sample("format-1.karst", {});
    expect_the_sample("format-1-neighbours.karst", {});
}

TEST_F(Released, ASaveIsMigratedOnlyWhenItIsNextSaved) {
    const std::string name = "0.1.0/unsaved.karst";
    for (const char* const suffix : {"-work", "-work-wal"}) remove(folder / (name + suffix));
    const std::string before = folder.read(name);
    expect_the_sample(name, {});
    EXPECT_TRUE(folder.read(name) == before);
    ASSERT_TRUE(ok(World::open(folder / name).value().save()));
    constexpr int low_byte_of_format = 63;
    EXPECT_EQ(before[low_byte_of_format], 1);
    EXPECT_EQ(folder.read(name)[low_byte_of_format], 2);
    expect_the_sample(name, {});
}

// Flat stone, a ball that was stored in flight, and a post of clay whose top was cut loose. The commit is
// that cut.
TEST_F(Released, BodiesAndExportedCommitsAreRead) {
    for (int pass = 0; pass < 2; ++pass) {
        World world = World::open(folder / "0.1.0/bodies.karst").value();
        ASSERT_EQ(world.bodies().size(), 2);
        EXPECT_EQ(world.bodies().begin()->second,
                  (Body{{.shape = Solid::sphere(1.5), .mass = 7, .bounce = 0.25}, {{1, 2, 3}, {0, 0.5, 0}}}));
        EXPECT_TRUE(world.data_keys().value().empty());
        ASSERT_TRUE(ok(world.save()));
        // The piece's model goes with it.
        EXPECT_EQ(world.models().models().size(), 1);
        ASSERT_TRUE(ok(world.models().remove(world.bodies().rbegin()->first)));
        EXPECT_TRUE(world.models().models().empty());
        world.discard_and_close();
    }
    World world = World::create(scene_of(block({{0, 0, 0}, {1, 8, 1}}, clay))).value();
    const std::string commit = folder.read("0.1.0/commit.bin");
    ASSERT_TRUE(ok(world.import_commit(std::vector<std::uint8_t>(commit.begin(), commit.end()))));
    EXPECT_EQ(world.volume(Box::cube({}, 9)).value().bounds(), (Box{{0, 0, 0}, {1, 3, 1}}));
}

TEST_F(Released, AnUpgradeKeepsWhatDiffersFromTheOldScene) {
    const fs::path path = folder / "0.1.0/bodies.karst";
    EXPECT_EQ(upgrade_world(path, scene_of(field::plane(20).as(gold))).value().edited_voxels, 5);
    World world = World::open(path).value();
    for (int y = 0; y < 10; ++y) EXPECT_EQ(read(world, {0, y, 0}), y >= 3 && y < 8 ? air : gold) << y;
    EXPECT_EQ(read(world, {1, 5, 0}), gold);
    EXPECT_EQ(world.bodies().size(), 2);
}

TEST_F(Released, WorkThatACrashLeftInTheJournalIsRecovered) {
    const fs::path path = folder / "0.1.0/unsaved.karst";
    expect_the_sample("0.1.0/unsaved.karst", {.read_only = true});
    for (const bool saved : {false, true}) {
        EXPECT_EQ(has_unsaved_work(path).value(), !saved);
        World world = World::open(path).value();
        EXPECT_EQ(world.unsaved(), !saved);
        EXPECT_EQ(world.scene().materials[read(world, {200, 30, 5})].name, "unsaved paint");
        EXPECT_EQ(world.data("quest").value(), "half done");
        EXPECT_EQ(world.models().instances().rbegin()->second.name, "flag");
        ASSERT_TRUE(ok(world.save()));
    }
}

TEST_F(Released, ASaveThatWasKilledHalfWayIsAsItWasBefore) {
    const std::string half_written = folder.read("0.1.0/interrupted.karst");
    expect_the_sample("0.1.0/interrupted.karst", {.read_only = true});
    EXPECT_TRUE(folder.read("0.1.0/interrupted.karst") == half_written);
    expect_the_sample("0.1.0/interrupted.karst", {});
    // The other fixture is the same file from before that save.
    EXPECT_TRUE(folder.read("0.1.0/interrupted.karst") == folder.read("0.1.0/unsaved.karst"));
    EXPECT_FALSE(exists(folder / "0.1.0/interrupted.karst-journal"));
}

TEST_F(Released, ARecordThatWasDamagedBeforeDoesNotKeepAKilledSaveFromBeingUndone) {
    // This byte lies in a chunk, on a page that the killed save did not touch.
    for (const char* const name : {"0.1.0/interrupted.karst", "0.1.0/unsaved.karst"}) {
        std::string bytes = folder.read(name);
        bytes[60'000] ^= 1;
        folder.write(name, bytes);
    }
    EXPECT_EQ(check_save(folder / "0.1.0/interrupted.karst").value().damage.size(), 1);
    EXPECT_TRUE(ok(World::open(folder / "0.1.0/interrupted.karst")));
    EXPECT_TRUE(folder.read("0.1.0/interrupted.karst") == folder.read("0.1.0/unsaved.karst"));
}

}  // namespace
}  // namespace karst::test
