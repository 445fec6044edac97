// Runs the karst program as a script would, by default with no Vulkan driver in sight.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <stb_image.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "app/program.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

using nlohmann::json;
using Rgba = std::vector<int>;

class Program : public ProgramTest {
protected:
    Program() {
        environment = "VK_ICD_FILENAMES=none.json";
        folder.write("in put.vox", VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 36}, {1, 0, 0, 211}}).bytes());
    }

    /// The red voxel is on the left and the blue one on the right, each 4 pixels wide.
    void render(const std::string& arguments) {
        ASSERT_EQ(run("render 'in put.vox' --size 16x8 --samples 4 --ortho --fov 90 --eye 1,0.5,0.5 --target "
                      "1,0.5,-0.5 " +
                      arguments),
                  0)
            << folder.read("err");
        EXPECT_EQ(folder.read("err") + folder.read("out"), "");
    }

    [[nodiscard]] Rgba png_pixel(int x, int y) const {
        int width = 0;
        int height = 0;
        const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
            stbi_load((folder / "a.png").c_str(), &width, &height, nullptr, 4), stbi_image_free);
        if (!pixels) return {};
        const stbi_uc* const pixel = pixels.get() + std::ptrdiff_t{4} * (y * width + x);
        return {pixel, pixel + 4};
    }

    [[nodiscard]] float pfm_red(int x, int y) const {
        const std::string file = folder.read("a.pfm");
        float value = 0;
        std::memcpy(&value, &file.at(file.size() - std::size_t{12} * (16 * (y + 1) - x)), sizeof value);
        return value;
    }

    void expect_error(const std::string& arguments, int status, const std::string& words) {
        EXPECT_EQ(run(arguments), status) << arguments;
        const std::string error = folder.read("err");
        EXPECT_NE(error.find(words), std::string::npos) << error;
        EXPECT_EQ(std::ranges::count(error, '\n'), 1) << error;
        EXPECT_FALSE(std::filesystem::exists(folder / "a.png"));
    }
};

TEST_F(Program, InfoPrintsJson) {
    ASSERT_EQ(run("info 'in put.vox' --json --materials --threads 1"), 0);
    const json info = json::parse(folder.read("out"));
    EXPECT_EQ(info["voxels"], 2);
    EXPECT_EQ(info["min"], json({0, 0, -1}));
    EXPECT_EQ(info["centroid"], json({0.5, 0, 0}));
    EXPECT_EQ(info["mean_rgb"], json({127.5, 0, 127.5}));
    EXPECT_EQ(info["materials"][1]["color"], "#0000ff");
    ASSERT_EQ(run("info 'in put.vox' --json --region -5,-5,-5,1,5,5"), 0);
    EXPECT_EQ(json::parse(folder.read("out"))["voxels"], 1);
}

TEST_F(Program, RecolorsAndOverridesMaterials) {
    render("-o a.png --pass albedo --recolor '#ff0000=#0000ff' --recolor 0000FF=#123456");
    EXPECT_EQ(png_pixel(5, 4), (Rgba{0, 0, 255, 255}));
    EXPECT_EQ(png_pixel(10, 4), (Rgba{0x12, 0x34, 0x56, 255}));
    render("-o a.pfm --no-sun --sky 0 --material palette-36:emit=7 --exposure 3");
    EXPECT_EQ(pfm_red(5, 4), 7);
    EXPECT_EQ(pfm_red(10, 4), 0);
}

TEST_F(Program, WritesDepthAndBackgrounds) {
    render("-o a.pfm --pass depth");
    EXPECT_EQ(pfm_red(5, 4), 0.5f);
    EXPECT_EQ(pfm_red(0, 0), 0);
    render("-o a.png --background '#fe8001'");
    EXPECT_EQ(png_pixel(0, 0), (Rgba{0xfe, 0x80, 1, 255}));
    render("-o a.png --transparent");
    EXPECT_EQ(png_pixel(0, 0), (Rgba{0, 0, 0, 0}));
    EXPECT_EQ(png_pixel(5, 4).at(3), 255);
    EXPECT_GT(png_pixel(5, 4).at(0), 128);
}

