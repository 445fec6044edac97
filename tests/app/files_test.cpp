// Runs `karst` on other programs' files, one and many at a time.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "app/program.h"
#include "support/file_builders.h"
#include "support/mesh_reader.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

using nlohmann::json;

class Files : public ProgramTest {
protected:
    json info(const std::string& arguments) {
        EXPECT_EQ(run("info --json " + arguments), 0) << folder.read("err");
        return json::parse(folder.read("out"));
    }

    bool has(const std::string& name) { return exists(folder / name); }

    /// Writes crate.obj, with a library of materials that names a texture.
    void write_crate(const std::string& library, const std::string& texture) {
        folder.write(library, "newmtl wood\nmap_Kd " + texture);
        folder.write("crate.obj",
                     "mtllib " + library + "\nusemtl wood\nv 0 0 0\nv 2 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1");
    }

    /// Through `.vox` and `.karst`.
    void expect_safe_trips(const std::string& input) {
        const json before = info(input);
        for (const std::string output : {"copy.vox", "copy.karst"}) {
            ASSERT_EQ(run(fmt::format("convert {} {} --force", input, output)), 0) << folder.read("err");
            const json after = info(output);
            for (const char* const key : {"voxels", "min", "size", "centroid"})
                EXPECT_EQ(after[key], before[key]) << output << key;
            if (before["colours"] > 255 && output == "copy.vox") continue;
            for (const char* const key : {"colours", "mean_rgb"})
                EXPECT_EQ(after[key], before[key]) << output << key;
        }
    }

    const std::string dot = qubicle({}, {{"dot", {1, 1, 1}, {}, {0xFF0000FF}}});
};

TEST_F(Files, TheSmallerCorpusFilesSurviveATrip) {
    std::ifstream file(KARST_CORPUS "/expected.json");
    if (!file) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    const json answers = json::parse(file);
    ASSERT_FALSE(answers.empty());
    for (const auto& [name, expected] : answers.items()) {
        SCOPED_TRACE(name);
        // The few largest would take minutes under the sanitizers.
        if (expected["voxels"] < 100000) expect_safe_trips(fmt::format("'{}/{}'", KARST_CORPUS, name));
    }
}

TEST_F(Files, EachCorpusVoxComesBackAsAnEqualAsset) {
    if (!std::filesystem::exists(KARST_CORPUS "/vox")) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    for (const auto& entry : std::filesystem::directory_iterator(KARST_CORPUS "/vox")) {
        if (entry.path().extension() != ".vox" || entry.file_size() > 400000) continue;
        SCOPED_TRACE(entry.path());
        const ModelSet original = good(read_voxel_file(entry.path())).content;
        ASSERT_TRUE(write_vox(folder / "copy.vox", original, {.replace = true}));
        ModelSet copy = good(read_voxel_file(folder / "copy.vox")).content;
        for (const int frame : {0, 3}) EXPECT_EQ(names_of(copy, frame), names_of(original, frame));
        for (MaterialId id = 1; id < 256; ++id) ASSERT_EQ(copy.materials[id], original.materials[id]) << id;
        for (const ForeignData& kept : original.foreign)
            EXPECT_GT(std::ranges::count(copy.foreign, kept), 0) << kept.kind;
        EXPECT_EQ(copy.range, original.range);
        if (original.layers.empty())
            continue;  // Such a file gains a layer, and one with no graph gains that too.
        EXPECT_EQ(copy.layers, original.layers);
        EXPECT_TRUE(copy.nodes == original.nodes);
        EXPECT_EQ(copy.canvases, original.canvases);
    }
}

