// Drives the sandbox's real window with real key and mouse events, with validation on.
#include <fmt/core.h>

#include <numbers>

#include "app/window.h"
#include "karst/formats/image_file.h"
#include "karst/physics/physics.h"
#include "karst/world/world.h"
#include "support/file_builders.h"
#include "support/helpers.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

TEST_F(WindowOnTheGpu, BrushesDeformMeshesLive) {
    std::string smooth = lawn;
    folder.write("smooth.lua", smooth.replace(smooth.find("sun ="), 0, "smooth = true, "));
    start("smooth.lua --renderer smooth --fov 33");
    expect_hue(middle, Hue::green);
    send("key 2");
    click(middle);
    expect_hue(middle + 12, Hue::blue);
    send("key n key n key ctrl+shift+c key 3");
    desktop->wait_until("the command", [&] { return folder.read("out").ends_with('\n'); });
    EXPECT_NE(folder.read("out").find("--renderer blocks"), std::string::npos);
    EXPECT_NE(folder.read("out").find("--fov 33 "), std::string::npos);
    click(beside);
    expect_hue(beside + 12, Hue::red);
    expect_hue(middle + 12, Hue::blue);
    quit("ctrl+q key ctrl+d");
}

TEST_F(WindowOnTheGpu, MovesDigsPaintsUndoesSavesAndReopens) {
    start("lawn.lua");
    expect_hue(middle, Hue::green);
    send("key 2");
    click(middle);
    expect_hue(middle + 12, Hue::blue);

    // One stroke is one step, however many frames it takes.
    send(
        fmt::format("key 3 mousemove {} {} mousedown 1 sleep 0.4 mousemove_relative 0 90 sleep 0.4 "
                    "mousemove_relative 0 90 mouseup 1",
                    beside.x, beside.y));
    expect_hue(beside + glm::ivec2(0, 90), Hue::red);
    send("key ctrl+z");
    expect_hue(beside, Hue::green);
    expect_hue(beside + glm::ivec2(0, 90), Hue::green);
    expect_hue(middle + 12, Hue::blue);
    send("key ctrl+y");
    expect_hue(beside, Hue::red);
    click(middle - glm::ivec2(110, 0));
    expect_hue(middle - glm::ivec2(120, 10), Hue::red);
    send("key ctrl+z");

    send("keydown d");
    expect_hue(beside, Hue::green);
    send("keyup d key ctrl+shift+c");
    desktop->wait_until("the command", [&] { return folder.read("out").ends_with('\n'); });
    const std::string command = folder.read("out");
    EXPECT_GT(std::stod(command.substr(command.find("--eye") + 6)), 3);

    answer_prompt("ctrl+s", "my lawn");
    desktop->wait_for_title("my lawn.karst");
    quit();
    EXPECT_EQ(folder.read("lawn.lua"), lawn);
    EXPECT_TRUE(std::filesystem::is_empty(folder / "karst/autosave"));
    {
        World world = saved("my lawn.karst");
        EXPECT_EQ(name_at(world, {0, -3, 0}), "air");
        EXPECT_EQ(name_at(world, {0, -5, 0}), "blue");
        EXPECT_EQ(name_at(world, {8, -1, 7}), "red");
        EXPECT_EQ(name_at(world, {-9, -1, 0}), "green");
    }
    const std::string rerun = fmt::format("cd '{}' && '{}'{} --size 32x20 --frames 2", (folder / "").string(),
                                          KARST_PROGRAM, command.substr(5, command.size() - 6));
    ASSERT_EQ(std::system(rerun.c_str()), 0);
    EXPECT_GT(read_png(folder / "picture.png").value().at(16, 10).g, 0.2);

    start("'my lawn.karst'");
    expect_hue(beside, Hue::green);  // It opens where it was left.
    quit();
    start("'my lawn.karst' --eye 0,40,0.01 --target 0,0,0");
    expect_hue(middle + 12, Hue::blue);
    expect_hue(beside, Hue::red);
    send("key F12 key p key o");
    desktop->drag(middle, middle + 20, 3);
    send("windowsize $W 700 500 sleep 0.5 windowunmap $W sleep 0.3 windowmap $W sleep 0.5 windowfocus $W");
    quit();
    EXPECT_NE(folder.read("karst/sandbox.conf").find("width = 700"), std::string::npos);
    EXPECT_EQ(std::ranges::count_if(std::filesystem::directory_iterator(folder / ""),
                                    [](const auto& entry) {
                                        return entry.path().filename().string().starts_with("karst-") &&
                                               read_png(entry.path());
                                    }),
              1);
}

