#include <numbers>

#include "render/studio.h"

namespace karst::test {
namespace {

/// Moves the studio's voxels into a model, with a table of its own.
void make_model(Studio& studio, const Pose& pose) {
    const ModelId model = studio.models.add(std::exchange(studio.volume, {}));
    const auto materials = std::make_shared<MaterialTable>(std::exchange(studio.materials, {}));
    ASSERT_TRUE(studio.models.place({.model = model, .pose = pose, .materials = materials}));
}

TEST(ModelLight, LosslessModelsVanishUnderAUniformSky) {
    for (const double away : {0.0, 1e9}) {
        for (const Material& material : {Material{.color = glm::vec3(1)}, clear_glass()}) {
            Studio studio;
            studio.add(Box::cube({-3, -3, -3}, 6), material);
            fill(studio.volume, Box::cube({}, 3), air);
            make_model(studio, {glm::dvec3(away), rotation_from_degrees(10, 25, 40), {0.5, -0.3, 0.4}});
            studio.lighting.sky = UniformSky{glm::vec3(1)};
            studio.camera = {glm::dvec3(away) + 9.0, glm::dvec3(away), 8};
            EXPECT_NEAR(studio.mean().g, 1, 0.01) << away << " " << material.ior;
        }
    }
}

TEST(ModelLight, ATurnedSceneIsLitAsTheTerrainIs) {
    Studio terrain;
    terrain.add({{-20, -1, -20}, {20, 0, 20}}, {.color = {0.8f, 0.5f, 0.2f}});
    terrain.add({{-4, 0, -4}, {-2, 8, 4}}, {.color = {0.9f, 0.1f, 0.1f}});
    terrain.add({{1, 2, -2}, {4, 3, 2}}, {.color = {0.3f, 0.6f, 0.9f}, .opacity = Opacity::translucent});
    terrain.lighting = {{.direction = {1, 3, 0}}, UniformSky{glm::vec3(0.1f)}};
    terrain.camera = {{0, 9, 14}, {}, 40};
    terrain.options.samples = 256;
    Studio turned = terrain;
    Material glass = turned.materials[3];
    glass.tint_depth *= 2;  // It is in the voxels of the world.
    ASSERT_TRUE(turned.materials.replace(3, glass));
    make_model(turned, {.rotation = rotation_from_degrees(0, 30, 0), .scale = glm::dvec3(2)});
    turned.lighting.sun.direction = {std::sqrt(0.75f), 3, -0.5f};
    turned.camera.eye = {14, 18, 28 * std::sqrt(0.75)};
    const glm::dvec4 expected = terrain.mean();
    const glm::dvec4 found = turned.mean();
    for (int c = 0; c < 2; ++c) EXPECT_NEAR(found[c], expected[c], 0.015 * expected[c]);
}

/// Paths would hit this lamp once in 5,000, so only direct sampling can pass.
TEST(ModelLight, ASmallLampLightsEveryPixel) {
    for (const double mirror : {1.0, -1.0}) {
        Studio studio;
        studio.add(Box::cube({}, 1), {.color = glm::vec3(0), .emission = glm::vec3(1000)});
        constexpr double side = 0.25;
        constexpr double height = 10;
        make_model(studio, {{0, height, 0}, rotation_from_degrees(0, 0, 0), {mirror * side, side, side}});
        studio.look_at_floor(0.5f);
        const double expected = 0.5 / std::numbers::pi * 1000 * side * side / (height * height);
        const Image picture = studio.picture();
        for (const glm::vec4& pixel : picture.pixels()) ASSERT_NEAR(pixel.g, expected, expected / 50);
    }
}

TEST(ModelLight, AModelShadesTheTerrain) {
    Studio studio;
    studio.add(Box::cube({-2, -2, -2}, 4), {.color = glm::vec3(0)});
    make_model(studio, {{0, 9, 0}, rotation_from_degrees(20, 20, 20)});
    studio.look_at_floor(0.5f);
    studio.lighting.sun = {.direction = {0, 1, 0}};
    EXPECT_EQ(studio.mean().g, 0);
    studio.models = {};
    EXPECT_GT(studio.mean().g, 0.4);
}

}  // namespace
}  // namespace karst::test
