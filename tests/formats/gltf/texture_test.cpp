// The picture formats that a mesh's textures come in, and masks.
#include "core/fail.h"
#include "formats/gltf/samples.h"
#include "formats/pictures/picture_decoder.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

/// As RGBA, from the top left.
Result<std::vector<int>> texture_pixels(const std::string& file) {
    return guarded([&] {
        std::vector<int> values;
        for (const glm::u8vec4 pixel :
             decode_picture(std::vector<std::uint8_t>(file.begin(), file.end())).pixels)
            values.insert(values.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
        return values;
    });
}

std::string tga_of_four(int type, int bits, int descriptor, const std::vector<std::uint8_t>& data) {
    std::string header(18, '\0');
    header[2] = static_cast<char>(type);
    header[12] = header[14] = 2;
    header[16] = static_cast<char>(bits);
    header[17] = static_cast<char>(descriptor);
    return header + little_endian(data);
}

std::string bmp_of_four(int height, const std::vector<std::uint8_t>& rows, int compression = 0) {
    return "BM" + little_endian<int>({70, 0, 54, 40, 2, height, 24 << 16 | 1, compression, 16, 0, 0, 0, 0}) +
           little_endian(rows);
}

TEST(Textures, TgaBmpAndWebpAreReadWhole) {
    // TGA and BMP store blue first, and the bottom row first unless they say otherwise.
    const std::vector<std::string> files{
        tga_of_four(2, 24, 0, {255, 0, 0, 255, 255, 255, 0, 0, 255, 0, 255, 0}),
        tga_of_four(2, 32, 0x30, {0, 255, 0, 0, 0, 0, 255, 0, 255, 255, 255, 0, 255, 0, 0, 0}),
        tga_of_four(10, 24, 0x20, {2, 0, 0, 255, 0, 255, 0, 255, 0, 0, 128, 255, 255, 255}),
        bmp_of_four(2, {255, 0, 0, 255, 255, 255, 0, 0, 0, 0, 255, 0, 255, 0}),
        bmp_of_four(-2, {0, 0, 255, 0, 255, 0, 0, 0, 255, 0, 0, 255, 255, 255}),
        webp_picture(2, 2, hill_pixels())};
    for (std::size_t i = 0; i < files.size(); ++i) {
        EXPECT_EQ(texture_pixels(files[i]).value_or(std::vector<int>()), hill_pixels()) << i;
        for (std::size_t size = 0; size + 1 < files[i].size(); ++size)
            EXPECT_FALSE(texture_pixels(files[i].substr(0, size))) << i << " cut to " << size;
    }
    EXPECT_EQ(texture_pixels(tga_of_four(10, 32, 8, {131, 3, 2, 1, 0})).value(),
              (std::vector{1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0}));
    const std::vector<int> lossy = texture_pixels(webp_picture(1, 1, {200, 100, 50, 128}, false)).value();
    EXPECT_NEAR(lossy.at(0), 200, 4);
    EXPECT_EQ(lossy.at(3), 128);
}

TEST(Textures, WhatCannotBeReadIsNamed) {
    EXPECT_TRUE(fails_with(texture_pixels(bmp_of_four(2, {}, 1)), "compressed BMP"));
    EXPECT_TRUE(fails_with(texture_pixels(bmp_of_four(1 << 30, {})), "at most"));
    EXPECT_TRUE(fails_with(texture_pixels("DDS and some more bytes"), "not a PNG, JPEG, WebP, BMP or TGA"));
}

TEST(Textures, AMaskIsItsAlphaOrElseItsGrey) {
    const ScratchFolder folder;
    folder.write("a.mtl", "newmtl a\nKd 1 0 0\nmap_d mask.png\n");
    folder.write(
        "a.obj",
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nf 1/1 2/2 3/2 4/1");
    for (const std::string& mask : {png(2, 1, 8, {255, 255, 255, 0, 0, 0, 0, 255}), png(2, 1, 8, {0, 255}),
                                    png(2, 1, 8, {0, 0, 0, 255, 255, 255, 255, 255})}) {
        folder.write("mask.png", mask);
        EXPECT_EQ(colors_of(good(read_voxel_file(folder / "a.obj", {.resolution = 2})).content),
                  (Cells{{{1, 0, 0}, "ff0000"}}));
    }
}

}  // namespace
}  // namespace karst::test
