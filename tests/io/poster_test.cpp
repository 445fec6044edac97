// A poster that is joined from tiles is the picture that `path_trace` makes whole.
#include <gtest/gtest.h>

#include "karst/io/tiles.h"
#include "karst/render/display.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

class PosterTest : public testing::Test {
protected:
    /// A lawn with a wall and a lamp on it.
    PosterTest() {
        Material turf{.name = "turf", .color = {0.2f, 0.5f, 0.1f}};
        turf.foliage.grass = 0.5f;
        const MaterialId lawn = must(materials.add(turf));
        const MaterialId wall = must(materials.add({.name = "wall", .color = {0.7f, 0.6f, 0.5f}}));
        const MaterialId lamp = must(materials.add({.name = "lamp", .emission = glm::vec3(60)}));
        Volume volume;
        for_each_voxel({{-8, -1, -8}, {8, 0, 8}}, [&](VoxelPos p) { volume.set(p, lawn); });
        for_each_voxel({{-4, 0, -3}, {4, 5, -2}}, [&](VoxelPos p) { volume.set(p, wall); });
        volume.set({0, 2, 0}, lamp);
        voxels = must(Snapshot::build(volume));
        light.finish = {.bloom = 0.2f, .vignette = 0.6f};
    }

    [[nodiscard]] Image whole(ImageSize size, PathOptions options) const {
        options.size = size;
        return must(path_trace(voxels, materials, light.lighting, camera, options));
    }

    [[nodiscard]] io::TilePatch tile(const io::TileGrid& grid, int number, const PathOptions& options) const {
        return must(io::draw_poster_tile(voxels, materials, light.lighting, camera, options, grid, number));
    }

    [[nodiscard]] Result<io::TileWriter> writer(const std::string& name, const io::TileGrid& grid) const {
        return io::TileWriter::create(folder / name, grid, {.light = light, .background = glm::vec3(0)},
                                      OutputRule(OutputRule::Replace::renders));
    }

    [[nodiscard]] Image poster(const io::TileGrid& grid, const PathOptions& options) const {
        io::TileWriter file = must(writer("poster.png", grid));
        for (int number = 0; number < grid.count(); ++number)
            must(file.add(number, std::array{tile(grid, number, options)}));
        must(file.commit());
        return must(read_png(folder / "poster.png"));
    }

    /// In levels of 8 bits, over the pixels that are at least `margin` from the edges.
    static int widest_gap(const Image& a, const Image& b, int margin) {
        int widest = 0;
        for (int y = margin; y < a.height() - margin; ++y) {
            for (int x = margin; x < a.width() - margin; ++x) {
                const int i = y * a.width() + x;
                const glm::ivec4 gap = glm::abs(glm::ivec4(a.srgb8()[i]) - glm::ivec4(b.srgb8()[i]));
                widest = std::max({widest, gap.x, gap.y, gap.z, gap.w});
            }
        }
        return widest;
    }

    MaterialTable materials;
    Snapshot voxels;
    LightSetup light = light_setup(LightPreset::day);
    Camera camera{.eye = {12, 10, 24}, .target = {0, 1, 0}, .aperture = 0.5};
    ScratchFolder folder;
};

TEST_F(PosterTest, AWindowHasThePixelsOfTheWholePicture) {
    for (const Projection projection : {Projection::perspective, Projection::orthographic}) {
        camera.projection = projection;
        const Image all = whole({90, 60}, {.samples = 2});
        const Image part = whole({31, 22}, {.samples = 2, .window = PictureWindow{{90, 60}, {47, 29}}});
        float worst = 0;
        for (int y = 0; y < part.height(); ++y) {
            for (int x = 0; x < part.width(); ++x)
                worst = std::max(worst, glm::distance(part.at(x, y), all.at(x + 47, y + 29)));
        }
        EXPECT_LT(worst, 1e-3f);
    }
}

TEST_F(PosterTest, AWindowMustLieInThePicture) {
    for (const PictureWindow& window : {PictureWindow{{20, 20}, {11, 0}}, PictureWindow{{20, 20}, {0, -1}},
                                        PictureWindow{{20, 65537}, {0, 0}}}) {
        EXPECT_FALSE(
            path_trace(voxels, materials, light.lighting, camera, {.size = {10, 10}, .window = window}));
    }
}

TEST_F(PosterTest, BloomAndVignetteCrossTheTiles) {
    const ImageSize size{256, 320};
    const PathOptions options{.samples = 1, .foliage = false};
    // The last column of tiles is narrower than the fade.
    const Image joined = poster({size, 63}, options);
    EXPECT_LE(widest_gap(joined, poster({size, 512}, options), 0), 1);

    // `finish_picture` has another rule for the glare from beyond the picture's own edges.
    must(write_image(folder / "whole.png",
                     must(finish_picture(whole(size, options), light.finish, light.exposure))));
    EXPECT_LE(widest_gap(joined, must(read_png(folder / "whole.png")), 48), 2);
}

TEST_F(PosterTest, ItMayBeLargerThanAnImage) {
    const io::TileGrid grid{{65536, 65536}, 32};
    const io::TilePatch last = tile(grid, grid.count() - 1, {.samples = 1, .foliage = false});
    EXPECT_EQ(last.corner, glm::ivec2(65536 - 40));
    EXPECT_EQ(last.pixels.at(39, 39).a, 1);
    EXPECT_TRUE(writer("large.png", grid));
    const Result<io::TileWriter> refused = writer("large.exr", grid);
    ASSERT_FALSE(refused);
    EXPECT_EQ(refused.error().code, ErrorCode::too_large);
    EXPECT_FALSE(writer("larger.png", {{65537, 1}, 32}));
    EXPECT_FALSE(writer("small-tiles.png", {{64, 64}, 31}));
}

TEST_F(PosterTest, AWriterThatFailsOrIsDroppedLeavesNoFile) {
    const io::TileGrid grid{{96, 32}, 32};
    const std::array first{tile(grid, 0, {.samples = 1})};
    {
        io::TileWriter misplaced = must(writer("a.png", grid));
        EXPECT_FALSE(misplaced.add(2, first));
        EXPECT_FALSE(misplaced.commit());
        io::TileWriter repeated = must(writer("b.png", grid));
        EXPECT_TRUE(repeated.add(0, first));
        EXPECT_FALSE(repeated.add(0, first));
        io::TileWriter dropped = must(writer("c.png", grid));
        EXPECT_TRUE(dropped.add(0, first));
    }
    EXPECT_TRUE(std::filesystem::is_empty((folder / "a.png").parent_path()));
}

}  // namespace
}  // namespace karst::test
