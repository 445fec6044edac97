// Light in liquids that fill a part of a voxel or share one, against closed forms.
#include <numbers>

#include "render/lights/emitter_faces.h"
#include "render/wet_studio.h"

namespace karst::test {
namespace {

/// Water that takes half of the light in each voxel, and does not bend it.
Material halving_water() {
    Material water = clear_liquid(glm::vec3(0.5f));
    water.tint_depth = 1;
    return water;
}

TEST(LiquidLight, WaterTintsByItsDepth) {
    for (const int amount : {1, 77, 255}) {
        Studio studio;
        const MaterialId id = add_material(studio, halving_water());
        fill(studio.volume, {{-8, -1, -8}, {8, 0, 8}}, id);
        pour(studio.volume, {{-8, 0, -8}, {8, 1, 8}}, {id, amount}, studio.materials);
        studio.lighting.sky = UniformSky{glm::vec3(1)};
        studio.camera = {{-3, 3, 0}, {0, 0, 0}, 0.5};
        EXPECT_NEAR(studio.mean().g, std::pow(0.5, (1 + amount / 256.0) * std::numbers::sqrt2), 0.001);
    }
}

TEST(LiquidLight, TheSunReachesASlabThroughTheWaterInItsVoxel) {
    Studio studio;
    studio.add({{-30, 0, -30}, {30, 1, 30}}, of_boxes({{{0, 0, 0}, {1, 0.25f, 1}}}, {.color = glm::vec3(1)}));
    studio.lighting.sun = {.direction = {0, 1, 0}, .irradiance = glm::vec3(1)};
    studio.camera = {{0.5, 9, 0.51}, {0.5, 0, 0.5}, 0.5};
    const double dry = studio.mean().g;
    pour(studio.volume, {{-30, 0, -30}, {30, 1, 30}}, {add_material(studio, halving_water()), 224},
         studio.materials);
    EXPECT_NEAR(studio.mean().g / dry, std::pow(0.5, 2 * (0.875 - 0.25)), 0.004);
}

TEST(LiquidLight, ALevelBendsRaysWhereItLies) {
    Studio studio;
    studio.add({{-8, -1, -8}, {8, 0, 8}}, {.color = glm::vec3(0)});
    studio.add({{0, -1, -8}, {8, 0, 8}}, {.color = glm::vec3(0), .emission = glm::vec3(1)});
    pour(studio.volume, {{-8, 0, -8}, {8, 1, 8}},
         {add_material(studio, clear_liquid(glm::vec3(1), 1.5f)), 160}, studio.materials);
    // By Snell's law, a ray at 45 degrees that meets the level here goes on to the edge of the lamp.
    const double depth = 160 / 256.0;
    const double edge = -depth * std::tan(std::asin(std::sqrt(0.5) / 1.5));
    for (const double aside : {-0.01, 0.01}) {
        studio.camera = {{edge + aside - 2, depth + 2, 0.5}, {edge + aside, depth, 0.5}, 0.05};
        EXPECT_NEAR(studio.mean().g, aside < 0 ? 0 : 0.95 / (1.5 * 1.5), 0.01);
    }
}

TEST(LiquidLight, LosslessWaterAndShapesVanishUnderAUniformSky) {
    for (const bool as_model : {false, true}) {
        Studio studio = wet_yard(clear_liquid(glm::vec3(1), 1.33f));
        studio.add({{-1, 0, 2}, {2, 1, 3}}, of_boxes({{{0, 0, 0.25f}, {1, 0.9f, 0.5f}}}, clear_glass()));
        pour(studio.volume, {{-1, 0, 2}, {2, 1, 3}}, {4, 150}, studio.materials);
        if (as_model)
            must(studio.models.place({.model = studio.models.add(std::exchange(studio.volume, {}))}));
        studio.lighting.sky = UniformSky{glm::vec3(1)};
        EXPECT_NEAR(studio.mean().g, 1, 0.015) << as_model;
    }
}

TEST(LiquidLight, LavaGivesTheLightOfABoxAsHigh) {
    const Material glow{.color = glm::vec3(0), .emission = glm::vec3(1)};
    const auto lit_wall = [] {
        Studio studio;
        studio.add({{-9, -9, -1}, {9, 9, 0}}, {.color = glm::vec3(1)});
        studio.camera = {{0.3, 0.9, 0.5}, {0.3, 0.9, 0}, 0.5};
        studio.options.samples = 256;
        return studio;
    };
    Studio boxes = lit_wall();
    boxes.add(Box::cube({0, 0, 1}, 1), of_boxes({{{0, 0, 0}, {1, 0.25f, 1}}}, glow));
    boxes.add(Box::cube({0, 0, 2}, 1), of_boxes({{{0, 0, 0}, {1, 0.625f, 1}}}, glow));
    boxes.add(Box::cube({0, 0, 3}, 1), glow);

    Studio studio = lit_wall();
    Material lava = glow;
    lava.state = MatterState::liquid;
    const MaterialId id = add_material(studio, lava);
    // A small block shares the second voxel, and is wholly under the lava.
    studio.add(Box::cube({0, 0, 2}, 1), of_boxes({{glm::vec3(0.25f), glm::vec3(0.5f)}}));
    for (const auto& [z, amount] : {std::pair(1, 64), {2, 160}, {3, 256}})
        pour(studio.volume, Box::cube({0, 0, z}, 1), {id, amount}, studio.materials);
    EXPECT_NEAR(studio.mean().g / boxes.mean().g, 1, 0.02);

    // Paths would find that light by chance too. All six faces are sampled, but for the two that are covered.
    const Snapshot voxels = must(Snapshot::build(studio.volume)).with_shapes(studio.materials);
    const Textures textures;
    EXPECT_EQ(find_emitter_faces(voxels, OpticsTable(studio.materials, textures, voxels), {}, 99).size(), 16);
}

TEST(LiquidLight, FrozenLavaGlowsFromTheWholeOfItsOwnVoxels) {
    Studio studio;
    Material lava{.emission = glm::vec3(1), .state = MatterState::liquid};
    const MaterialId id = add_material(studio, lava);
    studio.add(Box::cube({0, 0, 2}, 1), {.state = MatterState::passable, .shape = BlockShape::cross});
    for (const int z : {0, 2}) pour(studio.volume, Box::cube({0, 0, z}, 1), {id, 64}, studio.materials);
    lava.name = "frozen";
    lava.state = MatterState::solid;
    must(studio.materials.replace(id, lava));

    const Snapshot voxels = must(Snapshot::build(studio.volume)).with_shapes(studio.materials);
    const Textures textures;
    const auto faces = find_emitter_faces(voxels, OpticsTable(studio.materials, textures, voxels), {}, 99);
    EXPECT_EQ(faces.size(), 6);
    for (const EmitterFace& face : faces) EXPECT_FLOAT_EQ(glm::length(glm::cross(face.u, face.v)), 1);
}

}  // namespace
}  // namespace karst::test
