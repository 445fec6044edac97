// PLY meshes, point clouds and Gaussian splats.
#include "formats/grids/samples.h"
#include "karst/formats/mesh_file.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

constexpr const char* square_corners = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n";

Cells ply_cells(const std::string& bytes, const ReadOptions& options = {}) {
    return colors_of(good(decode(bytes, options)).content);
}

Cells square_of(const std::string& color) {
    return {{{0, 0, 0}, color}, {{1, 0, 0}, color}, {{0, 1, 0}, color}, {{1, 1, 0}, color}};
}

std::string with_line_ending(const std::string& text, const std::string& ending) {
    std::string changed;
    for (const char c : text) changed += c == '\n' ? ending : std::string(1, c);
    return changed;
}

std::string ply_cloud(const std::vector<glm::dvec3>& points, const std::string& comment = "") {
    std::string body;
    for (const glm::dvec3 p : points) body += fmt::format("{:.4f} {:.4f} {:.4f}\n", p.x, p.y, p.z);
    return ply_file(comment + ply_vertices(static_cast<int>(points.size())), body);
}

TEST(Ply, ReadsBothByteOrders) {
    for (const bool big : {false, true}) {
        const VoxelFile file = good(decode(binary_ply_square(big), {.resolution = 2}));
        EXPECT_EQ(colors_of(file.content), square_of("0a80ff"));
        EXPECT_EQ(file.kind, FileKind::mesh);
    }
}

TEST(Ply, ReadsAnyLineEndingAndAByteOrderMark) {
    const std::string text = ply_file("comment end_header\n" + ply_vertices(4) + ply_faces(1) + ply_colors(),
                                      square_corners + std::string("\n4 0 1 2 3 1 2 3\n"));
    for (const char* const ending : {"\n", "\r\n", "\r", " \n"}) {
        for (const char* const mark : {"", "\xEF\xBB\xBF"}) {
            EXPECT_EQ(ply_cells(mark + with_line_ending(text, ending), {.resolution = 2}),
                      square_of("010203"));
            // The body starts with the byte of a line feed.
            const std::string header =
                ply_file(ply_vertices(1, "uchar") + ply_colors(), "", "binary_big_endian");
            EXPECT_EQ(ply_cells(mark + with_line_ending(header, ending) + "\n\n\n\1\2\3"),
                      (Cells{{{0, 0, 0}, "010203"}}));
        }
    }
}

TEST(Ply, KnowsWhatWhiteIsInEachType) {
    for (const auto& [type, values] : {std::pair("uchar", "255 128 0"),
                                       {"float", "1 0.502 0"},
                                       {"double", "255 128 0"},
                                       {"ushort", "65535 32896 0"},
                                       {"ushort", "255 128 0"}})
        EXPECT_EQ(
            ply_cells(ply_file(ply_vertices(1) + ply_colors(type), std::string("5 5 5 ") + values)).at({}),
            "ff8000")
            << type;
    EXPECT_EQ(ply_cells(ply_file(ply_vertices(1) + ply_colors(), "0 0 0 1 1 0")).at({}), "010100");
}

TEST(Ply, ReadsConcavePolygonsAndStrips) {
    const Cells ell = ply_cells(
        ply_file(ply_faces(1) + ply_vertices(6), "6 0 1 2 3 4 5\n2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0"),
        {.resolution = 2});
    EXPECT_EQ(ell.size(), 3U);
    EXPECT_FALSE(ell.contains({1, 1, 0}));
    const auto strips = [](const char* list) {
        return ply_cells(
                   ply_file(ply_vertices(4) + "element tristrips 1\nproperty list int int vertex_indices\n",
                            std::string(square_corners) + list),
                   {.resolution = 4})
            .size();
    };
    EXPECT_EQ(strips("4 0 1 3 2"), 16U);
    EXPECT_EQ(strips("6 0 1 3 -1 2 1"), 10U);
}

