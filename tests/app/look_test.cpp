// What `karst render` makes of a model with no flags, and what presets, floors and finishing change.
#include <glm/gtc/color_space.hpp>

#include "app/program.h"
#include "karst/formats/image_file.h"

namespace karst::test {
namespace {

class LookTest : public ProgramTest {
protected:
    void SetUp() override {
        folder.write("cube.lua", "return scene{ shape = box(16, 16, 16):as(material{ color = 1 }) }");
        ASSERT_EQ(run("convert cube.lua cube.vox"), 0) << folder.read("err");
    }

    Image render(const std::string& arguments) {
        EXPECT_EQ(run("render " + arguments + " -o out.png --size 96x96 --samples 16 --device cpu"), 0)
            << folder.read("err");
        return read_png(folder / "out.png").value();
    }

    /// As the PNG stores it, from 0 to 1.
    static float shade_at(const Image& picture, int x, int y) {
        const glm::vec3 stored = glm::convertLinearToSRGB(glm::vec3(picture.at(x, y)));
        return (stored.r + stored.g + stored.b) / 3;
    }
};

TEST_F(LookTest, EachFaceOfACubeIsAFifthDarkerThanTheLast) {
    for (const char* color : {"#ffffff", "#808080", "#303030", "#99ccff", "#ee2211"}) {
        const Image picture = render(fmt::format("cube.vox --recolor 'all={}'", color));
        EXPECT_LT(shade_at(picture, 32, 52), 0.8 * shade_at(picture, 48, 18)) << color;
        EXPECT_LT(shade_at(picture, 72, 52), 0.8 * shade_at(picture, 32, 52)) << color;
    }
}

TEST_F(LookTest, ADarkPaletteGetsMoreLightUnlessItIsOneOfASet) {
    const std::string dark = "cube.vox --recolor 'all=#606060' --vignette 0";
    EXPECT_GT(render(dark).at(48, 18).g, 2 * render(dark + " --transparent").at(48, 18).g);
}

TEST_F(LookTest, ANormalMapIsNoOtherInputsSheet) {
    ASSERT_EQ(shell("cp cube.vox cube-normal.vox"), 0);
    ASSERT_EQ(run("render cube.vox cube-normal.vox -o sheets/ --renderer sprites --sheet --normal-map"), 0);
    EXPECT_EQ(shell("test $(ls sheets/*.png | wc -l) = 4"), 0);
}

TEST_F(LookTest, GivenLightIsAllThereIs) {
    const Image picture = render("cube.vox --no-sun --sky 0.25 --tone linear");
    for (const glm::ivec2 p : {glm::ivec2(0, 0), {48, 18}, {32, 52}, {72, 52}, {48, 95}})
        EXPECT_NEAR(picture.at(p.x, p.y).g, 0.25, 0.01);
}

TEST_F(LookTest, AFloorIsSeenUnlessTheBackdropIsTheUsers) {
    const glm::vec4 red = render("cube.vox --floor '#ff0000'").at(2, 93);
    EXPECT_TRUE(red.r > 0.2f && red.g < 0.01f);
    const Image clear = render("cube.vox --transparent");
    EXPECT_EQ(clear.at(2, 93), glm::vec4(0));
    EXPECT_GT(shade_at(render("cube.vox --sky-strength 0"), 2, 93), 0.2f);
    EXPECT_LT(shade_at(render("cube.vox --sky-strength 0 --no-floor"), 2, 93), 0.1f);
    EXPECT_EQ(render("cube.vox --background '#00ff00'").at(2, 93), glm::vec4(0, 1, 0, 1));
    EXPECT_GT(render("cube.vox --floor '#ff0000' --eye 0,-30,0 --target 50,-60,0").at(2, 93).g, 0.1f);
    EXPECT_EQ(render("cube.vox --floor '#ff0000' --pass albedo --ortho --orbit 35,10 --zoom 0.3").at(2, 95),
              glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(run("render cube.vox -o out.png --floor '#ff0000' --ground"), 2);
    EXPECT_EQ(run("render cube.vox -o out.png --camera 9"), 1);
    EXPECT_TRUE(said("cameras"));
}

TEST_F(LookTest, AtNightALampLightsTheFloor) {
    const Image dark = render("cube.vox --preset night --zoom 0.5");
    const Image lit = render("cube.vox --preset night --zoom 0.5 --bloom 0 --material all:emit=2");
    EXPECT_GT(shade_at(lit, 48, 74), 2 * shade_at(dark, 48, 74));
}

TEST_F(LookTest, AScenesFinishIsSavedWithIt) {
    folder.write("sky.lua",
                 "return scene{ sun = false, sky = {color = 0.5}, camera = {eye = {0, 0, 9}},"
                 " finish = {vignette = 0.5, tone = 'linear'} }");
    ASSERT_EQ(run("convert sky.lua sky.karst"), 0) << folder.read("err");
    const Image picture = render("sky.karst");
    EXPECT_NEAR(picture.at(48, 48).g, 0.5, 0.01);
    EXPECT_NEAR(picture.at(0, 0).g, 0.25, 0.01);
}

}  // namespace
}  // namespace karst::test
