// Goxel projects and binvox grids. Goxel's (x, y, z) is Karst's (x, z, -1 - y).
#include "formats/grids/samples.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

std::string red_and_green_block() {
    return gox_block(
        {{{1, 2, 3}, {255, 0, 0, 255}}, {{2, 2, 3}, {0, 255, 0, 127}}, {{3, 2, 3}, {0, 0, 255, 126}}});
}

std::string shape_layer(const std::string& shape, std::array<float, 3> half_size, std::array<float, 3> middle,
                        int mode = 0, const std::string& color = "\1\2\3\xFF") {
    return gox_layer({}, {{"shape", shape},
                          {"color", color},
                          {"mode", gox_int(mode)},
                          {"mat", gox_matrix(half_size, middle)}});
}

Cells gox_cells(const std::vector<std::string>& chunks, int version = 2) {
    return colors_of(good(decode(gox_file(chunks, version))).content);
}

TEST(Goxel, LayersAreNamedNodesWithZUp) {
    const std::string bytes = gox_file(
        {gox_chunk("PREV", "?"), red_and_green_block(), gox_block({{{1, 2, 3}, {9, 9, 9, 255}}}),
         gox_layer({{0, 16, -16, 32}}, {{"name", "under"}, {"mat", gox_matrix({1, 1, 1}, {50, 0, 0})}}),
         gox_layer({{1, 16, -16, 32}}, {{"name", "over"}}),
         gox_layer({{0, 0, 0, 0}}, {{"name", "off"}, {"visible", {'\0'}}}), gox_chunk("CAMR", ""),
         gox_chunk("LIGH", "")});
    for (const std::string& form : {bytes, gzip(bytes)}) {
        const VoxelFile file = good(decode(form));
        EXPECT_EQ(colors_of(file.content), (Cells{{{17, 35, 13}, "090909"}, {{18, 35, 13}, "00ff00"}}));
        ASSERT_EQ(file.content.nodes.size(), 3U);
        EXPECT_EQ(file.content.nodes[1].name, "over");
        EXPECT_TRUE(file.content.nodes[2].hidden);
        EXPECT_NE(file.content.models[2].get({1, 3, -3}), air);
        EXPECT_EQ(file.left_out, (std::vector<std::string>{"cameras (1)", "the light"}));
    }
}

TEST(Goxel, Version1GivesTheMiddlesOfBlocks) {
    EXPECT_EQ(gox_cells({red_and_green_block(), gox_layer({{0, 6, 0, 14}})}, 1),
              (Cells{{{-1, 9, 5}, "ff0000"}, {{0, 9, 5}, "00ff00"}}));
}

TEST(Goxel, AClonesMatrixMovesTheIndicesOfItsBase) {
    const std::string base = gox_layer({{0, 0, 0, 0}}, {{"id", gox_int(7)}, {"visible", {'\0'}}});
    // A quarter turn about Z and a move: (x, y, z) becomes (10 - y, x, z + 1).
    const std::string turn = little_endian<float>({0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 10, 0, 1, 1});
    for (const int material : {-1, 5}) {
        const std::string clone =
            gox_layer({}, {{"base_id", gox_int(7)}, {"mat", turn}, {"material", gox_int(material)}});
        const VoxelFile file = good(decode(gox_file({red_and_green_block(), clone, base})));
        EXPECT_EQ(colors_of(file.content), (Cells{{{8, 4, -2}, "ff0000"}, {{8, 4, -3}, "00ff00"}}));
        EXPECT_EQ(file.content.models.size(), material == -1 ? 1U : 2U);
    }
    const Cells stretched =
        gox_cells({red_and_green_block(), base,
                   gox_layer({}, {{"base_id", gox_int(7)}, {"mat", gox_matrix({3, 1, 1}, {0, 0, 0})}})});
    EXPECT_EQ(stretched.size(), 6U);
    EXPECT_EQ(stretched.at({2, 3, -3}), "ff0000");
    EXPECT_EQ(stretched.at({7, 3, -3}), "00ff00");
    EXPECT_EQ(
        good(decode(gox_file({gox_layer({}, {{"name", "lost"}, {"base_id", gox_int(3)}})}))).warnings.size(),
        1U);
}