TEST_F(Files, BarriersAreCountedButAreInNoPictureMeshOrVox) {
    folder.write("caged.nbt",
                 structure({{{0, 0, 0}, "stone"}, {{9, 9, 9}, "barrier"}, {{1, 0, 0}, "light"}}));
    folder.write("plain.nbt", structure({{{0, 0, 0}, "stone"}}));
    EXPECT_EQ(info("caged.nbt")["voxels"], 3);
    ASSERT_EQ(run("convert caged.nbt caged.karst"), 0);
    for (const std::string input : {"caged.nbt", "caged.karst"}) {
        ASSERT_EQ(run(fmt::format("convert {} out.vox --force", input)), 0);
        EXPECT_EQ(info("out.vox")["voxels"], 1);
        ASSERT_EQ(run(fmt::format("convert {} out.schem --force", input)), 0);
        EXPECT_EQ(info("out.schem")["voxels"], 3);
        for (const std::string output : {"out.stl", "out.obj", "out.glb"}) {
            ASSERT_EQ(run(fmt::format("convert {} {} --force", input, output)), 0);
            EXPECT_NEAR(read_mesh(folder / output).volume(), 1, 1e-6) << input << output;
        }
    }
    for (const std::string how : {"--renderer sprites", "--samples 1 --device cpu"}) {
        ASSERT_EQ(run("render caged.nbt plain.nbt -o pictures --size 32x32 " + how), 0) << folder.read("err");
        EXPECT_EQ(folder.read("pictures/caged.png"), folder.read("pictures/plain.png")) << how;
    }
}

TEST_F(Files, PlacedBuildsKeepTheirBlocksInASchematic) {
    folder.write("a.nbt", structure({{{0, 0, 0}, "mossy_cobblestone"}, {{1, 0, 0}, "oak_stairs[half=top]"}}));
    folder.write("b.nbt", structure({{{0, 0, 0}, "oak_stairs[half=top]"}, {{1, 0, 0}, "mossy_cobblestone"}}));
    folder.write(
        "both.lua",
        "return scene{ shape = stamp('a.nbt'), models = { { model = model('a.nbt'), position = {0, 2, 0} }, "
        "{ model = model('b.nbt'), position = {0, 4, 0} } } }");
    ASSERT_EQ(run("convert both.lua both.schem"), 0) << folder.read("err");
    std::map<std::string, int> counts;
    for (const auto& [p, name] : names_of(good(read_voxel_file(folder / "both.schem")).content))
        ++counts[name];
    EXPECT_EQ(counts, (std::map<std::string, int>{{"mossy_cobblestone", 3}, {"oak_stairs[half=top]", 3}}));
}

TEST_F(Files, AVoxIsMovedIntoTheEditorsWorldWhereItFits) {
    folder.write("far.qb", qubicle({}, {{"far", {2, 1, 1}, {5000, 7, -3000}, {0xFF0000FF, 0xFF0000FF}}}));
    ASSERT_EQ(run("convert far.qb far.vox"), 0);
    EXPECT_TRUE(said("moved by -5001,0,3000"));
    EXPECT_EQ(info("far.vox")["min"], json({-1, 7, 0}));
    folder.write("wide.nbt", structure({{{0, 0, 0}, "stone"}, {{2000, 0, 0}, "stone"}}));
    ASSERT_EQ(run("convert wide.nbt wide.vox"), 0);
    EXPECT_TRUE(said("does not fit"));
    EXPECT_EQ(info("wide.vox")["min"], json({0, 0, 0}));
}

TEST_F(Files, EveryCommandSaysWhatIsLeftOut) {
    folder.write("a.nbt", structure({{{0, 0, 0}, "stone"}}));
    folder.write("a.lua", "return scene{ shape = stamp('a.nbt') }");
    for (const char* const command :
         {"info a.nbt", "render a.nbt -o a.png --renderer sprites", "convert a.nbt a.obj", "info a.lua"}) {
        ASSERT_EQ(run(command), 0) << folder.read("err");
        EXPECT_TRUE(said("left out entities (1)")) << command;
    }
    folder.write("a.vox", VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 1}}).settings("rCAM", 0, {}).bytes());
    ASSERT_EQ(run("convert a.vox b.glb"), 0);
    EXPECT_TRUE(said("left out cameras"));
    ASSERT_EQ(run("convert a.vox b.vox"), 0);
    EXPECT_EQ(folder.read("err"), "");
}

TEST_F(Files, AnStlHasZUpUnlessTheOptionSaysOtherwise) {
    folder.write("post.qb",
                 qubicle({}, {{"post", {1, 4, 1}, {}, std::vector<std::uint32_t>(4, 0xFF0000FF)}}));
    ASSERT_EQ(run("convert post.qb z.stl"), 0);
    ASSERT_EQ(run("convert post.qb y.stl --up y"), 0);
    EXPECT_EQ(folder.read("err"), "");
    EXPECT_EQ(info("z.stl --resolution 4")["size"], json({1, 4, 1}));
    EXPECT_EQ(info("z.stl --resolution 4 --up y")["size"], json({1, 1, 4}));
    EXPECT_EQ(info("y.stl --resolution 4 --up y")["size"], json({1, 4, 1}));
}

