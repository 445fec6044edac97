#include <zlib.h>

#include <numeric>

#include <bit>
#include <glm/glm.hpp>

#include "karst/core/color.h"
#include "karst/formats/voxel_file.h"
#include "support/helpers.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

using Solids = std::map<VoxelPos, MaterialId>;

Solids solids(const std::string& bytes, int frame = 0) {
    Solids found;
    decode(bytes).value().content.flatten(frame).value().for_each_solid(
        [&](VoxelPos p, MaterialId id) { found[p] = id; });
    return found;
}

/// Models 0, 1 and 2 are one voxel each, of colours 1, 2 and 3.
VoxBuilder three_dots() {
    VoxBuilder file;
    for (const int color : {1, 2, 3}) file.model({1, 1, 1}, {{0, 0, 0, color}});
    return file;
}

TEST(Vox, TurnsZUpIntoYUp) {
    const std::string file = VoxBuilder()
                                 .chunk("META", "abc")
                                 .model({256, 3, 4}, {{255, 2, 3, 255}, {0, 0, 0, 1}, {1, 1, 1, 0}})
                                 .bytes();
    EXPECT_EQ(solids(file), (Solids{{{255, 3, -3}, 255}, {{0, 0, -1}, 1}}));
}

glm::dmat3 rotation_of(int code) {
    const std::array columns{code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)};
    glm::dmat3 matrix(0);
    for (int row = 0; row < 3; ++row) matrix[columns[row]][row] = (code >> (4 + row) & 1) != 0 ? -1 : 1;
    return matrix;
}

TEST(Vox, PlacesAll48OrientationsUnderATurnedParent) {
    int tried = 0;
    for (int code = 0; code < 128; ++code) {
        if ((code & 3) == 3 || (code >> 2 & 3) == 3 || (code & 3) == (code >> 2 & 3)) continue;
        VoxBuilder file;
        file.model({3, 4, 7}, {{0, 3, 1, 9}})
            .transform(0, 5, {{{"_r", "17"}, {"_t", "100 0 -7"}}})
            .group(5, {2});
        file.transform(2, 9, {{{"_r", std::to_string(code)}, {"_t", "-5 6 20"}}}).shape(9, {{0, 0}});
        const glm::dvec3 center = glm::dvec3(0, 3, 1) + 0.5 - glm::dvec3(1, 2, 3);
        const glm::ivec3 p(glm::floor(rotation_of(17) * (rotation_of(code) * center + glm::dvec3(-5, 6, 20)) +
                                      glm::dvec3(100, 0, -7)));
        EXPECT_EQ(solids(file.bytes()), (Solids{{{p.x, p.z, -1 - p.y}, 9}})) << code;
        ++tried;
    }
    EXPECT_EQ(tried, 48);
}

TEST(Vox, HidesNodesAndLayersAndKeepsInstances) {
    VoxBuilder file = three_dots();
    file.transform(0, 1).group(1, {2, 3, 4, 5}).shape(6, {{0, 0}}).shape(7, {});
    file.transform(2, 6, {{{"_t", "1 0 0"}}}, {{"_hidden", "1"}}).transform(3, 6, {{{"_t", "2 0 0"}}}, {}, 4);
    file.transform(4, 6, {{{"_t", "3 0 0"}}}, {{"_name", "kept"}}, 5).transform(5, 6, {{{"_t", " 4  0 0 "}}});
    file.settings("LAYR", 4, {{"_hidden", "1"}}).settings("LAYR", 5, {{"_hidden", "0"}});
    EXPECT_EQ(solids(file.bytes()), (Solids{{{3, 0, -1}, 1}, {{4, 0, -1}, 1}}));
    const ModelSet set = decode(file.bytes()).value().content;
    EXPECT_EQ(set.models.size(), 3);
    EXPECT_EQ(set.at_frame().value().size(), 2);
    EXPECT_EQ(set.nodes[2].name, "kept");
}

TEST(Vox, OverlapsDependOnTheVersion) {
    VoxBuilder file = three_dots();
    file.group(0, {1, 2}).shape(1, {{0, 0}}).shape(2, {{0, 1}});
    EXPECT_EQ(solids(file.bytes(150)).begin()->second, 2);
    EXPECT_EQ(solids(file.bytes(200)).begin()->second, 1);
}

TEST(Vox, PlaysFrames) {
    EXPECT_EQ(solids(three_dots().bytes(), 1), (Solids{{{0, 0, -1}, 2}}));
    VoxBuilder file = three_dots();
    file.transform(0, 1, {{{"_f", "6"}, {"_t", "2 0 0"}}, {{"_f", "3"}, {"_t", "1 0 0"}}})
        .shape(1, {{2, 1}, {5, 2}});
    EXPECT_EQ(solids(file.bytes(), 0), (Solids{{{1, 0, -1}, 2}}));
    EXPECT_EQ(solids(file.bytes(), 5), (Solids{{{1, 0, -1}, 3}}));
    EXPECT_EQ(solids(file.bytes(), 6), (Solids{{{2, 0, -1}, 3}}));
    EXPECT_EQ(decode(file.bytes()).value().content.frame_count(), 7);
}