TEST(Goxel, ShapesFillTheirBoxesInsideTheImage) {
    EXPECT_EQ(gox_cells({shape_layer("cube", {2, 1.5f, 1}, {0, 0, 0})}).size(), 4U * 3 * 2);
    // Of the 64 centres in its box, a sphere of radius 2 holds those with at most one coordinate of 1.5.
    EXPECT_EQ(gox_cells({shape_layer("sphere", {2, 2, 2}, {0, 0, 0})}).size(), 8U + 24);
    const Cells cylinder = gox_cells({shape_layer("cylinder", {2, 2, 3}, {0, 0, 0})});
    EXPECT_EQ(cylinder.size(), 12U * 6);
    EXPECT_EQ(cylinder.at({0, 2, 0}), "010203");
    EXPECT_EQ(gox_cells({gox_chunk("IMG ", "", {{"box", gox_matrix({1, 1, 2}, {0, 0, 2})}}),
                         shape_layer("cube", {9000, 9000, 9000}, {0, 0, 0})})
                  .size(),
              16U);
}

TEST(Goxel, ModesActOnTheLayersBelow) {
    const auto with_mode = [](int mode) {
        return gox_cells({red_and_green_block(), gox_layer({{0, 0, 0, 0}}),
                          shape_layer("cube", {2, 9, 9}, {0, 0, 0}, mode)});
    };
    EXPECT_EQ(with_mode(1), (Cells{{{2, 3, -3}, "00ff00"}}));
    EXPECT_EQ(with_mode(5), (Cells{{{1, 3, -3}, "ff0000"}}));
    EXPECT_EQ(with_mode(3), (Cells{{{1, 3, -3}, "010203"}, {{2, 3, -3}, "00ff00"}}));
}

TEST(Goxel, ALayersMaterialFinishesItsColours) {
    const auto material_with = [](const GoxEntries& entries) {
        const ModelSet set = good(decode(gox_file({gox_block({{{0, 0, 0}, {255, 255, 0, 255}}}),
                                                   gox_chunk("MATE", ""), gox_chunk("MATE", "", entries),
                                                   gox_layer({{0, 0, 0, 0}}, {{"material", gox_int(1)}})})))
                                 .content;
        return set.materials[set.models[0].get({0, 0, -1})];
    };
    const auto floats = little_endian<float>;
    const Material metal = material_with({{"metallic", floats({0.9f})}, {"roughness", floats({0.3f})}});
    EXPECT_EQ(metal.metallic, 0.9f);
    EXPECT_EQ(metal.roughness, 0.3f);
    EXPECT_EQ(material_with({{"metallic", floats({0.2f})}, {"roughness", floats({0.5f})}}).metallic, 0);
    const Material lamp =
        material_with({{"color", floats({1, 0.21586f, 1, 1})}, {"emission", floats({3, 0.64758f, 3})}});
    EXPECT_EQ(hex_of(lamp), "ff8000");
    EXPECT_LT(glm::distance(lamp.emission, glm::vec3(3, 0.64758f, 0)), 1e-3);
    const Material glass = material_with({{"color", floats({1, 1, 1, 0.25f})}});
    EXPECT_EQ(glass.opacity, Opacity::translucent);
    EXPECT_EQ(glass.transmission, 0.75f);
}

