// stb_image and tinyexr judge what Karst writes, and stb_image_write makes what it reads.
#include "karst/formats/image_file.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <tinyexr.h>

#include <cstring>
#include <memory>

#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

Image sample_image() {
    Image image(2, 2, {0, 0, 0, 1});
    image.at(1, 0) = {1, 0.21586f, 7, 1};
    image.at(0, 1) = {0.2f, 0, 0, 0.2f};
    return image;
}

TEST(ImageFile, ReadsPngsOfEachColourTypeAndRefusesBrokenOnes) {
    const ScratchFolder folder;
    const std::vector<std::pair<std::vector<std::uint8_t>, glm::vec4>> cases{
        {{128}, {0.21586f, 0.21586f, 0.21586f, 1}},
        {{255, 51}, glm::vec4(0.2f)},
        {{255, 128, 0}, {1, 0.21586f, 0, 1}},
        {{0, 0, 255, 51}, {0, 0, 0.2f, 0.2f}}};
    for (const auto& [bytes, color] : cases) {
        ASSERT_NE(
            stbi_write_png((folder / "a.png").c_str(), 1, 1, static_cast<int>(bytes.size()), bytes.data(), 0),
            0);
        EXPECT_LT(glm::distance(read_png(folder / "a.png").value().at(0, 0), color), 1e-4);
    }
    folder.write("cut.png", folder.read("a.png").substr(0, 45));
    EXPECT_TRUE(fails_with(read_png(folder / "cut.png"), "cut.png: the picture is damaged"));
    folder.write("text.png", "P5 1 1 255 x");
    EXPECT_TRUE(fails_with(read_png(folder / "text.png"), "not a PNG"));
    ASSERT_TRUE(write_image(folder / "wide.png", Image(5000, 1)));
    EXPECT_TRUE(fails_with(read_png(folder / "wide.png"), "5000x1"));
}

TEST(ImageFile, PngIsSrgbWithStraightAlpha) {
    const ScratchFolder folder;
    ASSERT_TRUE(write_image(folder / "a.PNG", sample_image()));
    glm::ivec3 size(0);
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load((folder / "a.PNG").c_str(), &size.x, &size.y, &size.z, 0), stbi_image_free);
    ASSERT_EQ(size, glm::ivec3(2, 2, 4));
    EXPECT_EQ(std::vector<int>(pixels.get() + 4, pixels.get() + 12),
              (std::vector{255, 128, 255, 255, 255, 0, 0, 51}));
}

TEST(ImageFile, ExrIsExact) {
    const ScratchFolder folder;
    const Image image = sample_image();
    ASSERT_TRUE(write_image(folder / "a.exr", image));
    float* pixels = nullptr;
    glm::ivec2 size(0);
    ASSERT_EQ(LoadEXR(&pixels, &size.x, &size.y, (folder / "a.exr").c_str(), nullptr), TINYEXR_SUCCESS);
    const std::unique_ptr<float, void (*)(void*)> owner(pixels, std::free);
    ASSERT_EQ(size, glm::ivec2(2));
    for (int i = 0; i < 16; ++i) EXPECT_EQ(pixels[i], image.pixels()[i / 4][i % 4]);
}

TEST(ImageFile, PfmRunsFromTheBottomUp) {
    const ScratchFolder folder;
    ASSERT_TRUE(write_image(folder / "a.pfm", sample_image()));
    const std::string file = folder.read("a.pfm");
    std::array<float, 12> values{};
    ASSERT_EQ(file.substr(0, file.size() - sizeof values), "PF\n2 2\n-1.0\n");
    std::memcpy(values.data(), &file[file.size() - sizeof values], sizeof values);
    EXPECT_EQ(values[0], 0.2f);
    EXPECT_EQ(values[11], 7);
}

TEST(ImageFile, RefusesWhatItCannotWrite) {
    const ScratchFolder folder;
    EXPECT_TRUE(fails_with(write_image(folder / "a.jpg", sample_image()), ".png, .exr or .pfm"));
    EXPECT_TRUE(fails_with(write_image(folder / "a.png", Image()), "pixels"));
    EXPECT_EQ(folder.file_count(), 0);
}

