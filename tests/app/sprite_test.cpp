// Runs `karst render` for sprites and series of frames, and reads the results with ImageMagick.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "app/program.h"
#include "karst/formats/image_file.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

using nlohmann::json;
using Colors = std::set<std::string>;

constexpr int red_entry = 36, blue_entry = 211;

class Frames : public ProgramTest {
protected:
    void SetUp() override {
        if (shell("convert -version") != 0) {
            ASSERT_EQ(std::getenv("CI"), nullptr) << "ImageMagick is missing";
            GTEST_SKIP() << "ImageMagick is missing";
        }
        // A red post in the middle, which a blue arm points away from. In the second frame the arm is raised.
        VoxBuilder flag;
        for (const int height : {0, 2})
            flag.model({4, 3, 3}, {{1, 1, 0, red_entry},
                                   {1, 1, 1, red_entry},
                                   {1, 1, 2, red_entry},
                                   {2, 1, height, blue_entry},
                                   {3, 1, height, blue_entry},
                                   {3, 2, height, blue_entry}});
        folder.write("flag.vox", flag.bytes());
        environment = "VK_ICD_FILENAMES=none.json";
    }

    int run(const std::string& arguments) { return ProgramTest::run("render " + arguments); }

    void render(const std::string& arguments) {
        ASSERT_EQ(run("flag.vox " + arguments), 0) << folder.read("err");
        EXPECT_EQ(folder.read("err"), "");
    }
    void sprite(const std::string& arguments) { render("--renderer sprites " + arguments); }

    std::string magick(const std::string& command) {
        EXPECT_EQ(shell(command), 0) << folder.read("err");
        return folder.read("out");
    }
    /// 8-bit RGBA, frame after frame, with all that is clear made alike.
    std::string pixels(const std::string& input) {
        return magick(fmt::format("convert {} -background black -alpha background -depth 8 rgba:-", input));
    }
    Colors colors_in(const std::string& input) {
        const std::string bytes = pixels(input);
        Colors colors;
        for (std::size_t i = 0; i < bytes.size(); i += 4) {
            const auto at = [&](int channel) { return static_cast<std::uint8_t>(bytes[i + channel]); };
            if (at(3) != 0) colors.insert(fmt::format("{:02x}{:02x}{:02x}", at(0), at(1), at(2)));
        }
        return colors;
    }

    /// Of the pixels in which `channel` leads.
    glm::dvec2 middle_of(const std::string& name, int channel) {
        const Image image = read_png(folder / name).value();
        glm::dvec3 sum(0);
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const glm::vec4 pixel = image.at(x, y);
                if (pixel.a > 0.5 && pixel[channel] > pixel[2 - channel])
                    sum += glm::dvec3(x + 0.5, y + 0.5, 1);
            }
        }
        return sum / sum.z;
    }

    void expect_error(const std::string& arguments, int status, const std::string& words) {
        EXPECT_EQ(run("flag.vox " + arguments), status) << arguments;
        EXPECT_NE(folder.read("err").find(words), std::string::npos) << folder.read("err");
    }
};

TEST_F(Frames, SpritesFaceAsThePathTracerDoes) {
    for (const std::string camera : {"--eye 7,6,9", "--eye -9,4,2 --ortho", "--eye 1,-6,-9"}) {
        render("-o path.png --size 80x60 --samples 8 --transparent --sky 1 --no-sun " + camera);
        sprite("-o sprite.png --size 80x60 " + camera);
        for (const int channel : {0, 2})
            EXPECT_LT(glm::distance(middle_of("path.png", channel), middle_of("sprite.png", channel)), 1)
                << camera;
    }
    render("-o path.png --size 60x60 --samples 8 --transparent --isometric --orbit 45 --turntable 4");
    sprite("-o sprite.png --scale 8 --turntable 4");
    for (int turn = 0; turn < 4; ++turn) {
        const auto pointing = [&](const char* stem) {
            const std::string name = fmt::format("{}-000{}.png", stem, turn);
            return glm::normalize(middle_of(name, 2) - middle_of(name, 0));
        };
        EXPECT_GT(glm::dot(pointing("path"), pointing("sprite")), 0.97) << turn;
    }
}