TEST(Goxel, RefusesWhatIsBrokenOrTooLarge) {
    const auto refuses = [](const std::vector<std::string>& chunks, std::string_view words) {
        return fails_with(decode(gox_file(chunks)), words);
    };
    EXPECT_TRUE(fails_with(decode(gox_file({}, 3)), "version 3"));
    EXPECT_TRUE(refuses({gox_layer({{0, 0, 0, 0}})}, "names block 0, but there are 0"));
    EXPECT_TRUE(refuses({gox_chunk("BL16", png(1, 1, 8, {0})), gox_layer({{0, 0, 0, 0}})}, "1x1"));
    EXPECT_TRUE(refuses({red_and_green_block(), gox_layer({{0, 1 << 30, 0, 0}})}, "from the origin"));
    EXPECT_TRUE(refuses({gox_chunk("LAYR", gox_int(1 << 30))}, "more blocks than its chunk"));
    EXPECT_TRUE(refuses({gox_layer({}, {{"id", gox_int(1)}, {"base_id", gox_int(1)}})}, "clone of itself"));
    EXPECT_TRUE(refuses({shape_layer("cube", {9000, 9000, 9000}, {0, 0, 0})}, "more than 16384 blocks"));
    EXPECT_TRUE(refuses({shape_layer("torus", {1, 1, 1}, {0, 0, 0})}, "unknown shape 'torus'"));
    EXPECT_TRUE(refuses(std::vector(4097, gox_layer({})), "more than 4096 layers"));
}

TEST(Goxel, RefusesEveryTruncationButThoseBetweenItsLastChunks) {
    std::vector<int> whole_files;
    for (const std::string& bytes : gox_samples()) {
        whole_files.push_back(0);
        for (std::size_t size = 0; size <= bytes.size(); ++size)
            whole_files.back() += decode(bytes.substr(0, size)) ? 1 : 0;
    }
    // The format has no mark for its end, so a file may end after any chunk from its first layer on.
    EXPECT_EQ(whole_files, (std::vector{1, 6}));
}

TEST(Binvox, YRunsFastestAndThenZ) {
    // The sides are 2 along X, 3 along Z and 4 along Y, so cells 7 and 8 lie in two columns.
    const VoxelFile file = good(decode(binvox_file(1, "2 3 4", {0, 7, 1, 2, 0, 0, 0, 4, 1, 1, 0, 10})));
    EXPECT_EQ(names_of(file.content),
              (Cells{{{0, 3, 1}, "value-1"}, {{0, 0, 2}, "value-1"}, {{1, 1, 0}, "value-1"}}));
    EXPECT_EQ(file.content.canvases.at(0), (Box{{}, {2, 4, 3}}));
}

TEST(Binvox, Version2KeepsItsValuesApart) {
    const ModelSet set = good(decode("#binvox 2\r\n# A note\r\ndim 1 1 2\r\ndata\r\n\x0A\1\xFF\1")).content;
    EXPECT_EQ(names_of(set), (Cells{{{0, 0, 0}, "value-10"}, {{0, 1, 0}, "value-255"}}));
    EXPECT_NE(set.materials[1].color, set.materials[2].color);
}

TEST(Binvox, RefusesWhatIsBrokenCutShortOrTooLarge) {
    EXPECT_TRUE(fails_with(decode(binvox_file(3, "1 1 1", {1, 1})), "version '3'"));
    EXPECT_TRUE(fails_with(decode(binvox_file(1, "1 1", {1, 1})), "three whole numbers"));
    EXPECT_TRUE(fails_with(decode(binvox_file(1, "1 1 1", {1, 2})), "more than the 1 cells"));
    EXPECT_TRUE(fails_with(decode(binvox_file(1, "1 1 9999999", {1, 2})), "a side is from 0 to"));
    EXPECT_TRUE(fails_with(decode(binvox_file(1, "99999 99999 99999", {1, 2})), "cut short"));
    EXPECT_TRUE(fails_with(decode("#binvox 1\ndata\n"), "no 'dim'"));
    for (const std::string& bytes : binvox_samples()) {
        EXPECT_TRUE(decode(bytes));
        for (std::size_t size = 0; size < bytes.size(); ++size)
            EXPECT_FALSE(decode(bytes.substr(0, size))) << size;
    }
}

}  // namespace
}  // namespace karst::test
