// What `karst render` may replace, and how it knows its own files.
#include <stb_image.h>

#include <nlohmann/json.hpp>

#include "app/program.h"
#include "karst/formats/image_file.h"
#include "support/file_builders.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

class Outputs : public ProgramTest {
protected:
    Outputs() {
        folder.write("knight.vox", VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 36}, {1, 0, 0, 211}}).bytes());
    }

    int render(const std::string& arguments) { return run("render --renderer sprites " + arguments); }

    void expect_kept(const std::string& name, const std::string& arguments, const std::string& words) {
        const std::string before = folder.read(name);
        EXPECT_EQ(render(arguments), 1) << arguments;
        EXPECT_TRUE(said(name + ": " + words)) << arguments;
        EXPECT_TRUE(folder.read(name) == before) << arguments;
    }

    const std::string picture = png(1, 1, 8, {9});
    /// A file of each kind, and the options that write it.
    const std::vector<std::pair<std::string, std::string>> names_and_options{
        {"a.png", "-o a.png"},
        {"b.gif", "-o b.gif"},
        {"c.exr", "-o c.exr"},
        {"d.json", "-o d.png --sheet"},
        {"e-0002.png", "-o e.png --turntable 3"},
        {"f-0001.pfm", "-o f.pfm --turntable 2"},
        {"knight.png", "-o ."},
        {"knight.pfm", "-o . --to pfm"}};
};

TEST_F(Outputs, OtherFilesAreKeptUnlessForced) {
    for (const auto& [name, arguments] : names_and_options) {
        folder.write(name, picture);
        const long count = folder.file_count();
        expect_kept(name, "knight.vox " + arguments, "it already exists");
        EXPECT_TRUE(said("--force replaces it"));
        EXPECT_LE(folder.file_count(), count + (name == "a.png" ? 2 : 0))
            << "it wrote a part of " << arguments;
        EXPECT_EQ(render("knight.vox --force " + arguments), 0) << folder.read("err");
        EXPECT_NE(folder.read(name), picture);
    }
}

TEST_F(Outputs, ARenderIsReplacedUntilSomeoneChangesIt) {
    for (const auto& [name, arguments] : names_and_options) {
        ASSERT_EQ(render("knight.vox " + arguments), 0) << folder.read("err");
        const std::string first = folder.read(name);
        ASSERT_EQ(render("knight.vox --scale 6 " + arguments), 0) << folder.read("err");
        std::string second = folder.read(name);
        EXPECT_NE(second, first);
        second[second.size() * 3 / 4] ^= 1;
        folder.write(name, second);
        expect_kept(name, "knight.vox " + arguments, "it already exists");
    }
}

TEST_F(Outputs, MarkedFilesAreStillValid) {
    ASSERT_EQ(render("knight.vox -o a.png --sheet"), 0);
    EXPECT_TRUE(read_png(folder / "a.png"));  // It verifies the checksum of each chunk.
    EXPECT_EQ(nlohmann::json::parse(folder.read("a.json"))["meta"]["image"], "a.png");
    ASSERT_EQ(render("knight.vox -o a.gif"), 0);
    int width = 0;
    EXPECT_EQ(stbi_info((folder / "a.gif").c_str(), &width, nullptr, nullptr), 1);
    ASSERT_EQ(render("knight.vox -o . --to pfm"), 0);
    ASSERT_EQ(render("knight.vox -o named.pfm"), 0);
    const auto scale_and_pixels = [&](const std::string& name) {
        const std::string rest = folder.read(name).substr(folder.read(name).find('-'));
        return std::pair(std::stod(rest), rest.substr(rest.find('\n')));
    };
    EXPECT_EQ(scale_and_pixels("knight.pfm"), scale_and_pixels("named.pfm"));
}