TEST_F(Program, ViewWithNoDisplayNamesTheCommandToUse) {
    environment = "env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER XDG_CONFIG_HOME=\"$PWD\"";
    expect_error("view 'in put.vox'", 1, "karst render 'in put.vox' -o picture.png");
    expect_error("view", 1, "karst render demo");
}

TEST_F(Program, LightsPicturesOnTheGpu) {
    environment = "";
    const std::string common =
        "render 'in put.vox' -o a.pfm --size 16x8 --no-sun --sky 1 --material all:color=#bcbcbc ";
    const int status = run(common + "--renderer traced --frames 3 --timings");
    if (status == 1 && may_skip_for_want_of(Driver::vulkan)) GTEST_SKIP() << folder.read("err");
    ASSERT_EQ(status, 0);
    EXPECT_EQ(folder.read("err"), "");
    EXPECT_NE(folder.read("out").find("bounce"), std::string::npos);
    EXPECT_NEAR(pfm_red(8, 4), 0.5, 0.02);
    ASSERT_EQ(run(common + "--device gpu --samples 3"), 0);
    EXPECT_NEAR(pfm_red(8, 4), 0.5, 0.02);
    EXPECT_NEAR(pfm_red(0, 0), 1, 0.01);
}

TEST_F(Program, DrawsPassesOnTheGpu) {
    environment = "";
    const std::string common = "render 'in put.vox' -o a.pfm --size 16x8 --pass albedo --device ";
    const int status = run(common + "gpu");
    if (status == 1 && may_skip_for_want_of(Driver::vulkan)) GTEST_SKIP() << folder.read("err");
    ASSERT_EQ(status, 0);
    EXPECT_EQ(folder.read("err"), "");
    const std::string from_gpu = folder.read("a.pfm");
    ASSERT_EQ(run(common + "cpu"), 0);
    EXPECT_EQ(folder.read("a.pfm"), from_gpu);
    EXPECT_NE(from_gpu.find("\x80\x3f"), std::string::npos);  // Some channel is 1.
}

TEST_F(Program, ReadsScenes) {
    folder.write("flat.lua",
                 "return scene{shape = plane(4):as(material{name = 'a\"\\n', color = {0.5, 0.5, 0.5}}), sky "
                 "= {color = 2}, sun = false,"
                 "camera = {eye = {0, 14, 0}, target = {0, 14, -1}, fov = 1}}");
    ASSERT_EQ(run("info flat.lua --json --materials --region -3,0,0,70,99,2"), 0);
    const json info = json::parse(folder.read("out"));
    EXPECT_EQ(info["voxels"], 73 * 4 * 2);
    EXPECT_EQ(info["materials"][0]["name"], "a\"\n");
    expect_error("info flat.lua", 2, "--region");
    expect_error("info flat.lua --region 0,0,0,999999,999999,999999", 1, "too large");
    ASSERT_EQ(run("render flat.lua -o a.pfm --size 16x8 --pass depth"), 0);
    // That far away, cells are too coarse for the top four voxels.
    EXPECT_NEAR(pfm_red(8, 4), 14 / (std::tan(0.5 / 180 * std::acos(-1)) / 8), 1);
    ASSERT_EQ(run("render flat.lua -o a.pfm --size 16x8 --view-distance 2000"), 0);
    EXPECT_FLOAT_EQ(pfm_red(8, 7), 1);
    EXPECT_EQ(run("info room"), 0);
}

TEST_F(Program, APrintedCameraRepeatsTheView) {
    const std::string common = "render 'in put.vox' -o a.pfm --size 16x8 --pass depth ";
    ASSERT_EQ(run(common + "--orbit 70,10 --zoom 1.2 --print-camera"), 0);
    const std::string first = folder.read("a.pfm");
    std::string camera = folder.read("out");
    camera.pop_back();
    ASSERT_EQ(run(common + camera), 0);
    EXPECT_GT(pfm_red(8, 4), 0);
    EXPECT_EQ(folder.read("a.pfm"), first);
}

