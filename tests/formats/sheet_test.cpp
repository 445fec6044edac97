// The padding and the normal map of a sprite sheet.
#include <nlohmann/json.hpp>

#include "karst/formats/animation_file.h"
#include "karst/formats/image_file.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

class Sheet : public testing::Test {
protected:
    /// Writes four white frames of 3x2 in two rows. Each has a clear pixel, and a half clear one with no
    /// normal.
    Result<> write(AnimationOptions options) {
        options.sheet = true;
        options.tags = {"a", "b"};
        options.rule = &rule;
        Image colors(3, 2, glm::vec4(1));
        colors.at(0, 0) = glm::vec4(0);
        colors.at(2, 1) = glm::vec4(0.5);
        Image normals(3, 2, {-0.8, 0, 0.6, 1});
        normals.at(2, 1) = glm::vec4(0);
        return AnimationWriter::create(folder / "s.png", {3, 2}, 4, options)
            .and_then([&](AnimationWriter writer) {
                Result<> done;
                for (int i = 0; i < 4 && done; ++i) done = writer.add(colors, normals);
                return done;
            });
    }

    ScratchFolder folder;
    OutputRule rule{OutputRule::Replace::renders};
};

TEST_F(Sheet, PaddingSurroundsEachFrameInBothPictures) {
    ASSERT_TRUE(write({.padding = 2, .normal_map = true}));
    const auto atlas = nlohmann::json::parse(folder.read("s.json"));
    EXPECT_EQ(atlas["meta"]["size"], nlohmann::json({{"w", 12}, {"h", 10}}));
    EXPECT_EQ(atlas["meta"]["normalMap"], "s-normal.png");
    std::vector expected(120, glm::u8vec4(128, 128, 255, 0));
    for (int i = 0; i < 4; ++i) {
        const int x = 2 + i % 2 * 5;
        const int y = 2 + i / 2 * 4;
        EXPECT_EQ(atlas["frames"][i]["frame"], nlohmann::json({{"x", x}, {"y", y}, {"w", 3}, {"h", 2}}));
        for (int pixel = 1; pixel < 6; ++pixel)
            expected[(y + pixel / 3) * 12 + x + pixel % 3] = {25, 128, 204, pixel == 5 ? 128 : 255};
    }
    const Image colors = read_png(folder / "s.png").value();
    const Image normals = read_png(folder / "s-normal.png").value();
    ASSERT_EQ(colors.srgb8().size(), expected.size());
    ASSERT_EQ(normals.srgb8().size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(colors.srgb8()[i].a, expected[i].a) << i;
        // Red lies halfway between two bytes.
        EXPECT_NEAR(normals.srgb8()[i].r, expected[i].r, 1) << i;
        for (const int channel : {1, 2, 3}) EXPECT_EQ(normals.srgb8()[i][channel], expected[i][channel]) << i;
    }
}

TEST_F(Sheet, ANormalMapGoesWithItsSheet) {
    ASSERT_TRUE(write({.normal_map = true}));
    ASSERT_TRUE(write({.normal_map = true}));
    ASSERT_TRUE(write({}));
    EXPECT_EQ(folder.file_count(), 2);
    ASSERT_TRUE(write({.normal_map = true}));
    ASSERT_TRUE(write_image(folder / "s.png", {1, 1}, rule));
    EXPECT_EQ(folder.file_count(), 1);
    // A render that only happens to have the name stays.
    ASSERT_TRUE(write_image(folder / "s-normal.png", {1, 1}, rule));
    ASSERT_TRUE(write({}));
    EXPECT_EQ(folder.file_count(), 3);
}

TEST_F(Sheet, APaintedNormalMapIsKeptAndNothingElseChanges) {
    ASSERT_TRUE(write({}));
    const std::string before = folder.read("s.png");
    AnimationWriter writer = AnimationWriter::create(folder / "s.png", {1, 1}, 1,
                                                     {.sheet = true, .rule = &rule, .normal_map = true})
                                 .value();
    folder.write("s-normal.png", "painted");
    EXPECT_TRUE(fails_with(writer.add({1, 1}), "needs normals of 1x1"));
    EXPECT_TRUE(fails_with(writer.add({1, 1}, {1, 1}), "s-normal.png"));
    EXPECT_TRUE(fails_with(write({.normal_map = true}), "s-normal.png"));
    ASSERT_EQ(folder.read("s.png"), before);
    ASSERT_TRUE(write({}));
    EXPECT_EQ(folder.read("s-normal.png"), "painted");
}

TEST_F(Sheet, RefusesPaddingThatCannotBe) {
    EXPECT_TRUE(fails_with(write({.padding = -1}), "a padding of -1"));
    EXPECT_TRUE(
        fails_with(AnimationWriter::create(folder / "s.gif", {1, 1}, 1, {.padding = 1}), "only a sheet"));
    EXPECT_TRUE(
        fails_with(AnimationWriter::create(folder / "s.png", {1, 1}, 999, {.sheet = true, .padding = 999}),
                   "too much for a sheet"));
}

}  // namespace
}  // namespace karst::test