TEST_F(Outputs, AnEmptyFileAndANamedPfmAreReplaced) {
    folder.write("a.png", "");
    folder.write("a.pfm", "anything");
    EXPECT_EQ(render("knight.vox -o a.png"), 0);
    EXPECT_EQ(render("knight.vox -o a.pfm"), 0);
    EXPECT_TRUE(folder.read("a.png").starts_with("\x89PNG") && folder.read("a.pfm").starts_with("PF"));
}

TEST_F(Outputs, PicturesThatKarstDoesNotKnowOfAreKept) {
    folder.write("d.png", picture);
    folder.write("d.mtl", "newmtl m\nnorm d.png");
    folder.write("d.obj", "mtllib d.mtl\nusemtl m\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3");
    expect_kept("d.png", "d.obj -o . --resolution 4", "it already exists");
    folder.write("e.png", picture);
    expect_kept("d.png", "-o *.png", "it already exists");
}

TEST_F(Outputs, NotEvenForceReplacesWhatIsReadOrReadOnly) {
    folder.write("hut.nbt", structure({{{0, 0, 0}, "stone"}}));
    folder.write("t.json", "stone #ff0000");
    expect_kept("t.json", "hut.nbt --blocks t.json -o t.png --sheet --force", "it is an input too");
    create_directories(folder / "pack/assets/minecraft");
    folder.write("pack/pack.png", "An icon");
    expect_kept("pack/pack.png", "hut.nbt --resource-pack pack -o pack/pack.png --force",
                "nothing is written in the folder");
    ASSERT_EQ(render("knight.vox -o a.png"), 0);
    create_hard_link(folder / "a.png", folder / "link.png");
    expect_kept("link.png", "a.png -o link.png --force", "it is an input too");
    permissions(folder / "a.png", fs::perms::owner_read);
    expect_kept("a.png", "knight.vox --scale 6 -o a.png --force", "cannot write: it is read-only");
    folder.write("a.glb", "mine");
    permissions(folder / "a.glb", fs::perms::owner_read);
    EXPECT_EQ(run("convert knight.vox a.glb --force"), 1);
    EXPECT_EQ(folder.read("a.glb"), "mine");
}

TEST_F(Outputs, AreCheckedBeforeAnyWork) {
    folder.write("slow.lua", "print('started') return scene{ shape = sphere(2) }");
    folder.write("a-0007.png", picture);
    expect_kept("a-0007.png", "slow.lua -o a.png --turntable 8", "it already exists");
    EXPECT_FALSE(said("started"));
    folder.write("a.mtl", "mine");
    EXPECT_EQ(run("convert slow.lua a.obj"), 1);
    EXPECT_FALSE(said("started"));
}

TEST_F(Outputs, AShorterSeriesTakesTheRestOfTheOldOneAway) {
    ASSERT_EQ(render("knight.vox -o a.png --turntable 7"), 0);
    // Two are no longer its frames, and one is missing.
    ASSERT_EQ(render("knight.vox -o a-0003.png"), 0);
    folder.write("a-0004.png", folder.read("a-0000.png"));
    remove(folder / "a-0005.png");
    ASSERT_EQ(render("knight.vox -o a.png --turntable 2"), 0);
    EXPECT_TRUE(said("2 later frames, from a-0002.png") && said("2 later frames, from a-0003.png"));
    std::string there;
    for (int frame = 0; frame < 7; ++frame)
        there += exists(folder / fmt::format("a-000{}.png", frame)) ? '#' : '.';
    EXPECT_EQ(there, "##.##..");
}

TEST_F(Outputs, APictureTakesAwayTheAtlasOfTheSheetThatItReplaces) {
    ASSERT_EQ(render("knight.vox -o a.png --sheet"), 0);
    ASSERT_EQ(render("knight.vox -o a.png"), 0);
    EXPECT_FALSE(exists(folder / "a.json"));
    folder.write("a.json", "mine");
    ASSERT_EQ(render("knight.vox -o a.png"), 0);
    EXPECT_EQ(folder.read("a.json"), "mine");
}

}  // namespace
}  // namespace karst::test