TEST(Vox, RefusesAGraphThatExplodesBeforeItUnfolds) {
    VoxBuilder file = three_dots();
    for (int i = 0; i < 2000; ++i) file.group(i, {i + 1, i + 1});
    EXPECT_TRUE(fails_with(decode(file.shape(2000, {{0, 0}}).bytes()), "unfolds"));
}

TEST(Vox, ReadsPalettes) {
    const MaterialTable standard = decode(VoxBuilder().bytes()).value().content.materials;
    EXPECT_EQ(to_srgb8(standard[2].color), (Srgb8{0xff, 0xff, 0xcc}));
    EXPECT_EQ(to_srgb8(standard[215].color), (Srgb8{0, 0, 0x33}));
    EXPECT_EQ(to_srgb8(standard[218].color), (Srgb8{0xbb, 0, 0}));
    EXPECT_EQ(to_srgb8(standard[255].color), (Srgb8{0x11, 0x11, 0x11}));
    std::vector<int> palette(256);
    palette[6] = 0x030201;
    const MaterialTable own =
        decode(VoxBuilder().chunk("RGBA", VoxBuilder::words(palette)).bytes()).value().content.materials;
    EXPECT_EQ(to_srgb8(own[7].color), (Srgb8{1, 2, 3}));
    EXPECT_EQ(own.find("palette-7"), 7);
}

TEST(Vox, NumbersColoursAsTheEditorShowsThem) {
    std::string order(256, 0);
    std::iota(order.begin(), order.end(), char{1});
    std::rotate(order.begin(), order.begin() + 1, order.begin() + 3);  // The editor shows 2, 3, 1.
    VoxBuilder file;
    file.model({1, 1, 1}, {{0, 0, 0, 1}})
        .chunk("IMAP", order)
        .settings("MATL", 1, {{"_type", "_emit"}, {"_emit", "1"}});
    const MaterialTable plain = decode(VoxBuilder().bytes()).value().content.materials;
    const MaterialTable table = decode(file.bytes()).value().content.materials;
    EXPECT_EQ(solids(file.bytes()).begin()->second, 3);
    EXPECT_EQ(std::pair(table[3].name, table[3].color), std::pair(std::string("palette-3"), plain[1].color));
    EXPECT_EQ(table[1].color, plain[2].color);
    EXPECT_TRUE(table[3].emission.r > 0 && table[1].emission.r == 0);
}

TEST(Vox, ReadsTeardownsCompressedModels) {
    std::string cells(std::size_t{3} * 4 * 5, 0);
    cells[2 + 3 * (1 + 4 * 4)] = 9;
    cells[3] = 7;
    std::vector<Bytef> packed(200);
    uLongf size = packed.size();
    ASSERT_EQ(compress(packed.data(), &size, reinterpret_cast<const Bytef*>(cells.data()), cells.size()),
              Z_OK);
    packed.resize(size);
    const std::string sides = VoxBuilder::words({3, 4, 5});
    EXPECT_EQ(solids(VoxBuilder()
                         .chunk("SIZE", sides)
                         .chunk("TDCZ", sides + std::string(packed.begin(), packed.end()))
                         .bytes()),
              solids(VoxBuilder().model({3, 4, 5}, {{2, 1, 4, 9}, {0, 1, 0, 7}}).bytes()));
}

TEST(Vox, AMediumThatEmitsIsALight) {
    VoxBuilder file;
    file.settings("MATL", 1, {{"_type", "_media"}, {"_media_type", "_emit"}, {"_d", "0.05"}});
    file.settings("MATL", 2, {{"_type", "_glass"}, {"_trans", "1"}, {"_media", "2"}, {"_d", "0.1"}});
    file.settings("MATL", 3, {{"_type", "_metal"}, {"_media_type", "_emit"}, {"_d", "0.1"}});
    const MaterialTable table = decode(file.bytes()).value().content.materials;
    EXPECT_FLOAT_EQ(table[1].emission.r, 4);
    EXPECT_FLOAT_EQ(table[2].emission.r, 8);
    EXPECT_EQ(table[3].emission.r, 0);
}