TEST_F(Program, EachOptionChangesThePicture) {
    folder.write("s.lua", R"(
        local lamp = material{ name = "lamp", color = 0, emission = {4, 2, 1} }
        return scene{ shape = union(sphere(9):displace(3 * noise3{ size = 6 }), sphere(4):translate(6, 9, 6):as(lamp)) })");
    const auto picture = [&](const std::string& options) {
        EXPECT_EQ(run("render s.lua -o a.png --size 32x16 --samples 4 " + options), 0) << folder.read("err");
        return folder.read("a.png");
    };
    std::set<std::string> seen{picture("")};
    EXPECT_TRUE(seen.contains(picture("--threads 3 --perspective --denoise")));
    for (const char* const options : {"--seed 1",
                                      "--no-denoise",
                                      "--exposure 1",
                                      "--ground",
                                      "--pass normal",
                                      "--orbit 90",
                                      "--zoom 2",
                                      "--target 4,0,0",
                                      "--fov 80",
                                      "--ortho",
                                      "--isometric",
                                      "--aperture 20",
                                      "--aperture 20 --focus 9",
                                      "--sun 200,20",
                                      "--sun-irradiance 9",
                                      "--sun-radius 40",
                                      "--no-sun",
                                      "--sky 0.1",
                                      "--sky-strength 2",
                                      "--fog 50",
                                      "--region 0,0,0,9,9,9",
                                      "--recolor lamp=#0000ff",
                                      "--material lamp:emit=0.1",
                                      "--material all:metal",
                                      "--material all:glass"}) {
        EXPECT_TRUE(seen.insert(picture(options)).second) << options;
    }
}

TEST_F(Program, SixDigitsAreANumberOfLight) {
    render("-o a.pfm --sky 100000");
    EXPECT_FLOAT_EQ(pfm_red(0, 0), 100000);
}

TEST_F(Program, WarnsOfWhatCannotShow) {
    ASSERT_EQ(run("render 'in put.vox' -o a.png --size 2x2 --eye 0.5,0.5,-0.5 --recolor 7=#ffffff"), 0);
    EXPECT_EQ(folder.read("err"),
              "karst: warning: no visible voxel is '7'\nkarst: warning: the eye is inside a solid voxel\n");
}

TEST_F(Program, AFileWithNoVoxelsIsValid) {
    folder.write("none.vox", VoxBuilder().bytes());
    EXPECT_EQ(run("info none.vox"), 0);
    EXPECT_EQ(run("render none.vox -o a.png --size 4x4 --ground"), 0);
    EXPECT_EQ(png_pixel(3, 3).size(), 4);
}

TEST_F(Program, BadInputIsOneLineAndStatus1) {
    folder.write("empty.vox", "");
    folder.write("cut.vox", folder.read("in put.vox").substr(0, 40));
    expect_error("render missing.vox -o a.png", 1, "missing.vox: cannot read");
    expect_error("info 'two\nlines'", 1, "two\\x0alines");
    expect_error("info empty.vox", 1, "empty.vox: the file is empty");
    expect_error("render cut.vox -o a.png", 1, "cut.vox: the file is cut short");
    expect_error("render 'in put.vox' -o nowhere/a.png", 1, "nowhere/a.png: cannot write");
    expect_error("render 'in put.vox' -o a.png --environment cut.vox", 1, "cut.vox: not a Radiance");
    expect_error("render 'in put.vox' -o a.png --device gpu --pass depth", 1, "Vulkan");
    expect_error("render 'in put.vox' -o a.png --renderer traced", 1, "the CPU path tracer still works");
    expect_error("render 'in put.vox' -o a.png --renderer traced --device cpu", 2, "needs a Vulkan device");
    expect_error("render 'in put.vox' -o a.png --quality low", 2, "need --renderer traced");
}

