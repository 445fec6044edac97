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
    // One column of one voxel. Its length of 123 bytes is also the code of a brace.
    const std::string kvx = little_endian<int>({123, 1, 1, 1, 0, 0, 0, 12, 16}) + std::string(91 + 768, '\1');
    const std::string region =
        std::string("\0\0\2\1", 4) + std::string(16, '\0') + std::string("\0\0\3\1", 4);
    for (const auto& [bytes, words] : std::map<std::string, std::string>{
             {little_endian<int>({2, 2, 1}) + std::string(4 + 768, '\1'), "Voxlap"},
             {kvx, "KVX"},
             {region + std::string(16384 - region.size(), '\0'), "region of a Minecraft world"},
             {little_endian<int>({2, 1, 1}) + "abcdef", "Cube World"},
             {"Kvxl", "KV6"},
             {"VXR9", "VoxEdit rig"},
             {"\x0A\xE5\xBB\x36", "Axiom"},
             {"5:return {{", "WorldEdit"},
             {"\xEF\xBB\xBF# .PCD v0.7\r\n", "PCD"},
             {"<?xml version=\"1.0\"?>\n<COLLADA>", "COLLADA"},
             {"PK\3\4 3D/3dmodel.model", "3MF"},
             {R"({"meta": {"model_format": "free"}})", "Blockbench"},
             {gzip("BLENDER-v279"), "Blender"},
             {gzip("ply\nformat"), "unpack it first"},
             {"\xABKTX 20\xBB", "KTX"},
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

TEST(Formats, TheExtensionNamesWhatHasNoSignature) {
    const ScratchFolder folder;
    for (const auto& [name, bytes, words] :
         std::vector<std::array<std::string, 3>>{{"a.VXL", std::string("\0??\0", 4), "Ace of Spades"},
                                                 {"a.kvx", std::string("{\1\0\0", 4), "KVX"},
                                                 {"a.mcworld", "PK\3\4", "Bedrock world"},
                                                 {"a.kenshape", gzip("{}"), "KenShape"},
                                                 {"a.xyz", "1 2 3\n", "point cloud"}}) {
        folder.write(name, bytes);
        EXPECT_TRUE(fails_with(read_voxel_file(folder / name), words));
    }
}

TEST(Formats, WhatKarstReadsIsNeverTakenForALookAlike) {
    const ScratchFolder folder;
    const std::string obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    // With these flags and 1,037 bytes, a Qubicle file has the header and the size of a Voxlap one.
    std::string qb = qubicle({1, 1, 0}, {{"a", {1, 1, 1}, {}, {~0u}}});
    qb.resize(1037);
    for (const auto& [name, bytes, format] : std::vector<std::array<std::string, 3>>{
             {"a.kvx", obj, "OBJ mesh"},
             {"b", "#binvox export\n" + obj, "OBJ mesh"},
             {"c", "# Goxel 0.11.0\n" + obj, "OBJ mesh"},
             {"d.stl", binary_stl({{0, 0, 0, 1, 0, 0, 0, 1, 0}}, "BLENDER") + "\n", "STL mesh"},
             {"e.cub", qb, "Qubicle"},
             {"f.bp", gzip(structure({})), "Minecraft structure"}}) {
        folder.write(name, bytes);
        EXPECT_EQ(good(read_voxel_file(folder / name, {.resolution = 2})).format, format);
    }
}

}  // namespace
}  // namespace karst::test
