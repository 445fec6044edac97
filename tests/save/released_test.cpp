// Files that releases of Karst wrote. They are all the sample world, and must always open whole.
#include "karst/save/check.h"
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
