// Runs `karst render` on a Minecraft world, whose materials turn up only as its chunks are read.
#include <gtest/gtest.h>

#include <map>

#include "app/program.h"
#include "karst/formats/image_file.h"
#include "support/file_builders.h"

namespace karst::test {
namespace {

/// A region whose chunks, by x and z, are each a cube of one block at y = 64. "broken" gives a damaged chunk.
std::string region_of_cubes(int region_x, const std::map<std::pair<int, int>, std::string>& blocks) {
    constexpr std::size_t sector = 4096;
    std::string file(2 * sector, '\0');
    for (const auto& [place, block] : blocks) {
        const Nbt palette = Nbt::list({Nbt::compound({{"Name", Nbt::text("minecraft:" + block)}})});
        const Nbt section = Nbt::compound(
            {{"Y", Nbt{1, big_endian(4, 1)}}, {"block_states", Nbt::compound({{"palette", palette}})}});
        const Nbt chunk = Nbt::compound({{"DataVersion", Nbt::int32(3955)},
                                         {"xPos", Nbt::int32(32 * region_x + place.first)},
                                         {"zPos", Nbt::int32(place.second)},
                                         {"Status", Nbt::text("minecraft:full")},
                                         {"sections", Nbt::list({section})}});
        const std::string bytes = block == "broken" ? "not gzip" : gzip(chunk.file());
        file.replace(std::size_t{4} * (place.first + 32 * place.second), 4,
                     big_endian(std::ssize(file) / 4096 * 256 + 1, 4));
        file += big_endian(std::ssize(bytes) + 1, 4) + '\1' + bytes;
        file.resize((file.size() / sector + 1) * sector);
    }
    return file;
}

class WorldPictures : public ProgramTest {
protected:
    /// A plain of stone, 64 blocks square, and 512 blocks to the east an outpost of gold.
    void SetUp() override {
        std::filesystem::create_directories(folder / "w/region");
        std::map<std::pair<int, int>, std::string> plain;
        for (int i = 0; i < 16; ++i) plain[{i % 4, i / 4}] = "stone";
        folder.write("w/region/r.0.0.mca", region_of_cubes(0, plain));
        folder.write("w/region/r.1.0.mca", region_of_cubes(1, {{{0, 0}, "gold_block"}}));
        environment = fmt::format("VK_ICD_FILENAMES=none.json XDG_CACHE_HOME='{}'", (config / "").string());
    }

    Image picture(const std::string& arguments, const std::string& name = "a.png") {
        EXPECT_EQ(run("render w -o a.png " + arguments), 0) << folder.read("err");
        return must(read_png(folder / name));
    }

    static bool is_red(glm::vec4 pixel) { return pixel.r > 0.1f && pixel.g + pixel.b < 0.2f * pixel.r; }
    static bool has_red(const Image& image) { return std::ranges::any_of(image.pixels(), is_red); }

    const std::string at_the_gold = "--size 32x32 --eye 480,110,8 --target 520,80,8 --view-distance 256 ";
    const std::string red_gold = "--recolor gold_block=#ff0000 ";
};

TEST_F(WorldPictures, MaterialsThatArriveWhileLoadingAreShownAndRestyled) {
    const glm::vec4 gold = picture(at_the_gold + "--pass albedo").at(16, 16);
    EXPECT_GT(gold.g, 2 * gold.b);
    EXPECT_TRUE(is_red(picture(at_the_gold + red_gold + "--pass albedo").at(16, 16)));
    EXPECT_TRUE(has_red(picture(at_the_gold + red_gold + "--samples 1")));
    EXPECT_TRUE(has_red(picture(at_the_gold + red_gold + "--renderer sprites")));
    EXPECT_TRUE(has_red(picture(at_the_gold + red_gold + "--pass albedo --turntable 2", "a-0001.png")));
    EXPECT_TRUE(
        is_red(picture(red_gold + "--size 32x32 --region 500,0,0,600,99,99 --pass albedo").at(16, 16)));
    folder.write("two.hex", "ff0000\n000000\n");
    EXPECT_TRUE(is_red(picture(at_the_gold + "--pass albedo --palette two.hex").at(16, 16)));
}

TEST_F(WorldPictures, AnUnknownNameOrANumberIsRefused) {
    EXPECT_EQ(run("render w -o a.png --recolor diamond_block=#ff0000 " + at_the_gold), 2);
    EXPECT_TRUE(said("no material is 'diamond_block'"));
    EXPECT_EQ(run("render w -o a.png --recolor 1=#ff0000 " + at_the_gold), 2);
    EXPECT_TRUE(said("no fixed numbers"));
    EXPECT_FALSE(std::filesystem::exists(folder / "a.png"));
}

TEST_F(WorldPictures, AnOrbitCirclesTheTargetOfTheFirstView) {
    const auto target = [&](const std::string& view) {
        picture("--size 8x8 --pass depth --view-distance 64 --print-camera " + view);
        const std::string line = folder.read("out");
        return line.substr(line.find("--target"), line.find("--fov") - line.find("--target"));
    };
    const std::string first = target("");
    const std::string first_camera = folder.read("out");
    EXPECT_EQ(target("--orbit 100,60"), first);
    EXPECT_NE(folder.read("out"), first_camera);
}

TEST_F(WorldPictures, AMapShowsAllOfItWithNorthUp) {
    const Image map = picture(red_gold + "--top --scale 0.5 --transparent");
    ASSERT_EQ(map.width(), 264);
    ASSERT_EQ(map.height(), 32);
    EXPECT_TRUE(is_red(map.at(260, 4)));
    EXPECT_EQ(map.at(260, 28).a, 0);
    EXPECT_EQ(map.at(0, 31).a, 1);
    EXPECT_EQ(picture("--orbit 0,90 --ortho --size 132x20").width(), 132);
    EXPECT_TRUE(has_red(picture(red_gold + "--isometric --size 200x120")));
}

TEST_F(WorldPictures, DamageIsOneWarning) {
    folder.write("w/region/r.1.0.mca",
                 region_of_cubes(1, {{{0, 0}, "gold_block"}, {{1, 0}, "broken"}, {{9, 9}, "broken"}}));
    for (const std::string& view : {at_the_gold + "--turntable 3", std::string("--top --scale 1")}) {
        EXPECT_EQ(run("render w -o a.png --pass albedo " + view), 0);
        EXPECT_TRUE(said("warning"));
        EXPECT_EQ(std::ranges::count(folder.read("err"), '\n'), 1) << folder.read("err");
    }
}

TEST_F(WorldPictures, WhatTilesCannotDoIsRefused) {
    EXPECT_EQ(run("render w -o a.png --top --scale 500"), 1);
    EXPECT_TRUE(said("at most 65536 pixels"));
    EXPECT_EQ(run("render w -o a.png --size 30000x20000"), 2);
    EXPECT_TRUE(said("--top or --isometric"));
    EXPECT_EQ(run("render w -o a.png --top --scale 2 --turntable 4"), 2);
    EXPECT_TRUE(said("cannot go with a GIF or many frames"));
    EXPECT_EQ(run("render demo -o a.png --top --scale 2"), 2);
    EXPECT_TRUE(said("needs --region"));
}

}  // namespace
}  // namespace karst::test