TEST_F(Program, WrongUsageIsOneLineAndStatus2) {
    expect_error("", 2, "--help");
    expect_error("paint", 2, "paint");
    expect_error("render 'in put.vox'", 2, "-o FILE");
    expect_error("render 'in put.vox' -o a.bmp", 2, ".png");
    for (const char* option :
         {"--size 0x4", "--samples 1.5", "--eye 1,2", "--fov nan", "--pass x", "--sparkle", "--background",
          "--background ffffff --pass depth", "--recolor 1=red", "--material 1:shine=1"}) {
        const std::string text = option;
        expect_error("render 'in put.vox' -o a.png " + text, 2, text.substr(0, text.find(' ')));
    }
    expect_error("render 'in put.vox' -o a.png --eye 1,1,1 --target 1,1,1", 2, "same point");
    expect_error("render 'in put.vox' -o a.png --recolor gold=#ffffff", 2, "no material is 'gold'");
}

TEST_F(Program, AMovedSceneGivesTheSamePicture) {
    std::vector<std::string> pictures;
    for (const char* away : {"0", "1e9 + 37"}) {
        folder.write("moved.lua", fmt::format(R"(
            local d = {}
            local lamp = sphere(2):translate(5, 14, 0):as(material{{ emission = 9 }})
            local shape = union(heightfield(9 * noise2{{ size = 20, octaves = 3 }}), lamp)
            return scene{{ shape = intersect(shape, box(90, 90, 90)):translate(d, -d, d), sun = {{ direction = {{1, 2, 1}} }},
                          camera = {{ eye = {{d + 30, 25 - d, d + 30}}, target = {{d, -d, d}} }} }})",
                                              away));
        ASSERT_EQ(run("render moved.lua -o a.pfm --size 48x32 --samples 8"), 0) << folder.read("err");
        pictures.push_back(folder.read("a.pfm"));
    }
    ASSERT_EQ(pictures[0].size(), pictures[1].size());
    int unlike = 0;
    for (std::size_t i = 1; i <= std::size_t{48} * 32 * 3; ++i) {
        std::array<float, 2> values{};
        for (const int p : {0, 1}) std::memcpy(&values[p], &pictures[p][pictures[p].size() - 4 * i], 4);
        unlike += std::abs(values[0] - values[1]) > 1e-3f * values[0] ? 1 : 0;
    }
    EXPECT_LE(unlike, 15);  // A double is coarser out there, which may turn a few paths.
}

TEST_F(Program, ConvertsEditsAndChecksAWorld) {
    const auto voxels = [&] {
        EXPECT_EQ(run("info w.karst --json"), 0);
        return json::parse(folder.read("out"))["voxels"].get<int>();
    };
    ASSERT_EQ(run("convert 'in put.vox' w.karst"), 0);
    expect_error("convert room w.karst", 1, "w.karst: it already exists; --force");
    expect_error("convert room w.txt", 2, ".karst");
    EXPECT_EQ(voxels(), 2);
    folder.write("e.lua",
                 "world:add(box(2, 2, 2):translate(1e6, 0, 0)) world:commit() print('one', 2)\n"
                 "world:carve(box(9, 9, 9)) world:crave()");
    expect_error("edit w.karst e.lua", 1,
                 "e.lua:2: unknown method of the world 'crave'; did you mean 'carve'?");
    EXPECT_EQ(folder.read("out"), "one\t2\n");
    EXPECT_EQ(voxels(), 10);
    EXPECT_FALSE(std::filesystem::exists(folder / "w.karst-work"));
    EXPECT_EQ(run("check w.karst"), 0);

    std::string bytes = folder.read("w.karst");
    const std::string zstd_magic = "\x28\xB5\x2F\xFD";
    bytes[bytes.rfind(zstd_magic) + 9] ^= 1;
    folder.write("w.karst", bytes);
    expect_error("check w.karst", 1, "is damaged");
    ASSERT_EQ(run("check w.karst --repair"), 0);
    EXPECT_EQ(folder.read("w.karst.damaged"), bytes);
    EXPECT_EQ(run("check w.karst"), 0);
    ASSERT_EQ(run("convert spheres w.karst --force --region 0,-2,0,3,-1,3"), 0);
    EXPECT_EQ(voxels(), 9);
}

