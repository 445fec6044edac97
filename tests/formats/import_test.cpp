// Qubicle files, pictures, and telling formats apart.
#include "karst/voxel/summary.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

TEST(Qubicle, HonoursItsFlags) {
    const QbMatrix plain{"a", {2, 1, 2}, {-1, 5, 3}, {0xFF302010, 0x00FFFFFF, 0, 0x02000006}};
    EXPECT_EQ(colors_of(good(decode(qubicle({0, 0, 0}, {plain}))).content),
              (Cells{{{-1, 5, 3}, "102030"}, {{0, 5, 4}, "060000"}}));
    EXPECT_EQ(colors_of(good(decode(qubicle({1, 1, 0}, {plain}))).content),
              (Cells{{{-1, 5, -4}, "302010"}, {{0, 5, -5}, "000006"}}));
    const QbMatrix runs{"a", {2, 2, 2}, {}, {0, 2, 2, 0xFF0000FF, 6, 0xFFFF0000, 6}};
    EXPECT_EQ(colors_of(good(decode(qubicle({0, 0, 1}, {runs}))).content),
              (Cells{{{1, 0, 0}, "ff0000"}, {{0, 1, 0}, "ff0000"}, {{0, 0, 1}, "0000ff"}}));
}

TEST(Qubicle, MatricesAreNamedModelsAndTheLaterWins) {
    const std::string bytes = qubicle({}, {{"under", {1, 1, 1}, {}, {0xFF000001}},
                                           {"none", {}, {1 << 30, -(1 << 30), 7}, {}},
                                           {"over", {1, 1, 1}, {}, {0xFF000002}}});
    const VoxelFile file = good(decode(bytes));
    EXPECT_EQ(colors_of(file.content), (Cells{{{0, 0, 0}, "020000"}}));
    EXPECT_EQ(file.content.nodes[2].name, "over");
    EXPECT_EQ(good(decode(bytes.substr(0, bytes.size() - 33))).warnings.at(0),
              "it ends after 2 of its 3 matrices, so it may be cut short");
}

TEST(Qubicle, RefusesWhatIsBrokenOrTooLarge) {
    EXPECT_TRUE(fails_with(decode(qubicle({}, {{"a", {9999, 9999, 9999}, {}, {0}}})),
                           "cut short inside the matrix 'a'"));
    EXPECT_TRUE(fails_with(decode(qubicle({0, 0, 1}, {{"a", {1, 1, 1}, {}, {2, 2, 0, 6}}})),
                           "more cells than its size"));
    EXPECT_TRUE(
        fails_with(decode(qubicle({0, 0, 1}, {{"a", {65535, 65535, 1}, {}, {2, 0xF0000000, ~0u, 6}}})),
                   "more than 2147483648 solid"));
    EXPECT_TRUE(
        fails_with(decode(qubicle({}, {{"a", {1, 1, 1}, {1 << 30, 0, 0}, {~0u}}})), "outside the world"));
}

TEST(Picture, AGreyOneIsAHeightMapWithAllItsBits) {
    Random random(2);
    std::vector<int> levels(70UL * 35);
    for (int& level : levels) level = random.integer(30000, 30100);
    const Volume volume = good(decode(png(70, 35, 16, levels), {.height = 65535})).content.flatten().value();
    std::uint64_t total = 0;
    for (int i = 0; i < 70 * 35; ++i) {
        const int top = static_cast<int>(std::lround(levels[i] * 65534.0 / 65535));
        ASSERT_NE(volume.get({i % 70, top, i / 70}), air);
        ASSERT_EQ(volume.get({i % 70, top + 1, i / 70}), air);
        total += top + 1;
    }
    EXPECT_EQ(summarize(volume, MaterialTable()).voxels, total);
    EXPECT_EQ(good(decode(png(2, 1, 8, {0, 255}))).content.flatten()->bounds(), (Box{{}, {2, 8, 1}}));
}