#ifdef KARST_MOCK_GPU
/// See mock_gpu.cpp for the words.
class MockedWindowOnTheGpu : public WindowOnTheGpu {
protected:
    /// The shaders are not ready until the file "compiling" is removed.
    void open(const std::string& words, const std::string& arguments = "") const {
        folder.write("compiling", "");
        desktop->open(fmt::format("LD_PRELOAD='{}' KARST_MOCK={}", KARST_MOCK_GPU, words), KARST_PROGRAM,
                      "lawn.lua " + arguments);
    }

    [[nodiscard]] int calls(const std::string& name) const {
        const std::string log = folder.read("mock.log");
        int count = 0;
        for (std::size_t at = log.find(name); at != std::string::npos; at = log.find(name, at + 1)) ++count;
        return count;
    }
};

TEST_F(MockedWindowOnTheGpu, AnswersWhileShadersAreCompiled) {
    open("none", "--gpu 0");
    desktop->wait_for_title("lawn.lua (preparing shaders)");
    const auto is_lit = [&](glm::ivec2 point) { return glm::length(desktop->color_at(point)) > 20; };
    desktop->wait_until("the menus", [&] { return is_lit({middle.x, 8}); });
    const glm::ivec2 in_notice(middle.x, 36);
    EXPECT_FALSE(is_lit(in_notice));
    send("key F12");
    desktop->wait_until("a notice", [&] { return is_lit(in_notice); });
    send("key ctrl+shift+c");
    desktop->wait_until("the command", [&] { return folder.read("out").ends_with(" --gpu 0\n"); });
    EXPECT_FALSE(is_lit(beside));
    std::filesystem::remove(folder / "compiling");
    expect_hue(beside, Hue::green);
    desktop->wait_for_title("lawn.lua");
    quit();
    for (const auto& entry : std::filesystem::directory_iterator(folder / ""))
        EXPECT_NE(entry.path().extension(), ".png");
}

TEST_F(MockedWindowOnTheGpu, RebuildsASuboptimalSwapchainOnce) {
    for (const char* const words : {"first-suboptimal", "ever-suboptimal"}) {
        SCOPED_TRACE(words);
        folder.write("mock.log", "");
        open(words);
        desktop->wait_until("frames", [&] { return calls("present") > 12; });
        EXPECT_TRUE(folder.read("mock.log").starts_with("device\nswapchain\npresent\nswapchain\npresent\n"));
        EXPECT_EQ(calls("swapchain"), 2);
        send("windowsize $W 700 500");
        desktop->wait_until("a smaller swapchain", [&] { return calls("swapchain") > 2; });
        EXPECT_EQ(folder.read("err"), "");
        desktop->sandbox().stop(true);
    }
}
#endif

#if KARST_HAS_PLAY
TEST_F(WindowOnTheGpu, PlaysAndUndoesThePlayInOneStep) {
    // A post stands in front of the player, who looks at its foot.
    std::string wood = lawn;
    folder.write("wood.lua", wood.replace(wood.find("plane(0):as(green)"), 0,
                                          "box(1, 12, 1):translate(0.5, 6, -2.5):as(red), "));
    start("wood.lua --eye 0.5,3,0.5 --target 0.5,1.9,-2");
    send("key F2");
    expect_hue(middle + 12, Hue::red);
    send("sleep 1 click 1");
    desktop->wait_for_title("wood.lua*");
    send("key g sleep 1");
    answer_prompt("ctrl+s", "played");
    desktop->wait_for_title("played.karst");
    {
        World world = saved("played.karst");
        EXPECT_EQ(name_at(world, {0, 5, -3}), "air");
        EXPECT_EQ(Physics::create(world).value().bodies().size(), 2u);
    }
    send("key ctrl+z");
    desktop->wait_for_title("played.karst*");
    quit("ctrl+s key ctrl+q");
    World world = saved("played.karst");
    for (int y = 0; y < 12; ++y) EXPECT_EQ(name_at(world, {0, y, -3}), "red");
    EXPECT_TRUE(world.models().instances().empty());
    EXPECT_EQ(world.data("karst.bodies").value(), "");
}
#endif