TEST_F(Files, BlocksFarApartConvertAndRender) {
    folder.write("far.nbt", structure({{{0, 0, 0}, "oak_slab"}, {{100000, 100000, 100000}, "glowstone"}}));
    expect_safe_trips("far.nbt");
    EXPECT_EQ(info("far.nbt")["block_types"], 2);
    EXPECT_EQ(run("render far.nbt copy.vox copy.karst -o pictures --size 8x8 --samples 1 --device cpu"), 0);
    EXPECT_EQ(run("convert far.nbt far.vox"), 0);
    EXPECT_TRUE(said("left out entities (1)"));
    EXPECT_TRUE(said("shapes other than cubes, textures"));
}

TEST_F(Files, ABatchGoesOnPastABadInput) {
    std::filesystem::create_directory(folder / "more");
    for (const char* const name : {"a.qb", "a.QB", "more/a.qb", "b \xC3\xA4.qb"}) folder.write(name, dot);
    folder.write("bad.vox", "VOX ");
    EXPECT_EQ(run("convert bad.vox a.qb a.QB more/a.qb missing b*.qb new/ --to VOX"), 1);
    EXPECT_TRUE(said("bad.vox: the file is cut short"));
    EXPECT_TRUE(said("2 of 6 inputs failed"));
    for (const char* const name : {"new/a.qb.vox", "new/a.QB.vox", "new/a.qb-2.vox", "new/b \xC3\xA4.vox"})
        EXPECT_TRUE(has(name)) << name;
    EXPECT_EQ(run("convert a.qb new"), 0);
    EXPECT_TRUE(has("new/a.karst"));
    EXPECT_EQ(run("render bad.vox a.qb -o new --size 8x8 --samples 1 --device cpu"), 1);
    EXPECT_TRUE(has("new/a.png"));
}

TEST_F(Files, AnInputIsNeverReplaced) {
    const std::string picture = png(1, 1, 8, {9});
    folder.write("a.png", picture);
    folder.write("a.qb", dot);
    folder.write("b.vox", dot);
    EXPECT_EQ(run("render a.png -o ."), 1);
    EXPECT_EQ(run("render a.png -o a.png"), 1);
    EXPECT_EQ(run("render a.qb --color-map a.png -o ."), 1);
    EXPECT_EQ(run("render a.qb --palette a.png -o a.png"), 1);
    EXPECT_TRUE(said("it is an input too"));
    folder.write("s.lua", "return scene{ shape = stamp('b.vox') }");
    EXPECT_EQ(run("convert s.lua b.vox --force"), 1);
    EXPECT_EQ(run("convert a.png a.qb b.vox --force"), 2);
    EXPECT_EQ(folder.read("a.png"), picture);
    EXPECT_EQ(folder.read("b.vox"), dot);
}

TEST_F(Files, NeitherATextureNorAFrameIsReplaced) {
    const std::string picture = png(1, 1, 8, {9});
    folder.write("crate.png", picture);
    folder.write("walk-0001.png", picture);
    write_crate("crate.mtl", "crate.png");
    folder.write("s.lua", "return scene{ shape = stamp('crate.obj') }");
    for (const std::string input : {"crate.obj", "s.lua"}) {
        EXPECT_EQ(run("render " + input + " -o crate.png --force"), 1);
        EXPECT_TRUE(said("it is an input too"));
    }
    EXPECT_EQ(run("render walk-0001.png -o walk.png --renderer sprites --turntable 2"), 1);
    EXPECT_TRUE(said("walk-0001.png: it is an input too"));
    EXPECT_EQ(run("render walk-0001.png -o walk.png --renderer sprites --turntable 2 --sheet"), 0);
    EXPECT_EQ(folder.read("crate.png"), picture);
    EXPECT_EQ(folder.read("walk-0001.png"), picture);
}