TEST_F(Frames, AGifAndASheetHoldTheNumberedFrames) {
    const std::string options = " --turntable 4 --animate --outline";
    sprite("-o walk.png" + options);
    sprite("-o walk.gif --fps 30" + options);
    sprite("-o 'sheet \"1\".png' --sheet --fps 8" + options);
    EXPECT_EQ(pixels("walk.gif -coalesce"), pixels("walk-000[0-7].png"));
    EXPECT_NE(pixels("walk-0000.png"), pixels("walk-0001.png"));
    EXPECT_EQ(magick("identify -format '%T ' walk.gif"), "3 4 3 3 4 3 3 4 ");

    const json atlas = json::parse(folder.read("sheet \"1\".json"));
    EXPECT_EQ(atlas["meta"]["image"], "sheet \"1\".png");
    EXPECT_EQ(atlas["meta"]["frameTags"][3],
              json({{"name", "turn 270"}, {"from", 6}, {"to", 7}, {"direction", "forward"}}));
    ASSERT_EQ(atlas["frames"].size(), 8);
    for (int i = 0; i < 8; ++i) {
        const std::map<std::string, int> cell = atlas["frames"][i]["frame"];
        EXPECT_EQ(pixels(fmt::format("'sheet \"1\".png' -crop {}x{}+{}+{}", cell.at("w"), cell.at("h"),
                                     cell.at("x"), cell.at("y"))),
                  pixels(fmt::format("walk-000{}.png", i)));
        EXPECT_EQ(atlas["frames"][i]["duration"], 125);
    }
}

TEST_F(Frames, SpritesAndThePathTracerGiveOneNormalMap) {
    const std::string options = " --size 48x40 --eye 7,6,9 --turntable 2 --sheet --padding 3 --normal-map";
    render("-o path.png --samples 4 --transparent" + options);
    sprite("-o sprite.png" + options);
    EXPECT_EQ(magick("identify -format '%wx%h ' path-normal.png sprite-normal.png"), "105x46 105x46 ");
    const std::string traced = pixels("path-normal.png");
    const std::string drawn = pixels("sprite-normal.png");
    int shared = 0;
    int alike = 0;
    for (std::size_t i = 0; i < drawn.size(); i += 4) {
        if (drawn[i + 3] == 0 || traced[i + 3] == 0) continue;
        ++shared;
        alike += drawn.substr(i, 3) == traced.substr(i, 3) ? 1 : 0;
    }
    EXPECT_GT(shared, 300);
    EXPECT_GT(alike, 0.95 * shared);
    expect_error("-o a.png --normal-map", 2, "need --sheet");
}

TEST_F(Frames, ThePivotStaysPutInEveryRenderer) {
    // The axis goes through the red voxel, which is flat on the floor and seen from above.
    folder.write("flag.vox", VoxBuilder()
                                 .model({9, 9, 1}, {{4, 4, 0, red_entry},
                                                    {0, 0, 0, blue_entry},
                                                    {8, 8, 0, blue_entry},
                                                    {8, 7, 0, blue_entry}})
                                 .bytes());
    for (const std::string renderer : {"sprites", "path --samples 8 --transparent --size 64x64 --ortho"}) {
        const std::string options = "--turntable 5 --orbit 10,90 --renderer " + renderer;
        render("-o turn.png " + options);
        render("-o turn.png --sheet " + options);
        const json pivot = json::parse(folder.read("turn.json"))["meta"]["slices"][0]["keys"][0]["pivot"];
        for (int turn = 0; turn < 5; ++turn)
            EXPECT_LT(glm::distance(middle_of(fmt::format("turn-000{}.png", turn), 0),
                                    glm::dvec2(pivot["x"].get<int>(), pivot["y"].get<int>())),
                      0.9)
                << renderer;
    }
}

TEST_F(Frames, AGifOfManyColoursStaysClose) {
    const std::string options = " --size 192x128 --samples 2 --turntable 2 --eye 5,1,5";
    render("-o a.gif" + options);
    render("-o a.png" + options);
    ASSERT_GT(colors_in("a-000?.png").size(), 500);
    const std::string exact = pixels("a-000?.png");
    const std::string reduced = pixels("a.gif -coalesce");
    ASSERT_EQ(reduced.size(), exact.size());
    double error = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
        error += std::abs(static_cast<std::uint8_t>(exact[i]) - static_cast<std::uint8_t>(reduced[i]));
    EXPECT_LT(error / static_cast<double>(exact.size()), 2);
}

TEST_F(Frames, PalettesAndRecoloursGiveExactColours) {
    std::string palette;
    for (int index = 1; index <= 255; ++index) palette += fmt::format("10{:02x}20\n", index);
    folder.write("long.hex", palette);
    folder.write("short.hex", "000080\nffffff\nc01010\n");
    for (const std::string how :
         {"--renderer sprites --shading none --outline", "--renderer sprites --shading none --look pixel",
          "--pass albedo --transparent --size 32x32"}) {
        render("-o a.png --palette long.hex " + how);
        EXPECT_EQ(colors_in("a.png"), (Colors{"102420", "10d320"}));
        render("-o a.png --palette short.hex --palette-by nearest --recolor '#0000ff=#abcdef' " + how);
        EXPECT_EQ(colors_in("a.png"), (Colors{"c01010", "abcdef"}));
    }
    expect_error("-o a.png --renderer sprites --palette short.hex --palette-by index", 1,
                 "index 211 has no entry");
    expect_error("-o a.png --renderer sprites --palette short.hex", 0, "takes the nearest colour");

    folder.write("scene.lua", R"(return scene{ models = { { model = model("flag.vox") } } })");
    ASSERT_EQ(run("scene.lua -o a.gif --renderer sprites --shading none --recolor '#ff0000=#00ff00'"), 0)
        << folder.read("err");
    EXPECT_EQ(colors_in("a.gif"), (Colors{"00ff00", "0000ff"}));
    EXPECT_EQ(magick("identify -format '%n ' a.gif"), "2 2 ");
}