TEST_F(WindowOnTheGpu, RecoversFromACrashAndAsksBeforeDroppingWork) {
    start("lawn.lua");
    send("key 2");
    click(middle);
    desktop->wait_for_title("lawn.lua*");
    send("key 3");
    click(beside);
    expect_hue(beside + 12, Hue::red);
    send("key ctrl+q key Escape sleep 2");
    desktop->sandbox().stop(true);

    start("empty");
    send("key d key Return");  // The key that moves right must not be the one that deletes.
    desktop->wait_for_title("lawn*");
    expect_hue(middle + 12, Hue::blue);
    expect_hue(beside + 12, Hue::red);
    folder.write("taken.karst", "not to be lost");
    answer_prompt("ctrl+s", "taken.karst");
    send("key Return key Escape");
    quit("ctrl+q key ctrl+d");
    EXPECT_EQ(folder.read("taken.karst"), "not to be lost");
    EXPECT_TRUE(std::filesystem::is_empty(folder / "karst/autosave"));
}

TEST_F(WindowOnTheGpu, ReloadsASceneAndOutlivesAnErrorInIt) {
    start("lawn.lua");
    expect_hue(middle, Hue::green);
    const glm::ivec2 in_notice(middle.x, 32);
    folder.write("lawn.lua", "return scene{ shape = ");
    expect_hue(in_notice, Hue::none);
    expect_hue(middle, Hue::green);
    std::string bare = lawn;
    folder.write("lawn.lua", bare.replace(bare.find("plane(-2)"), 9, "plane(1)"));
    expect_hue(middle, Hue::blue);
    expect_hue(in_notice, Hue::blue);
    quit();
}

TEST_F(WindowOnTheGpu, DrawsWithAMirrorCopiesPlacesAModelAndExports) {
    folder.write("pin.vox", VoxBuilder().model({2, 2, 2}, {{0, 0, 0, 36}, {1, 1, 1, 36}}).bytes());
    folder.write("blank.lua", "return scene{ }");
    start("blank.lua --eye 0,40,0.01 --target 0,0,0 --fov 60");
    // A voxel is 13 pixels wide.
    const auto at = [](int x, int z) { return middle + glm::ivec2(x, z) * 13 + 6; };
    send("key ctrl+shift+1 key l");
    desktop->drag(at(0, -8), at(6, -8));
    desktop->drag(at(6, -7), at(6, -3));
    desktop->drag(at(6, -2), at(0, -2));
    send("key g");
    click(at(0, -5));
    send("key x");
    click(at(3, -5));
    send("key k");
    desktop->drag(at(2, 2), at(4, 3));
    send("key c");
    desktop->drag(at(1, 1), at(5, 4));
    send("key ctrl+c key ctrl+v key r");
    click(at(8, 10));
    answer_prompt("ctrl+m", "pin.vox");
    send("sleep 1");
    click(at(-8, 10));
    send("key r key bracketright key bracketright key ctrl+z");
    answer_prompt("ctrl+e", "copy.karst");
    desktop->wait_until("the export", [&] { return std::filesystem::exists(folder / "copy.karst"); });
    quit("ctrl+q key ctrl+d");

    World world = saved("copy.karst");
    int voxels = 0;
    world.volume(Box::world()).value().for_each_solid([&](VoxelPos, MaterialId) { ++voxels; });
    EXPECT_EQ(voxels, 14 * 7 - 2 + 3 * 6);
    EXPECT_EQ(name_at(world, {-7, 0, -8}), "orange");
    EXPECT_EQ(name_at(world, {-4, 0, -5}), "air");
    EXPECT_EQ(name_at(world, {8, 0, 11}), "orange");
    EXPECT_EQ(name_at(world, {9, 0, 10}), "air");
    ASSERT_EQ(world.scene().models.instances().size(), 1);
    const Pose& pose = world.scene().models.instances().begin()->second.pose;
    EXPECT_NEAR(pose.position.x, -7.5, 0.6);
    EXPECT_NEAR(pose.rotation.y, std::sin(7.5 * std::numbers::pi / 180), 1e-9);
    EXPECT_EQ(pose.scale.x, 1.25);
}