TEST(Ply, ReadsATextureByVertexOrByCorner) {
    const ScratchFolder folder;
    folder.write("my skin.png", png(1, 2, 8, {255, 0, 0, 0, 0, 255}));
    folder.write("a.ply", ply_file("comment TextureFile my skin.png\n" + ply_vertices(4) +
                                       "property float s\nproperty float t\n" + ply_faces(1),
                                   "0 0 0 0 0\n2 0 0 1 0\n2 2 0 1 1\n0 2 0 0 1\n4 0 1 2 3\n"));
    folder.write("b.ply", ply_file("comment TextureFile other.png\ncomment TextureFile my skin.png\n" +
                                       ply_vertices(4) + ply_faces(1) +
                                       "property list uchar float texcoord\nproperty int texnumber\n",
                                   square_corners + std::string("4 0 1 2 3 8 0 0 1 0 1 1 0 1 1\n")));
    for (const char* const name : {"a.ply", "b.ply"}) {
        const VoxelFile file = good(read_voxel_file(folder / name, {.resolution = 2}));
        EXPECT_EQ(colors_of(file.content).at({0, 0, 0}), "0000ff");
        EXPECT_EQ(colors_of(file.content).at({1, 1, 0}), "ff0000");
        EXPECT_EQ(file.side_files.size(), 1U);
    }
    EXPECT_EQ(good(decode(folder.read("a.ply"), {.resolution = 2})).warnings.size(), 1U);
}

TEST(Ply, KarstsOwnExportComesBack) {
    MeshContent content;
    Volume voxels;
    fill(voxels, {{0, 0, 0}, {3, 1, 2}},
         content.materials.add({.name = "red", .color = to_linear({200, 30, 10})}).value());
    voxels.set({2, 1, 0}, content.materials
                              .add({.name = "blue",
                                    .color = to_linear({20, 60, 220}),
                                    .opacity = Opacity::translucent,
                                    .transmission = 0.5f})
                              .value());
    content.terrain = VoxelSource::of(voxels);
    const ScratchFolder folder;
    for (const bool watertight : {false, true}) {
        ASSERT_TRUE(write_mesh(folder / "a.ply", content, {.watertight = watertight, .replace = true}));
        const ModelSet back = good(read_voxel_file(folder / "a.ply", {.resolution = 3})).content;
        EXPECT_EQ(colors_of(back), colors_of(ModelSet::of(voxels, content.materials)));
        if (watertight) continue;  // Such a mesh is opaque.
        const Material& glass = back.materials[back.models[0].get({2, 1, 0})];
        EXPECT_EQ(glass.opacity, Opacity::translucent);
        EXPECT_NEAR(glass.transmission, 0.5, 0.01);
    }
}

TEST(PointCloud, IsBinnedWithMeanColours) {
    const VoxelFile file =
        good(decode(ply_file(ply_vertices(4) + ply_colors(),
                             "0 0 0 255 0 0\n0.3 0.1 0 0 0 255\nnan 0 0 9 9 9\n1 0.7 0.2 1 2 3\n"),
                    {.resolution = 2}));
    // Half of the light is 0xbc in sRGB.
    EXPECT_EQ(colors_of(file.content), (Cells{{{0, 0, 0}, "bc00bc"}, {{1, 1, 0}, "010203"}}));
    EXPECT_EQ(file.left_out.at(0), "points with no finite position (1)");
}

TEST(PointCloud, KeepsTheGridThatItLiesOn) {
    for (const double step : {1.0, 2.0, 0.1, 1.0 / 128}) {
        std::vector<glm::dvec3> points;
        points.reserve(300);
        for (int i = 0; i < 300; ++i) points.push_back(glm::dvec3(i, i / 50, i / 70) * step - 3.3);
        const Cells cells = ply_cells(ply_cloud(points));
        ASSERT_EQ(cells.size(), 300U) << step;
        for (int i = 0; i < 300; ++i) EXPECT_TRUE(cells.contains({i, i / 50, i / 70}));
        EXPECT_EQ(ply_cells(ply_cloud(points), {.resolution = 3}).size(), 3U);
    }
}

TEST(PointCloud, AScanRoundedToMillimetresIsNoGrid) {
    Random random(3);
    std::vector<glm::dvec3> points(2000);
    for (glm::dvec3& point : points) point = glm::dvec3(random.voxel({{}, {900, 900, 900}}).vec()) / 1000.0;
    const auto size = good(decode(ply_cloud(points))).content.models[0].bounds().size();
    EXPECT_EQ(std::max({size.x, size.y, size.z}), 128);
}