TEST(Vox, ReadsMaterials) {
    VoxBuilder file;
    file.settings("MATL", 1, {{"_type", "_emit"}, {"_emit", "0.5"}, {"_flux", "2"}, {"_metal", "1"}});
    file.settings("MATL", 2, {{"_type", "_metal"}, {"_weight", "0.75"}, {"_rough", "0.25"}});
    file.settings("MATL", 3, {{"_type", "_glass"}, {"_alpha", "0.5"}, {"_ior", "0.5"}});
    file.settings("MATL", 4, {{"_emit", "1"}, {"_rough", "nan"}}).settings("MATL", 256, {{"_type", "_emit"}});
    file.settings("MATL", 5, {{"_type", "_media"}, {"_d", "0.1"}});
    file.chunk("MATT",
               VoxBuilder::words({6, 1, std::bit_cast<int>(0.5f), 0b11, 0, std::bit_cast<int>(0.125f)}));
    const MaterialTable table = decode(file.bytes()).value().content.materials;
    EXPECT_EQ(table[1].emission, glm::vec3(8));
    EXPECT_EQ(table[1].metallic, 0);
    EXPECT_EQ(std::pair(table[2].metallic, table[2].roughness), std::pair(0.75f, 0.25f));
    EXPECT_EQ(std::tuple(table[3].opacity, table[3].transmission, table[3].ior),
              std::tuple(Opacity::translucent, 0.5f, 1.5f));
    EXPECT_EQ(table[4].emission, glm::vec3(0));
    EXPECT_FLOAT_EQ(table[5].cloudiness, 0.5f);
    EXPECT_EQ(std::pair(table[6].metallic, table[6].roughness), std::pair(0.5f, 0.125f));
}

TEST(Vox, KeepsStrayVoxelsWithAWarning) {
    const std::string file = VoxBuilder().model({1, 1, 1}, {{4, 0, 0, 1}}).bytes() + "\n";
    EXPECT_EQ(solids(file).size(), 1);
    EXPECT_EQ(decode(file).value().warnings.size(), 2);
}

TEST(Vox, NamesWhatIsWrong) {
    const std::string size = VoxBuilder::words({1, 1, 1});
    const std::vector<std::pair<VoxBuilder, const char*>> cases{
        {three_dots().transform(0, 1).group(1, {0}), "cycle"},
        {three_dots().transform(0, 4), "node 4, which is missing"},
        {three_dots().shape(0, {{0, 3}}), "model 3"},
        {three_dots().shape(1, {{0, 0}}), "no root"},
        {three_dots().group(0, {}).group(0, {}), "two nodes"},
        {three_dots().transform(0, 1, {{{"_r", "0"}}}), "rotation"},
        {three_dots().transform(0, 1, {{{"_t", "1 2"}}}), "position"},
        {VoxBuilder().model({1 << 30, 1, 1}, {}), "claims a size"},
        {VoxBuilder().chunk("SIZE", size).chunk("XYZI", VoxBuilder::words({1 << 30, 0})),
         "claims 1073741824 voxels"},
        {VoxBuilder().chunk("SIZE", size), "no voxel list"},
        {VoxBuilder().chunk("XYZI", size), "no size"},
        {VoxBuilder().chunk("nGRP", VoxBuilder::words({0, 0, -1})), "too short"},
        {VoxBuilder().chunk("RGBA", size), "too short"},
        {VoxBuilder().chunk("SIZE", size).chunk("TDCZ", size + "no zlib"), "compressed voxels"},
    };
    for (const auto& [file, words] : cases) EXPECT_TRUE(fails_with(decode(file.bytes()), words));
    EXPECT_TRUE(fails_with(decode(""), "empty"));
    EXPECT_TRUE(fails_with(decode("\x89PNG...."), "no format that Karst reads"));
}

TEST(Vox, RefusesEveryTruncationAndSurvivesDamage) {
    VoxBuilder builder = three_dots();
    builder.transform(0, 1, {{{"_r", "17"}, {"_t", "1 2 3"}}}).group(1, {2}).shape(2, {{0, 1}});
    const std::string file = builder.settings("MATL", 1, {{"_type", "_glass"}, {"_alpha", "0.5"}}).bytes();
    for (std::size_t size = 0; size < file.size(); ++size) EXPECT_FALSE(decode(file.substr(0, size))) << size;
    Random random(1);
    for (int round = 0; round < 1000; ++round) {
        std::string damaged = file;
        for (int i = 0; i <= round % 3; ++i)
            damaged[random.integer(0, static_cast<int>(file.size()))] =
                static_cast<char>(random.integer(0, 256));
        const auto flat =
            decode(damaged).and_then([](const VoxelFile& read) { return read.content.flatten(); });
        if (flat) continue;
        EXPECT_TRUE(std::ranges::all_of(flat.error().message, [](char c) { return c >= ' ' && c <= '~'; }))
            << round;
    }
}

}  // namespace
}  // namespace karst::test
