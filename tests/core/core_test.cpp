#include <cmath>
#include <type_traits>

#include "core/file.h"
#include "core/files/file_set.h"
#include "karst/core/color.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

static_assert(!std::is_convertible_v<ChunkPos, VoxelPos> && !std::is_convertible_v<LocalPos, VoxelPos>);

TEST(Coords, SplitByFlooring) {
    for (const int x : {-world_limit, -65, -64, -63, -1, 0, 63, 64, world_limit - 1}) {
        const VoxelPos p{x, -1 - x, x / 2};
        EXPECT_EQ(chunk_of(p).x, std::floor(x / 64.0));
        EXPECT_TRUE(Box::cube({}, 64).contains(VoxelPos::from(local_of(p).vec())));
        EXPECT_EQ(voxel_at(chunk_of(p), local_of(p)), p);
    }
}

TEST(Box, ExcludesItsMaximum) {
    const Box box = Box::cube({-1, -1, -1}, 2);
    EXPECT_TRUE(box.contains({-1, 0, 0}));
    EXPECT_FALSE(box.contains({1, 0, 0}));
    EXPECT_TRUE(intersection(box, Box::cube({1, 0, 0}, 5)).empty());
    EXPECT_EQ(enclosing(Box::cube({9, 9, 9}, 0), box), box);
    EXPECT_EQ(Box::world().size().x, std::int64_t{1} << 31);
}

TEST(Color, ConvertsSrgb) {
    for (int i = 0; i < 256; ++i) {
        const Srgb8 color{static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(255 - i), 0};
        EXPECT_EQ(to_srgb8(to_linear(color)), color);
    }
    EXPECT_NEAR(to_linear({128, 0, 0}).r, 0.21586, 1e-5);
    EXPECT_EQ(to_srgb8({-1, 7, std::nanf("")}), (Srgb8{0, 255, 0}));
    EXPECT_EQ(parse_srgb8("#5A9e3c").value(), (Srgb8{0x5a, 0x9e, 0x3c}));
    for (const char* bad : {"", "#12345", "#12345g", "#1234567", "-12345"})
        EXPECT_FALSE(parse_srgb8(bad)) << bad;
}

TEST(File, IsReplacedWholeAndThroughLinks) {
    const ScratchFolder folder;
    folder.write("old", "long old contents");
    std::filesystem::create_symlink(folder / "old", folder / "link");
    const std::vector<std::uint8_t> bytes{'n', 'e', 'w'};
    ASSERT_TRUE(write_file(folder / "link", bytes));
    ASSERT_TRUE(check_writable(folder / "other"));
    EXPECT_EQ(folder.read("old"), "new");
    EXPECT_EQ(read_file(folder / "link", 2).value().size(), 2);
    EXPECT_EQ(folder.file_count(), 2);
    EXPECT_TRUE(fails_with(write_file(folder / "missing/file", bytes), "missing/file: cannot write"));
    EXPECT_TRUE(fails_with(read_file(folder / ""), "cannot read"));
}

TEST(FileSet, ReplacesNothingIfOneOfItsFilesIsRefused) {
    const ScratchFolder folder;
    folder.write("main", "old");
    FileSet files;
    for (const char* const name : {"main", "side"})
        ASSERT_TRUE(files.add(folder / name, std::as_bytes(std::span(std::string_view("new")))));
    // It appears while the job runs.
    folder.write("side", "mine");
    const auto all_but_the_side = [](const std::filesystem::path& path) {
        return path.filename() == "side" ? refuse_replacing(path) : Result<>();
    };
    EXPECT_TRUE(fails_with(files.commit(all_but_the_side), "side: it already exists"));
    EXPECT_EQ(folder.read("main") + folder.read("side"), "oldmine");
    EXPECT_EQ(folder.file_count(), 2);
}

TEST(FileSet, LeavesTheFilesOfAnotherThatIsAtWorkAlone) {
    const ScratchFolder folder;
    FileSet slow;
    ASSERT_TRUE(slow.add(folder / "slow", std::as_bytes(std::span(std::string_view("kept")))));
    ASSERT_TRUE(write_file(folder / "quick", {}));
    ASSERT_TRUE(slow.commit());
    EXPECT_EQ(folder.read("slow"), "kept");
    EXPECT_EQ(folder.file_count(), 2);
}

TEST(FileSet, TidyingFollowsNoLink) {
    const ScratchFolder folder;
    const ScratchFolder documents;
    documents.write("letter", "mine");
    create_directory(folder / ".karst-tmp-0");
    create_directory_symlink(documents / "", folder / ".karst-tmp-0/old");
    ASSERT_TRUE(write_file(folder / "new", {}));
    EXPECT_EQ(documents.read("letter"), "mine");
    EXPECT_EQ(folder.file_count(), 1);
}

}  // namespace
}  // namespace karst::test
