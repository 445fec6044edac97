// Saves that an editor made, as the inputs of commands.
#include <nlohmann/json.hpp>

#include "app/program.h"
#include "karst/formats/image_file.h"
#include "karst/formats/voxel_file.h"
#include "karst/io/document.h"
#include "support/walker_asset.h"

namespace karst::test {
namespace {

class SavedAssets : public ProgramTest {
protected:
    void SetUp() override {
        must(write_vox(folder / "w.vox", walker_asset()));
        save("w.karst", std::nullopt);
    }

    /// With a setup, it is lit by a plain sky alone.
    void save(const std::string& name, const std::optional<io::PictureSetup>& setup) {
        Scene scene = must(io::scene_of_asset(must(read_voxel_file(folder / "w.vox")).content));
        if (setup) scene.lighting = {.sun = {.irradiance = glm::vec3(0)}, .sky = UniformSky{glm::vec3(0.5f)}};
        World world = must(World::create(scene));
        Edit edit = world.edit();
        if (setup) must(io::set_picture_setup(edit, *setup));
        must(world.commit(edit));
        must(world.save_as(folder / name));
    }

    /// The bytes of the picture.
    std::string render(const std::string& arguments) {
        EXPECT_EQ(run("render " + arguments + " -o out.png --force --device cpu"), 0) << folder.read("err");
        return folder.read("out.png");
    }

    nlohmann::json figures(const std::string& arguments) {
        EXPECT_EQ(run("info --json --materials " + arguments), 0) << folder.read("err");
        nlohmann::json all = nlohmann::json::parse(folder.read("out"));
        all.erase("format");
        return all;
    }
};

TEST_F(SavedAssets, AreDescribedAndConvertedAsTheirFilesAre) {
    EXPECT_EQ(figures("w.karst")["voxels"], 68);
    EXPECT_EQ(figures("w.karst --frame 1"), figures("w.vox --frame 1"));
    ASSERT_EQ(run("convert w.karst back.vox"), 0);
    EXPECT_EQ(folder.read("err"), "");
    EXPECT_TRUE(folder.read("back.vox") == folder.read("w.vox"));
    EXPECT_EQ(run("check w.karst"), 0);
}

TEST_F(SavedAssets, AreReadByScenesAsTheirFilesAre) {
    for (const std::string name : {"w.vox", "w.karst"}) {
        folder.write("s.lua", fmt::format("return scene{{ shape = stamp('{}') }}", name));
        EXPECT_EQ(figures("s.lua")["voxels"], 68) << name;
        EXPECT_EQ(folder.read("err"), "");
    }
}

TEST_F(SavedAssets, AreRenderedAsTheirFilesAre) {
    for (const std::string options : {"--size 32x24 --samples 2", "--size 32x24 --samples 2 --sheet",
                                      "--size 32x24 --samples 2 --recolor 'palette-1=#00ff00' --frame 1",
                                      "--renderer sprites --turntable 4 --animate --sheet"}) {
        EXPECT_EQ(run("render w.vox -o a.png --force --device cpu " + options), 0) << folder.read("err");
        EXPECT_EQ(run("render w.karst -o b.png --force --device cpu " + options), 0) << folder.read("err");
        EXPECT_TRUE(std::ranges::equal(must(read_png(folder / "a.png")).pixels(),
                                       must(read_png(folder / "b.png")).pixels()))
            << options;
    }
}

TEST_F(SavedAssets, APictureSetupGivesWhatItsOptionsWould) {
    save("set.karst",
         io::PictureSetup{
             .exposure = 1,
             .finish = {0.1f, 0.25f, 1.5f, ToneCurve::aces},
             .floor = glm::vec3(1, 0, 0),
             .cameras = {{}, {.eye = {-9, 8, 20}, .fov_deg = 50}},
             .camera = Camera{.eye = {9, 9, 20}, .target = {2, 3, 0}, .fov_deg = 40, .aperture = 1},
             .size = {40, 30},
             .samples = 3});
    const std::string file =
        "w.vox --no-sun --sky 0.5 --exposure 1 --bloom 0.1 --vignette 0.25 --contrast 1.5 --tone aces ";
    const std::string view = "--eye 9,9,20 --target 2,3,0 --aperture 1 ";
    const std::string rest = "--floor '#ff0000' --size 40x30 --samples 3 ";
    EXPECT_TRUE(render("set.karst") == render(file + view + rest + "--fov 40"));
    EXPECT_TRUE(render("set.karst --camera 1") ==
                render(file + rest + "--eye -9,8,20 --target 0,0,0 --fov 50"));
    EXPECT_TRUE(render("set.karst --fov 20 --size 20x20 --samples 2 --no-floor") ==
                render(file + view + "--fov 20 --size 20x20 --samples 2"));
    EXPECT_EQ(run("render set.karst -o out.png --camera 2"), 1);
    EXPECT_TRUE(said("it has 2 cameras"));
}

TEST_F(SavedAssets, ASetupsSizeAndSamplesAreToldAndBounded) {
    save("small.karst", io::PictureSetup{.size = {20, 10}, .samples = 3});
    render("small.karst");
    EXPECT_TRUE(said("--size 20x10 --samples 3"));
    save("wide.karst", io::PictureSetup{.size = {8193, 1}, .samples = 1});
    EXPECT_EQ(run("render wide.karst -o wide.png --device cpu"), 1);
    EXPECT_TRUE(said("give --size"));
    render("wide.karst --size 8x8");
    save("slow.karst", io::PictureSetup{.size = {1, 1}, .samples = 4097});
    EXPECT_EQ(run("render slow.karst -o slow.png --device cpu"), 1);
    EXPECT_TRUE(said("give --samples"));
    render("slow.karst --samples 1");
}

}  // namespace
}  // namespace karst::test
