// Runs the programs and scripts of examples/.
#include <nlohmann/json.hpp>
#include "app/program.h"
#include "karst/formats/image_file.h"

namespace karst::test {
namespace {

class Examples : public ProgramTest {
protected:
    /// Skips the test if the example was left out of the build, or needs a driver that is not installed.
    void example(const std::string& name, const std::string& arguments, std::optional<Driver> driver = {}) {
        const std::filesystem::path program = std::filesystem::path(KARST_PROGRAM).replace_filename(name);
        if (!exists(program)) GTEST_SKIP() << name << " is not built";
        if (driver && may_skip_for_want_of(*driver)) GTEST_SKIP() << "there is no driver for " << name;
        ASSERT_EQ(shell(fmt::format("{} '{}' {}", environment, program.string(), arguments)), 0)
            << folder.read("err");
    }

    /// At shares of the width and height of "a.png".
    glm::vec3 color_at(double x, double y) {
        const Image picture = must(read_png(folder / "a.png"));
        return picture.at(static_cast<int>(x * picture.width()), static_cast<int>(y * picture.height()));
    }

    int voxels_in(const std::string& arguments) {
        EXPECT_EQ(run("info --json " + arguments), 0) << folder.read("err");
        return nlohmann::json::parse(folder.read("out"))["voxels"];
    }
};

TEST_F(Examples, DigLeavesATrenchOfSoil) {
    example("dig", "a.png");
    if (IsSkipped()) return;
    const Image picture = must(read_png(folder / "a.png"));
    const auto brown = std::ranges::count_if(picture.pixels(), [](glm::vec4 p) { return p.r > 1.2f * p.g; });
    EXPECT_GT(brown, 2000);
    EXPECT_GT(color_at(0.5, 0.95).g, color_at(0.5, 0.95).r);
}

TEST_F(Examples, TheServerGoesOnWhereItStopped) {
    example("server", "w.karst");
    if (IsSkipped()) return;
    EXPECT_TRUE(folder.read("out").starts_with("Sent 40 edits")) << folder.read("out");
    const std::string far = "w.karst --region 5000000,-40,-7000001,5000030,40,-6999999";
    const int before = voxels_in(far);
    example("server", "w.karst");
    EXPECT_EQ(voxels_in(far), before - 20);
}

TEST_F(Examples, ACustomGeneratorsWorldOpensAgain) {
    example("custom-generator", "w.karst");
    if (IsSkipped()) return;
    EXPECT_EQ(folder.read("out"), "The tip is at 64\nThe tip is at 54\n");
}

TEST_F(Examples, OpenGlDrawsGrassUnderTheSkyOnTheGpu) {
    environment = "SDL_VIDEODRIVER=offscreen";
    example("opengl-host", "a.png", Driver::opengl);
    if (IsSkipped()) return;
    EXPECT_EQ(color_at(0.5, 0.02).b, 1);
    for (const double x : {0.02, 0.5, 0.98}) {
        for (const double y : {0.5, 0.75, 0.98}) EXPECT_GT(color_at(x, y).g, 3 * color_at(x, y).b);
    }
}

TEST_F(Examples, TheHostsDeviceDrawsARedBallOnTheGpu) {
    environment = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation";
    example("vulkan-host", "a.png", Driver::vulkan);
    if (IsSkipped()) return;
    EXPECT_EQ(folder.read("out"), "");  // Where the validation layer complains.
    EXPECT_GT(color_at(0.5, 0.5).r, 3 * color_at(0.5, 0.5).g);
    EXPECT_NEAR(color_at(0.05, 0.9).r, color_at(0.05, 0.9).g, 0.1);
    EXPECT_GT(color_at(0.05, 0.9).g, 0.2);
}

TEST_F(Examples, OnlyAMissingDriverExcusesAFailure) {
    const std::filesystem::path system = folder / "usr/share";
    EXPECT_FALSE(has_driver(Driver::vulkan, {system}));
    create_directories(system / "vulkan/icd.d");
    EXPECT_FALSE(has_driver(Driver::vulkan, {system}));
    folder.write("usr/share/vulkan/icd.d/any.json", "{}");
    EXPECT_TRUE(has_driver(Driver::vulkan, {system}));
    EXPECT_FALSE(has_driver(Driver::opengl, {system}));
}

TEST_F(Examples, TheScriptsRun) {
    ASSERT_EQ(run("convert '" KARST_SOURCE "/examples/lua/scene.lua' w.karst"), 0) << folder.read("err");
    ASSERT_EQ(run("edit w.karst '" KARST_SOURCE "/examples/lua/edit.lua'"), 0) << folder.read("err");
    EXPECT_EQ(folder.read("out"), "3\tme\ta chest\n");
}

}  // namespace

}  // namespace karst::test