TEST_F(WindowOnTheGpu, OpensAMinecraftBuildPlacesAQubicleModelAndExportsAVox) {
    std::vector<std::string> floor(400, "stone");
    floor[0] = "gold_block";
    folder.write("floor.schem", sponge_schematic(2, {20, 1, 20}, floor));
    folder.write("pin.qb", qubicle({0, 0, 0}, {{"pin", {2, 2, 2}, {}, std::vector(8, 0xFF0000FFu)}}));
    start("floor.schem --eye 10,40,10.01 --target 10,0,10");
    // A click in the dialog's list must not keep the keys from its name.
    answer_prompt("ctrl+m sleep 1 mousemove 480 300 click 1 sleep 1", "pin.qb");
    send("sleep 1");
    click(middle);
    answer_prompt("ctrl+e", "both.vox");
    desktop->wait_until("the export", [&] { return std::filesystem::exists(folder / "both.vox"); });
    quit("ctrl+q key ctrl+d");

    const Cells cells = colors_of(good(read_voxel_file(folder / "both.vox")).content);
    EXPECT_EQ(cells.size(), 408);
    EXPECT_EQ(cells.at({10, 2, 10}), "ff0000");
    EXPECT_NE(cells.at({0, 0, 0}), cells.at({1, 0, 0}));
}

TEST_F(WindowOnTheGpu, AnExportOverTheOpenedFileGetsAnotherName) {
    const std::string frames =
        VoxBuilder().model({2, 2, 2}, {{0, 0, 0, 36}}).model({2, 2, 2}, {{1, 1, 1, 36}}).bytes();
    folder.write("walk.vox", frames);
    const auto export_over_it = [&](const std::string& offered) {
        answer_prompt("ctrl+e", "walk.vox");
        // The first key would agree to replace it.
        send("sleep 1 key ctrl+r sleep 1 key Return");
        desktop->wait_until("the export", [&] {
            return std::filesystem::exists(folder / offered) || folder.read("walk.vox") != frames;
        });
        EXPECT_EQ(folder.read("walk.vox"), frames);
    };
    start("walk.vox");
    export_over_it("walk-export.vox");
    EXPECT_EQ(good(read_voxel_file(folder / "walk-export.vox")).content.frame_count(), 2);

    // The same holds for work that is recovered after a crash.
    click(middle);
    desktop->wait_for_title("walk.vox*");
    desktop->sandbox().stop(true);
    start("empty");
    send("key Return");
    desktop->wait_for_title("walk.vox*");
    export_over_it("walk-export-2.vox");
    quit("ctrl+q key ctrl+d");
}

TEST_F(WindowOnTheGpu, ToolsStopAtAModelAndAnExportKeepsSmoothnessAndData) {
    // A quote, a backslash and a line feed try the command that is copied.
    const std::string name = "it's\\\na.karst";
    {
        Scene scene;
        scene.shape = field::box(60, 8, 60).translate(0, -4, 0).as(2);
        scene.smooth = true;
        scene.camera = Camera{.eye = {0, 40, 0.01}, .target = {0, 0, 0}};
        for (const glm::vec3 color : {glm::vec3(0.7, 0.02, 0.02), {0.02, 0.5, 0.02}, {0.02, 0.02, 0.6}})
            ASSERT_TRUE(
                scene.materials.add({.name = std::to_string(scene.materials.size()), .color = color}));
        Volume slab;
        fill(slab, {{-3, 2, -3}, {3, 3, 3}}, 3);
        ASSERT_TRUE(scene.models.place({.model = scene.models.add(slab)}));
        World world = World::create(scene).value();
        Edit edit = world.edit();
        edit.set_data("quest", "begun");
        ASSERT_TRUE(edit.set_data_at({1, 2, 3}, "chest") && world.commit(edit) &&
                    world.save_as(folder / name));
    }
    start("it*.karst");
    expect_hue(middle, Hue::blue);
    send("key 3");
    click(middle);
    click(middle + glm::ivec2(0, 200));
    expect_hue(middle + glm::ivec2(12, 200), Hue::red);
    send("key ctrl+shift+c");
    desktop->wait_until("the command", [&] { return folder.read("out").ends_with('\n'); });
    answer_prompt("ctrl+e", "copy.karst");
    desktop->wait_until("the export", [&] { return std::filesystem::exists(folder / "copy.karst"); });
    quit("ctrl+q key ctrl+d");

    World copy = saved("copy.karst");
    EXPECT_EQ(name_at(copy, {0, -1, 0}), "2");
    EXPECT_TRUE(copy.scene().smooth);
    EXPECT_EQ(copy.data("quest").value(), "begun");
    EXPECT_EQ(copy.data_in(Box::cube({}, 9)).value().size(), 1);
    const std::string command = folder.read("out");
    const std::string rerun = fmt::format("cd '{}' && '{}'{} --size 8x8 --frames 1", (folder / "").string(),
                                          KARST_PROGRAM, command.substr(5, command.size() - 6));
    EXPECT_EQ(std::system(rerun.c_str()), 0) << command;
}

}  // namespace
}  // namespace karst::test