TEST_F(Program, WritesNothingOverTheBitmapsThatItReads) {
    std::filesystem::create_directory(folder / "looks");
    ASSERT_EQ(run("render 'in put.vox' --renderer sprites -o looks/default.png"), 0);
    const std::string bitmap = folder.read("looks/default.png");
    expect_error("render 'in put.vox' --renderer sprites --look bitmap:looks -o looks/default.png", 1,
                 "it is an input too");
    EXPECT_EQ(folder.read("looks/default.png"), bitmap);
}

TEST_F(Program, SaysWhenAnOptionDoesNothing) {
    ASSERT_EQ(run("convert room w.karst"), 0);
    for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
             {"info w.karst --seed 3", "--seed does not change a saved world"},
             {"render w.karst -o b.png --size 2x2 --seed 3", "--seed does not change a saved world"},
             {"info 'in put.vox' --seed 3", "--seed is for scenes"},
             {"info 'in put.vox' --as flat", "--as is for pictures"},
             {"info room --resolution 9", "--resolution 9 is for meshes"},
             {"info room --frame 2", "--frame is for models"}}) {
        EXPECT_EQ(run(arguments), 0) << arguments;
        EXPECT_TRUE(said(words)) << arguments;
    }
    expect_error("check w.karst --seed 3", 2, "there is no option --seed");
}

TEST_F(Program, ControlCharactersInNamesAreShownAsEscapes) {
    // U+009B starts a terminal's escape sequence, as does the lone byte in some encodings.
    expect_error(
        "info 'a\xC2\x9B"
        "b\x9B\xC3\xA4.vox'",
        1, "a\\xc2\\x9bb\\x9b\xC3\xA4.vox");
    folder.write("s.lua", "return scene{ shape = box(2, 2, 2):as(material{ name = 'a\\u{9B}b' }) }");
    for (const std::string options : {"", " --json"}) {
        ASSERT_EQ(run("info s.lua --materials" + options), 0);
        EXPECT_EQ(folder.read("out").find('\x9B'), std::string::npos);
    }
    EXPECT_EQ(json::parse(folder.read("out"))["materials"][0]["name"],
              "a\xC2\x9B"
              "b");
}

TEST_F(Program, PrintsHelpAndVersion) {
    EXPECT_EQ(run("render --help"), 0);
    EXPECT_NE(folder.read("out").find("--orbit"), std::string::npos);
    EXPECT_EQ(run("--version"), 0);
    EXPECT_TRUE(folder.read("out").starts_with("karst "));
}

void expect_answer(const json& found, const json& expected) {
    for (const char* key : {"voxels", "size", "colours", "block_types", "models", "instances"}) {
        if (!expected.contains(key)) continue;
        EXPECT_EQ(found[key], expected[key]) << key;
    }
    for (int i = 0; i < 3; ++i) {
        EXPECT_NEAR(found["centroid"][i].get<double>(), expected["centroid"][i].get<double>(), 0.002);
        if (!expected.contains("mean_rgb")) continue;
        EXPECT_NEAR(found["mean_rgb"][i].get<double>(), expected["mean_rgb"][i].get<double>(), 0.06);
    }
}

TEST_F(Program, ReadsTheCorpus) {
    std::ifstream file(KARST_CORPUS "/expected.json");
    if (!file) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    const json answers = json::parse(file);
    int checked = 0;
    for (const auto& [name, expected] : answers.items()) {
        SCOPED_TRACE(name);
        ASSERT_EQ(run(fmt::format("info '{}/{}' --json", KARST_CORPUS, name)), 0);
        expect_answer(json::parse(folder.read("out")), expected);
        ++checked;
    }
    EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace karst::test
