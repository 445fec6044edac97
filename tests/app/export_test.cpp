// Runs `karst convert` to meshes.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fstream>
#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "app/program.h"
#include "support/mesh_reader.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

class Convert : public ProgramTest {
protected:
    ReadMesh converted(const std::string& input, const std::string& output, const std::string& options = "") {
        EXPECT_EQ(run(fmt::format("convert {} {} --force {}", input, output, options)), 0);
        std::istringstream said(folder.read("err"));
        for (std::string line; std::getline(said, line);)
            EXPECT_TRUE(line.starts_with("karst: note: ")) << line;
        return read_mesh(folder / output);
    }

    void expect_error(const std::string& arguments, int status, const std::string& words) {
        EXPECT_EQ(run("convert " + arguments), status) << arguments;
        const std::string error = folder.read("err");
        EXPECT_NE(error.find(words), std::string::npos) << error;
        EXPECT_EQ(std::ranges::count(error, '\n'), 1) << error;
    }
};

TEST_F(Convert, AVoxelFileKeepsItsHierarchyInGltfAndIsOneSolidElsewhere) {
    folder.write("toy.vox", VoxBuilder()
                                .model({2, 1, 1}, {{0, 0, 0, 36}, {1, 0, 0, 211}})
                                .transform(0, 1)
                                .group(1, {2, 3})
                                .transform(2, 4, {{}}, {{"_name", "fixed"}})
                                .transform(3, 4, {{{"_t", "1 0 0"}}, {{"_f", "1"}, {"_t", "9 0 0"}}},
                                           {{"_name", "moving"}})
                                .shape(4, {{0, 0}})
                                .bytes());
    const ReadMesh both = converted("toy.vox", "a.glb");
    EXPECT_NE(folder.read("a.glb").find("\"animations\""), std::string::npos);
    EXPECT_DOUBLE_EQ(both.volume(), 4);
    EXPECT_EQ(both.triangles.front().node, "/toy/fixed");
    EXPECT_EQ(both.triangles.back().node, "/toy/moving");
    EXPECT_EQ(converted("toy.vox", "a.glb", "--frame 1").high().x, 10);
    EXPECT_EQ(folder.read("a.glb").find("\"animations\""), std::string::npos);
    converted("toy.vox", "a.ply");
    EXPECT_TRUE(said("only one of the 2 frames"));
    EXPECT_DOUBLE_EQ(converted("toy.vox", "a.glb", "--watertight").volume(), 3);
    EXPECT_DOUBLE_EQ(converted("toy.vox", "a.glb", "--region 0,-5,-5,1,5,5").volume(), 1);
    EXPECT_DOUBLE_EQ(converted("toy.vox", "a.obj").volume(), 3);
    EXPECT_EQ(converted("toy.vox", "a.ply", "--origin center --scale 2").low(), glm::dvec3(-3, -1, -1));
}

TEST_F(Convert, TheMesherSuitsTheScene) {
    folder.write("ball.lua",
                 "return scene{ shape = sphere(10):as(material{ name = 'clay' }), smooth = true }");
    const ReadMesh smooth = converted("ball.lua", "a.stl");
    EXPECT_NEAR(smooth.area(), 1256.6, 10);
    EXPECT_NEAR(converted("ball.lua", "a.stl", "--mesher blocks").area(), 1256.6 * 1.5, 30);
    EXPECT_LT(converted("ball.lua", "a.stl", "--simplify 0.2").triangles.size(), smooth.triangles.size());
}

TEST_F(Convert, FindsEditsFarFromTheRestOfAWorld) {
    folder.write("box.lua", "return scene{ shape = box(4, 4, 4):as(material{ name = 'clay' }) }");
    folder.write("edit.lua", "world:add(box(2, 2, 2):translate(1e8, -1e8, 1e8)) world:carve(box(2, 2, 2))");
    ASSERT_EQ(run("convert box.lua w.karst"), 0);
    ASSERT_EQ(run("edit w.karst edit.lua"), 0);
    const ReadMesh mesh = converted("w.karst", "a.ply");
    EXPECT_DOUBLE_EQ(mesh.area(), 6 * (16 + 4 + 4));
    EXPECT_EQ(mesh.high().x, 1e8 + 1);
}

TEST_F(Convert, TheResultDoesNotDependOnThreads) {
    for (const char* options : {"--mesher blocks --watertight", "--mesher smooth --simplify 0.2"}) {
        const auto bytes = [&](int threads) {
            EXPECT_EQ(
                run(fmt::format("convert village a.glb --force --region -20,-4,-20,20,20,20 {} --threads {}",
                                options, threads)),
                0);
            return folder.read("a.glb");
        };
        EXPECT_TRUE(bytes(1) == bytes(3)) << options;
    }
}

TEST_F(Convert, RefusesWhatItCannotDo) {
    expect_error("demo a.glb", 2, "needs --region");
    expect_error("room a.fbx", 2, ".glb, .obj, .ply or .stl");
    expect_error("room a.karst --watertight", 2, "--watertight is for meshes");
    expect_error("room a.glb --scale 0", 2, "--scale");
    expect_error("room a.glb --mesher round", 2, "blocks");
    expect_error("empty a.glb", 1, "a.glb: there is no surface");
    expect_error("demo a.glb --region -9999999,0,-9999999,9999999,9,9999999", 1, "the region is too large");
    // As on a full disk.
    environment = "ulimit -f 8;";
    expect_error("village a.obj --region -20,-4,-20,20,20,20", 1, "a.obj: cannot write");
    environment = "";
    EXPECT_EQ(folder.file_count(), 2);  // What it printed.
    folder.write("a.mtl", "mine");
    expect_error("room a.obj", 1, "a.mtl: it already exists");
}

TEST_F(Convert, TheCorpusBecomesClosedSolidsOfTheRightVolume) {
    std::ifstream file(KARST_CORPUS "/expected.json");
    if (!file) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    const nlohmann::json answers = nlohmann::json::parse(file);
    int checked = 0;
    for (const auto& [name, expected] : answers.items()) {
        const double voxels = expected.value("voxels", 0.0);
        // The large ones would take most of the time.
        if (!name.starts_with("vox/") || voxels == 0 || voxels > 30'000) continue;
        SCOPED_TRACE(name);
        const ReadMesh mesh = converted(fmt::format("'{}/{}'", KARST_CORPUS, name), "a.stl");
        EXPECT_EQ(mesh.faulty_edges(), 0);
        EXPECT_NEAR(mesh.volume() / voxels, 1, 1e-4);
        ++checked;
    }
    EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace karst::test
