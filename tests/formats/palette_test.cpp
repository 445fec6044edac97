#include "formats/images/color_reducer.h"
#include "karst/formats/animation_file.h"
#include "karst/formats/image_file.h"
#include "karst/formats/palette_file.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

class Palette : public testing::Test {
protected:
    Result<std::vector<Srgb8>> read(const std::string& bytes) {
        folder.write("p", bytes);
        return read_palette(folder / "p");
    }

    ScratchFolder folder;
    const std::vector<Srgb8> colors{{255, 0, 171}, {255, 0, 171}, {1, 2, 3}, {16, 32, 48}};
};

/// The text as it is, and as other editors would save it.
std::vector<std::string> saved_forms(const std::string& text) {
    std::vector<std::string> forms{text, "\xEF\xBB\xBF", "", text.substr(0, text.size() - 1)};
    for (const char c : text) {
        forms[1] += c == '\n' ? "  \r\n" : std::string(1, c);
        forms[2] += c == '\n' ? '\r' : static_cast<char>(std::toupper(c));
    }
    return forms;
}

TEST_F(Palette, TextReadsTheSameHoweverItWasSaved) {
    for (const char* const text :
         {"ff00ab\nff00ab\n010203\n102030\n", "; mine\n#ff00ab\n\n#ff00ab\n#010203\n102030\n",
          "GIMP Palette\nName: 1 2 3\nColumns: 4\n#\n255 0 171\tpink\n255   0 171\n  1   2   3 255 dark\n# 9 "
          "9 9\n16\t32\t48\n"}) {
        for (const std::string& form : saved_forms(text)) EXPECT_TRUE(read(form) == colors) << form;
    }
}

TEST_F(Palette, WideTextIsNamed) {
    const auto palette = read(std::string{'\xFF', '\xFE', 'f', 0, 'f', 0});
    ASSERT_TRUE(fails_with(palette, "p: it is UTF-16"));
    EXPECT_EQ(palette.error().code, ErrorCode::unsupported);
}

TEST_F(Palette, APngIsAStripOrAGridAtAnySize) {
    for (const auto& [columns, cell] : {std::pair(4, glm::ivec2(1, 1)),
                                        {4, {8, 8}},
                                        {4, {1, 6}},
                                        {4, {8, 20}},
                                        {1, {20, 8}},
                                        {2, {3, 3}},
                                        {2, {4, 6}},
                                        {1, {1, 1}}}) {
        Image image(columns * cell.x, 4 / columns * cell.y);
        for_each_voxel({{}, {image.width(), image.height(), 1}}, [&](VoxelPos p) {
            image.at(p.x, p.y) = {to_linear(colors[p.y / cell.y * columns + p.x / cell.x]), 1};
        });
        ASSERT_TRUE(write_image(folder / "p.png", image));
        EXPECT_TRUE(read_palette(folder / "p.png") == colors) << columns << " " << cell.y;
    }
}

TEST_F(Palette, ABadLineIsNamed) {
    EXPECT_TRUE(
        fails_with(read("ff0000\r\n\r\n#ff00\r\n"), "p:3: expected a colour such as #ff8800, not '#ff00'"));
    EXPECT_TRUE(fails_with(read("GIMP Palette\n1 2 256\n"), "p:2: expected red, green and blue"));
    EXPECT_TRUE(fails_with(read("GIMP Palette\n1 2\n"), "not '1 2'"));
    EXPECT_TRUE(fails_with(read(""), "0 colours"));
    EXPECT_TRUE(fails_with(read(std::string("RIFF\1\0\0\0PAL", 11)), "not a PNG, .gpl or .hex"));
    EXPECT_TRUE(fails_with(read_palette(folder / "absent.hex"), "absent.hex"));
}

TEST(ColorReduction, FindsTheMiddlesOfClusters) {
    std::vector<Srgb8> middles;
    std::vector<WeightedColor> all;
    const auto bytes = [](glm::ivec3 c) {
        return Srgb8{static_cast<std::uint8_t>(c.r), static_cast<std::uint8_t>(c.g),
                     static_cast<std::uint8_t>(c.b)};
    };
    for_each_voxel({{0, 0, 0}, {4, 2, 2}}, [&](VoxelPos cluster) {
        const glm::ivec3 middle = cluster.vec() * 60 + 20;
        middles.push_back(bytes(middle));
        for_each_voxel(Box::cube({-2, -2, -2}, 5),
                       [&](VoxelPos step) { all.push_back({bytes(middle + step.vec()), 1}); });
    });
    EXPECT_TRUE(std::ranges::is_permutation(reduce_colors(all, 16), middles));
}

TEST(AnimationFile, RefusesEarlyAndLeavesNothing) {
    const ScratchFolder folder;
    EXPECT_TRUE(
        fails_with(AnimationWriter::create(folder / "a.gif", {8, 8}, 2, {.fps = 60}), "60 frames a second"));
    EXPECT_TRUE(
        fails_with(AnimationWriter::create(folder / "a.gif", {4000, 4000}, 99), "too much for a GIF"));
    EXPECT_TRUE(fails_with(AnimationWriter::create(folder / "a.png", {4000, 4000}, 9, {.sheet = true}),
                           "too much for a sheet"));
    EXPECT_TRUE(
        fails_with(AnimationWriter::create(folder / "a.png", {8, 8}, 3, {.sheet = true, .tags = {"a", "b"}}),
                   "equal runs"));
    EXPECT_TRUE(fails_with(AnimationWriter::create(folder / "no/a.gif", {8, 8}, 1), "a.gif"));
    AnimationWriter writer = AnimationWriter::create(folder / "a.gif", {8, 8}, 2).value();
    EXPECT_TRUE(writer.add({8, 8}));
    EXPECT_TRUE(fails_with(writer.add({8, 9}), "2 frames of 8x8"));
    EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace karst::test