TEST(PointCloud, MagicaVoxelsHasZUpAndKeepsItsGaps) {
    const std::string bytes = ply_cloud({{-100, 0, 0}, {100, 10, 20}}, "comment : MagicaVoxel @ Ephtracy\n");
    EXPECT_TRUE(ply_cells(bytes).contains({0, 0, 10}));
    EXPECT_TRUE(ply_cells(bytes).contains({200, 20, 0}));
    EXPECT_TRUE(ply_cells(bytes, {.z_up = false}).contains({200, 10, 20}));
    EXPECT_TRUE(ply_cells(ply_cloud({{0, 0, 0}, {0, 0, 5}}, "comment Generated from Goxel 0.11.0\n"))
                    .contains({0, 5, 0}));
    EXPECT_TRUE(ply_cells(ply_cloud({{0, 0, 0}, {0, 0, 5}}, "comment Generated from Goxel 0.12.0\n"))
                    .contains({0, 0, 5}));
}

TEST(PointCloud, CanBeFilled) {
    const std::string bytes =
        ply_cloud({{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}});
    EXPECT_EQ(ply_cells(bytes).size(), 6U);
    EXPECT_TRUE(ply_cells(bytes, {.fill = true}).contains({1, 1, 1}));
}

TEST(PointCloud, SplatsTakeTheirBaseColour) {
    // The constant harmonic is 1 / (2 * sqrt(pi)), so sqrt(pi) adds a half.
    const VoxelFile file = good(decode(ply_file(
        ply_vertices(2) +
            "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float opacity\n",
        "0 0 0 1.77245 0.354 -9 0\n50 0 0 0 0 0 -5\n")));
    EXPECT_EQ(colors_of(file.content), (Cells{{{0, 0, 0}, "ff9900"}}));
    EXPECT_EQ(file.left_out.at(0), "splats under a tenth opaque (1)");
}

TEST(Ply, NamesWhatIsWrongOrLeftOut) {
    const std::string triangle = ply_vertices(3) + ply_faces(1);
    for (const auto& [bytes, words] : std::map<std::string, std::string>{
             {ply_file(triangle, "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n"),
              "line 13: face 1 of 1: it names vertex 3"},
             {ply_file(triangle, "0 0 0\n1,5 0 0\n0 1 0\n3 0 1 2\n"),
              "line 11: vertex 2 of 3: '1,5' is not a number"},
             {ply_file(triangle, "0 0 0\n1 0\n0 1 0\n3 0 1 2\n"), "a number is missing"},
             {ply_file(triangle, "0 0 0\n1 0 0\n0 1 0\n-3 0 1 2\n"), "a list has the length -3"},
             {ply_file(triangle, "0 0 0\n1 0 0\n0 1 0\n999999999 0\n"), "cut short"},
             {ply_file(ply_vertices(2000000000), "0 0 0"), "no room for 2000000000"},
             {ply_file(ply_vertices(1, "half"), "0 0 0"), "line 4: 'half' is not a type"},
             {ply_file("element vertex 1\nproperty float x\n", "0"), "x, y and z"},
             {ply_file("element vertex 1\nproperty uint packed_position\n", "0"), "compressed Gaussian"},
             {ply_file(ply_vertices(1) + "element\xC2\xA0"
                                         "face 1\n",
                       "0 0 0"),
              "is not a keyword"},
             {ply_file(ply_vertices(0), ""), "no vertices"}})
        EXPECT_TRUE(fails_with(decode(bytes), words));
    const VoxelFile file =
        good(decode(ply_file(ply_vertices(1) + "element edge 1\nproperty int a\n", "0 0 0\n0\n0\n")));
    EXPECT_EQ(file.left_out.at(0), "'edge' elements (1)");
    EXPECT_EQ(file.warnings.size(), 1U);
}

TEST(Ply, RefusesEveryTruncation) {
    for (const std::string& bytes : ply_samples()) {
        EXPECT_TRUE(decode(bytes, {.resolution = 4}));
        for (std::size_t size = 0; size < bytes.size(); ++size)
            EXPECT_FALSE(decode(bytes.substr(0, size), {.resolution = 4})) << bytes.substr(0, size);
    }
}

}  // namespace
}  // namespace karst::test