TEST_F(Files, ABatchSparesWhatItsOtherInputsRead) {
    const std::string picture = png(1, 1, 8, {9});
    folder.write("wood.png", picture);
    folder.write("wood-0001.png", picture);
    folder.write("wood.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3");
    write_crate("crate.mtl", "wood.png");
    folder.write("broken.lua", "stamp('crate.obj') error('unfinished')");
    const std::string options = " -o . --renderer sprites --resolution 4 --force";
    for (const char* const inputs : {"wood.obj crate.obj", "crate.obj wood.obj", "wood.obj broken.lua"}) {
        EXPECT_EQ(run(std::string("render ") + inputs + options), 1);
        EXPECT_TRUE(said("wood.png: it is an input too")) << inputs;
    }
    EXPECT_FALSE(folder.read("crate.png").empty());
    EXPECT_EQ(run("render wood.obj wood-0001.png --turntable 2" + options), 1);
    EXPECT_TRUE(said("wood-0001.png: it is an input too"));
    EXPECT_EQ(folder.read("wood.png"), picture);
    EXPECT_EQ(folder.read("wood-0001.png"), picture);

    ASSERT_EQ(run("convert wood.obj wood.vox --resolution 4"), 0);
    const std::string model = folder.read("wood.vox");
    folder.write("s.lua", "return scene{ shape = stamp('wood.vox') }");
    EXPECT_EQ(run("convert wood.obj s.lua . --to vox --force --resolution 8"), 1);
    EXPECT_EQ(folder.read("wood.vox"), model);
}

TEST_F(Files, AnObjsSideFilesSpareWhatIsRead) {
    const std::string picture = png(1, 1, 8, {9});
    folder.write("a-1.png", picture);
    write_crate("b.mtl", "a-1.png");
    folder.write("b.lua", "return scene{ shape = box(2, 2, 2) }");
    folder.write("a.lua", "return scene{ shape = box(2, 2, 2):as(material{ texture = 'a-1.png' }) }");
    for (const std::string files : {"a.lua a.obj", "crate.obj b.obj", "b.lua crate.obj . --to obj"}) {
        EXPECT_EQ(run("convert " + files + " --force --resolution 4"), 1);
        EXPECT_TRUE(said("it is an input too")) << files;
    }
    EXPECT_EQ(folder.read("a-1.png"), picture);
    EXPECT_EQ(folder.read("b.mtl"), "newmtl wood\nmap_Kd a-1.png");
    for (int again = 0; again < 2; ++again)
        EXPECT_EQ(run("convert b.lua crate.obj new/ --to obj --force --resolution 4"), 0);
}

TEST_F(Files, OptionsReachTheReadersFromTheCommandLineAndFromLua) {
    folder.write("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("a.png", png(2, 1, 8, {0, 255}));
    EXPECT_EQ(info("a.obj --resolution 10 --up z")["size"], json({10, 1, 5}));
    EXPECT_EQ(info("a.png --height 30")["voxels"], 31);
    EXPECT_EQ(info("a.png --as flat")["voxels"], 2);
    folder.write("a.Lua",
                 "return scene{ shape = union(stamp('a.png', { height = 30 }), stamp('a.png', { as = 'flat' "
                 "}):translate(9, 0, 0)) }");
    EXPECT_EQ(info("a.Lua")["voxels"], 33);
}

TEST_F(Files, AScenesModelsGoIntoAVoxFile) {
    folder.write("bar.qb", qubicle({}, {{"bar", {2, 1, 1}, {}, {0xFF0000FF, 0xFF00FF00}}}));
    folder.write(
        "a.lua",
        R"(return scene{ shape = box(2, 2, 2):as(material{ name = 'clay', color = '#0000ff' }), models = {
        { model = model('bar.qb'), position = {10, 0, 0}, rotation = {0, 0, 90}, name = 'upright' },
        { model = model('bar.qb'), position = {20, 0, 0}, scale = 2 } } })");
    ASSERT_EQ(run("convert a.lua a.vox"), 0) << folder.read("err");
    EXPECT_TRUE(said("sampled onto the grid: 1"));
    const ModelSet set = good(read_voxel_file(folder / "a.vox")).content;
    const Cells cells = colors_of(set);
    EXPECT_EQ(cells.size(), 8 + 2 + 16);
    EXPECT_EQ(cells.at({0, 0, 0}), "0000ff");
    EXPECT_EQ(cells.at({9, 1, 0}), "00ff00");
    EXPECT_EQ(cells.at({23, 1, 1}), "00ff00");
    EXPECT_EQ(std::ranges::count(set.nodes, "upright", &Instance::name), 1);
}

}  // namespace
}  // namespace karst::test
