// Block types with very many boxes, and the last material id, which is also `not_loaded`.
#include "karst/sprite/look_map.h"
#include "render/studio.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

/// 300 steps that rise along X, each a 512th of a voxel wide.
Material staircase() {
    Material stairs{.name = "stairs", .shape = BlockShape::boxes};
    for (int i = 0; i < 300; ++i) {
        const float low = static_cast<float>(i) / 512;
        stairs.boxes.push_back({{low, 0, 0}, {low + 1.0f / 512, low + 1.0f / 512, 1}});
    }
    return stairs;
}

MaterialTable full_table(Material last) {
    MaterialTable table;
    while (table.size() < 65535) must(table.add({.name = std::to_string(table.size())}));
    last.name = "last";
    must(table.add(std::move(last)));
    return table;
}

TEST(ManyBoxes, RaysAndSpritesHaveThemAllAfterASave) {
    Scene scene;
    Volume volume;
    volume.set({}, must(scene.materials.add(staircase())));
    const ScratchFolder folder;
    must(must(World::create(volume, scene)).save_as(folder / "w.karst"));
    const MaterialTable materials = must(World::open(folder / "w.karst")).scene().materials;
    const Snapshot voxels = must(Snapshot::build(volume)).with_shapes(materials);
    for (int i = 0; i < 300; ++i) {
        const Hit hit = voxels.trace({{(i + 0.5) / 512, 2, 0.5}, {0, -1, 0}});
        ASSERT_NEAR(hit.distance, 2 - (i + 1.0) / 512, 1e-5) << i;
        ASSERT_EQ(voxels.normal(hit), glm::vec3(0, 1, 0)) << i;
    }
    EXPECT_EQ(VoxelLook::of(materials[1], LookKind::cube).boxes.size(), 300);
}

TEST(ManyBoxes, TheirOrderDoesNotChangeThePicture) {
    const auto brightness = [](bool reversed) {
        Studio studio;
        Material stairs = staircase();
        stairs.emission = glm::vec3(0.5f);
        if (reversed) std::ranges::reverse(stairs.boxes);
        studio.add({{-4, -1, -4}, {4, 0, 4}}, {});
        studio.add(Box::cube({}, 1), stairs);
        studio.lighting.sky = UniformSky{glm::vec3(0.3f)};
        studio.camera = {{0.7, 1.2, 0.5}, {0.56, 0.5, 0.5}, 12};
        return studio.mean().r;
    };
    EXPECT_NEAR(brightness(false) / brightness(true), 1, 0.02);
}

TEST(LastMaterial, IsNotWhatAnAwaitedChunkIsMadeOf) {
    const auto source = [](ChunkKey key) {
        Chunk chunk;
        if (key == ChunkKey{}) chunk.ids.set({32, 32, 32}, 1);
        return chunk;
    };
    const auto light_with = [&](const Material& last) {
        World world(source);
        const LoaderId loader =
            must(world.add_loader({.position = {32, 32, 32}, .view_distance = 256, .chunks_across = 4}));
        must(world.wait(Box::cube({}, 1)));
        Studio studio;
        studio.lighting.sun = {.direction = {0, 1, 0}, .irradiance = glm::vec3(3)};
        studio.options.samples = 4;
        const Image picture = must(path_trace(must(world.snapshot(loader)), full_table(last), studio.lighting,
                                              {{32.6, 35, 32.7}, {32.5, 33, 32.5}, 5}, studio.options));
        return picture.at(8, 8).r;
    };
    EXPECT_EQ(light_with({}), 0);
    EXPECT_EQ(light_with({.emission = glm::vec3(5)}), 0);
    EXPECT_EQ(light_with(clear_glass(1)), 0);
    EXPECT_EQ(light_with({.shape = BlockShape::cross}), 0);
}

}  // namespace
}  // namespace karst::test