TEST_F(Frames, BitmapsAreFoundByIndexNameOrDefault) {
    const std::string options = "-o a.png --renderer sprites --shading none --orbit 0,0 --look bitmap:looks";
    expect_error(options, 1, "looks: cannot list the bitmaps");
    magick("mkdir looks && convert -size 6x6 'xc:#123456' looks/36.png");
    expect_error(options, 1, "index 211 has no bitmap; add 211.png");
    magick("convert -size 6x6 'xc:#808080' looks/default.png");
    render(options);
    EXPECT_EQ(colors_in("a.png"), (Colors{"123456", "000080"}));
    EXPECT_EQ(magick("identify -format %wx%h a.png"), "18x18");
    magick("convert -size 6x6 'xc:#654321' png:looks/palette-211.PNG");
    render(options);
    EXPECT_EQ(colors_in("a.png"), (Colors{"123456", "654321"}));
    // Each is as wide as a voxel, and one that no voxel uses is not read.
    folder.write("looks/200.png", "no picture");
    magick("convert -size 2x2 'xc:#123456' looks/36.png");
    const std::string before = pixels("a.png");
    render(options);
    EXPECT_EQ(pixels("a.png"), before);
    render(options + " --scale 10");
    EXPECT_EQ(magick("identify -format %wx%h a.png"), "30x30");
    folder.write("looks/36.png", "no picture");
    expect_error(options, 1, "36.png");
}

TEST_F(Frames, AnOrthographicEyeInARoomSeesItsLamp) {
    folder.write("room.lua", R"(
        local wall, lamp = material{ color = "#ff0000" }, material{ color = 0, emission = {0, 9, 0} }
        return scene{ shape = blocks{ {wall, -8, -8, 5, 8, 8, 5}, {lamp, -8, -8, -5, 8, 8, -5} } })");
    ASSERT_EQ(run("room.lua -o a.png --renderer sprites --size 8x8 --eye 0,0,2 --target 0,0,-4 --ortho"), 0)
        << folder.read("err");
    EXPECT_EQ(colors_in("a.png"), Colors{"00ff00"});
}

TEST_F(Frames, AnOutlineLeavesLevelGroundAloneAtAnyScale) {
    folder.write(
        "floor.lua",
        R"(return scene{ shape = blocks{ {material{ color = "#ff0000" }, 0, 0, 0, 199, 0, 199} } })");
    ASSERT_EQ(
        run("floor.lua -o a.png --renderer sprites --size 48x48 --shading none --outline-color '#0000ff'"), 0)
        << folder.read("err");
    EXPECT_EQ(colors_in("a.png -crop 8x8+20+20"), Colors{"ff0000"});
    EXPECT_TRUE(colors_in("a.png").contains("0000ff"));
}

TEST_F(Frames, OptionsThatDoNotGoTogetherAreRefused) {
    expect_error("-o a.png --palette ''", 2, "--palette");
    expect_error("-o a.png --renderer sprites --target 20000,0,0", 1, "pixels from its pivot");
    expect_error("-o small.png --renderer sprites --scale 8 --size 8x8", 0, "is cropped");
    expect_error("-o a.png --look cube", 2, "need --renderer sprites");
    expect_error("-o a.png --renderer sprites --look blob", 2, "blob");
    expect_error("-o a.gif --sheet", 2, "--sheet needs");
    expect_error("-o a.png --turntable 0", 2, "--turntable");
    expect_error("-o a.png --animate --frame 0", 2, "--frame");
    expect_error("-o a.png --renderer sprites --scale 1000 --zoom 100", 1, "the sprite would be");
    EXPECT_FALSE(std::filesystem::exists(folder / "a.png"));
}

#ifdef KARST_LOOK_MAP
TEST_F(Frames, TheExampleDrawsWithItsOwnLookMap) {
    folder.write("dot.vox", VoxBuilder().model({1, 1, 1}, {{0, 0, 0, red_entry}}).bytes());
    ASSERT_EQ(shell(fmt::format("'{}' dot.vox a.png", KARST_LOOK_MAP)), 0);
    // A diamond is half of its box of 8 by 8.
    const Image image = read_png(folder / "a.png").value();
    EXPECT_EQ(std::ranges::count(image.pixels(), glm::vec4(1, 0, 0, 1)), 32);
}
#endif

}  // namespace
}  // namespace karst::test