TEST(Picture, AColourMapIsStretchedOverTheHeights) {
    const ScratchFolder folder;
    folder.write("map.png", png(2, 1, 8, {255, 0, 0, 0, 0, 255}));
    const Cells cells = colors_of(
        good(decode(png(4, 1, 8, {0, 0, 0, 255}), {.height = 3, .color_map = folder / "map.png"})).content);
    EXPECT_EQ(cells.at({1, 0, 0}), "ff0000");
    EXPECT_EQ(cells.at({2, 0, 0}), "0000ff");
    EXPECT_EQ(cells.at({3, 1, 0}), "0000ff");  // The cliff.
    EXPECT_TRUE(fails_with(decode(png(1, 1, 8, {0}), {.color_map = folder / "none.png"}), "none.png"));
}

TEST(Picture, AColouredOneStandsUprightWithoutItsClearPixels) {
    const std::string bytes = png(2, 2, 8, {1, 2, 3, 255, 9, 9, 9, 0, 9, 9, 9, 100, 4, 5, 6, 200});
    EXPECT_EQ(colors_of(good(decode(bytes)).content), (Cells{{{0, 1, 0}, "010203"}, {{1, 0, 0}, "040506"}}));
    EXPECT_EQ(good(decode(bytes, {.picture = PictureUse::height_map})).format, "PNG height map");
    EXPECT_EQ(colors_of(good(decode(png(1, 1, 8, {7}), {.picture = PictureUse::flat})).content),
              (Cells{{{0, 0, 0}, "070707"}}));
}

TEST(Picture, MoreColoursThanIdsAreReducedWithAWarning) {
    std::vector<int> samples;
    for (int i = 0; i < 300 * 256; ++i) samples.insert(samples.end(), {i % 256, i / 256 % 256, i >> 16});
    const VoxelFile file = good(decode(png(256, 300, 8, samples)));
    EXPECT_EQ(file.warnings.at(0),
              "it has 76800 colours, more than there are material ids; they were reduced to 65000");
    file.content.flatten()->for_each_solid([&](VoxelPos p, MaterialId id) {
        const Srgb8 color = to_srgb8(file.content.materials[id].color);
        ASSERT_LE(std::abs(color.r - p.x) + std::abs(color.g - (299 - p.y) % 256), 2);
    });
}

TEST(Formats, ContentDecidesAndNotTheName) {
    const ScratchFolder folder;
    for (const auto& [bytes, format] : std::map<std::string, std::string>{
             {qubicle({}, {}), "Qubicle"},
             {gzip(structure({})), "Minecraft structure"},
             {png(1, 1, 8, {0}), "PNG height map"},
             {"\n# A\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "OBJ mesh"},
             {binary_stl({{0, 0, 0, 1, 0, 0, 0, 1, 0}}, "solid"), "STL mesh"}}) {
        for (const char* const name : {"plain", "H\xC3\xA4user 1.VOX"}) {
            folder.write(name, bytes);
            EXPECT_EQ(good(read_voxel_file(folder / name, {.resolution = 2})).format, format);
        }
    }
}

TEST(Formats, ALookAlikeIsNamed) {
    const std::string bedrock =
        std::string("\x0A\0\0\x03\x0E\0", 6) + "format_version" + little_endian<int>({1}) + '\0';
    for (const auto& [bytes, words] : std::map<std::string, std::string>{
             {little_endian<int>({2, 2, 1}) + std::string(4 + 768, '\1'), "Voxlap"},
             {bedrock, "Bedrock"},
             {gzip(bedrock), "Bedrock"},
             {"version https://git-lfs.github.com/spec/v1", "Git LFS"},
             {"\n<!DOCTYPE html>", "web page"},
             {"PK\3\4", "zip"},
             {std::string("cube").append(99, '\0'), "no format"},
             {std::string("\2\1").append(99, '\0'), "no format"},
             {"ply\r\nformat ascii", "PLY"},
             {"{\"a\": 1}", "JSON, but not glTF"},
             {"hello", "no format that Karst reads"}})
        EXPECT_TRUE(fails_with(decode(bytes), words));
}

}  // namespace
}  // namespace karst::test
