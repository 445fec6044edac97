// The default camera, light and floor of a picture. python/tests compares whole pictures with the program's.
#include "karst/io/staging.h"

#include "karst/formats/image_file.h"
#include "karst/io/document.h"
#include "support/scratch_folder.h"
#include "support/walker_asset.h"

namespace karst::test {
namespace {

TEST(Staging, AFileIsFramedAndStandsOnAFloor) {
    Volume cube;
    for_each_voxel(Box::cube({40, 7, -90}, 4), [&](VoxelPos p) { cube.set(p, 1); });
    io::Input input{.path = "cube",
                    .file = VoxelFile{.content = ModelSet::of(cube, walker_asset().materials)}};
    const io::Stage stage = must(io::stage_picture(input, {.size = ImageSize{100, 100}}));
    const auto sees_cube = [&](glm::dvec2 pixel) {
        return static_cast<bool>(stage.voxels.trace(stage.camera.ray_through(pixel, {100, 100})));
    };
    EXPECT_TRUE(sees_cube({50, 50}) && sees_cube({25, 50}) && sees_cube({75, 50}));
    EXPECT_FALSE(sees_cube({1, 50}) || sees_cube({99, 50}) || sees_cube({50, 1}) || sees_cube({50, 99}));
    EXPECT_EQ(stage.floor.value_or(Floor()).height, 7);
    EXPECT_FALSE(must(io::stage_picture(input, {.transparent = true})).floor);
    EXPECT_FALSE(io::stage_picture(input, {.size = ImageSize{0, 1}}));
}

TEST(Staging, ASavesOwnSetupHolds) {
    World world = must(World::create(must(io::scene_of_asset(walker_asset()))));
    const Camera view{.eye = {30, 40, 50}};
    const glm::vec3 floor_color(0.1f, 0.2f, 0.3f);
    Edit edit = world.edit();
    must(io::set_picture_setup(
        edit, {.exposure = -2, .floor = floor_color, .camera = view, .size = {32, 20}, .samples = 9}));
    must(world.commit(edit));
    io::Input input{.path = "walker", .kind = io::InputKind::save, .world = std::move(world)};
    const io::Stage stage = must(io::stage_picture(input));
    EXPECT_EQ(stage.camera, view);
    EXPECT_EQ(stage.size, (ImageSize{32, 20}));
    EXPECT_EQ(stage.samples, 9);
    EXPECT_EQ(stage.scene.exposure, -2);
    EXPECT_EQ(stage.floor.value_or(Floor()).color, floor_color);
    EXPECT_EQ(stage.voxels.bounds(), must(walker_asset().flatten()).bounds());
}

TEST(Staging, AnEndlessWorldIsLoadedAroundTheCameraAndLeftAsItWas) {
    Scene scene;
    scene.shape = field::plane(0);
    scene.camera = Camera{.eye = {5000, 10, 0}, .target = {5000, 0, -10}};
    must(scene.materials.add({.name = "stone"}));
    io::Input input{.path = "plain", .kind = io::InputKind::scene};
    World& world = input.world.emplace(must(World::create(scene)));
    const Result<io::Stage> cancelled =
        io::stage_picture(input, {.view_distance = 64, .progress = [](float) { return false; }});
    ASSERT_FALSE(cancelled);
    EXPECT_EQ(cancelled.error().code, ErrorCode::cancelled);
    const io::Stage stage = must(io::stage_picture(input, {.view_distance = 64}));
    EXPECT_FLOAT_EQ(stage.voxels.trace({stage.camera.eye, {0, -1, 0}}).distance, 10);
    EXPECT_FALSE(stage.floor);
    world.wait();
    EXPECT_EQ(world.stats().loaded, 0U);
}

TEST(Staging, APictureBecomesStraightBytes) {
    Image image(2, 1);
    image.at(1, 0) = {0.5f, 0, 0, 0.5f};
    EXPECT_EQ(to_rgba8(image), (std::vector<std::uint8_t>{0, 0, 0, 0, 255, 0, 0, 128}));
    EXPECT_EQ(must(png_bytes(image)).at(1), 'P');
    EXPECT_FALSE(png_bytes(Image()));
}

}  // namespace
}  // namespace karst::test