TEST(Hdr, ReadsFlatAndRunLengthFilesButNoPartOfOne) {
    const ScratchFolder folder;
    for (const int width : {3, 40}) {
        std::vector<float> values(std::size_t{6} * width, 2);
        for (std::size_t i = 0; i < values.size() / 3; ++i) values[i] = static_cast<float>(i % 13) * 8;
        ASSERT_NE(stbi_write_hdr((folder / "a.hdr").c_str(), width, 2, 3, values.data()), 0);
        const Image image = read_hdr(folder / "a.hdr").value();
        ASSERT_EQ(image.pixels().size() * 3, values.size());
        for (int i = 0; i < 6 * width; ++i) EXPECT_EQ(image.pixels()[i / 3][i % 3], values[i]);
        const std::string file = folder.read("a.hdr");
        for (std::size_t size = 0; size < file.size(); ++size) {
            folder.write("cut.hdr", file.substr(0, size));
            EXPECT_TRUE(fails_with(read_hdr(folder / "cut.hdr"), "cut.hdr: ")) << size;
        }
    }
}

TEST(Hdr, ReadsCrlfAndRefusesAnUnbackedSize) {
    const ScratchFolder folder;
    folder.write("a.hdr",
                 "#?RGBE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n+Y 2 +X 1\r\n\x80\x40\x20\x81\x80\x80\x80\x82");
    EXPECT_EQ(read_hdr(folder / "a.hdr").value().at(0, 1), glm::vec4(1, 0.5, 0.25, 1));
    folder.write("b.hdr", "#?RADIANCE\n\n-Y 8000 +X 16000\nabcd");
    EXPECT_TRUE(fails_with(read_hdr(folder / "b.hdr"), "cut short"));
}

TEST(Hdr, ReadsTheFirstKindOfRun) {
    const ScratchFolder folder;
    // The count of the first run has two bytes: 43 + 256. The last run is longer than its row.
    folder.write("a.hdr",
                 "#?RADIANCE\n\n-Y 2 +X 301\n\x80\x40\x20\x81\1\1\1\x2B\1\1\1\1\x80\x80\x80\x82"
                 "\x80\x80\x80\x83\1\1\1\1\1\1\1\2");
    const Image image = read_hdr(folder / "a.hdr").value();
    EXPECT_EQ(image.at(299, 0), glm::vec4(1, 0.5, 0.25, 1));
    EXPECT_EQ(image.at(300, 0), glm::vec4(2, 2, 2, 1));
    EXPECT_EQ(image.at(300, 1), glm::vec4(4, 4, 4, 1));
    folder.write("b.hdr", "#?RADIANCE\n\n-Y 1 +X 2\n\1\1\1\2");
    EXPECT_TRUE(fails_with(read_hdr(folder / "b.hdr"), "row 1 of the picture is damaged"));
}

TEST(Hdr, ReadsAllEightOrientations) {
    const ScratchFolder folder;
    // The picture has "abc" above "def", and each letter is the red of its pixel.
    for (const auto& [size, order] : {std::pair("-Y 2 +X 3", "abcdef"),
                                      {"-Y 2 -X 3", "cbafed"},
                                      {"+Y 2 +X 3", "defabc"},
                                      {"+Y 2 -X 3", "fedcba"},
                                      {"+X 3 -Y 2", "adbecf"},
                                      {"+X 3 +Y 2", "daebfc"},
                                      {"-X 3 -Y 2", "cfbead"},
                                      {"-X  3  +Y  2 ", "fcebda"}}) {
        std::string bytes =
            std::string("#?RADIANCE\n# A note\nEXPOSURE=2\nFORMAT= 32-bit_rle_rgbe \n\n") + size + "\n";
        for (const char red : std::string(order)) bytes += {red, '\x80', '\x80', '\x88'};
        folder.write("a.hdr", bytes);
        const Image image = read_hdr(folder / "a.hdr").value();
        for (int i = 0; i < 6; ++i) EXPECT_EQ(image.at(i % 3, i / 3).r, 'a' + i) << size;
    }
}

TEST(Hdr, ReadsXyzAndRefusesOtherFormats) {
    const ScratchFolder folder;
    // Radiance's white of one watt, and then a colour with the chromaticity of its red.
    folder.write("a.hdr",
                 "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 2\n\xB3\xB3\xB3\x88\x80\x42\x06\x88");
    const Image image = read_hdr(folder / "a.hdr").value();
    EXPECT_LT(glm::distance(image.at(0, 0), glm::vec4(1)), 1e-4);
    EXPECT_GT(image.at(1, 0).r, 1);
    EXPECT_LT(image.at(1, 0).g + image.at(1, 0).b, 1e-4);
    folder.write("b.hdr", "#?RADIANCE\nFORMAT=Radiance_spectra\n\n-Y 1 +X 1\nabcd");
    EXPECT_TRUE(fails_with(read_hdr(folder / "b.hdr"), "its format is 'Radiance_spectra'"));
}

}  // namespace
}  // namespace karst::test
