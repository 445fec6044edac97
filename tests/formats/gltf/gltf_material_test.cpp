// glTF's materials and textures as the materials of voxels.
#include <cmath>

#include "formats/gltf/gltf_voxels.h"
#include "karst/formats/mesh_file.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

GltfBuilder painted_square(const std::string& material, const std::vector<std::string>& pictures = {}) {
    GltfBuilder square = GltfBuilder::square();
    square.set_material(material);
    for (const std::string& picture : pictures) square.add_texture(picture);
    return square;
}

Material paint_of_square(const std::string& material) {
    return material_at(voxelized(painted_square(material)), 0);
}

float clear_share(const Material& material) {
    return material.opacity == Opacity::translucent ? material.transmission : 0;
}

/// Red and green above blue and white.
std::string quartered_png() {
    return png(2, 2, 8, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255});
}

TEST(GltfMaterial, HasTheDefaultsOfTheSpecification) {
    const Material material = paint_of_square("{}");
    EXPECT_EQ(hex_of(material), "ffffff");
    EXPECT_EQ(material.metallic, 1);
    EXPECT_EQ(material.roughness, 1);
    EXPECT_EQ(material_at(voxelized(GltfBuilder::square()), 0).metallic, 0) << "with no material";
}

TEST(GltfMaterial, EachUseOfATextureHasItsOwnCoordinates) {
    GltfBuilder square =
        painted_square(R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0, "texCoord": 1},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 1},
            "metallicRoughnessTexture": {"index": 0, "texCoord": 1,
                "extensions": {"KHR_texture_transform": {"texCoord": 2}}}},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0,
            "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}}}})",
                       {png(2, 1, 8, {0, 255}), png(2, 1, 8, {255, 0, 0, 0, 0, 255})});
    square.attribute("TEXCOORD_1") = square.floats("VEC2", std::vector<float>(8, 0.25f));
    square.attribute("TEXCOORD_2") = square.floats("VEC2", {0, 0, 0, 0, 1, 0, 1, 0});
    const VoxelFile file = voxelized(square);
    for (const int i : {0, 1, 2, 3}) {
        const Material material = material_at(file, i % 2, i / 2);
        EXPECT_EQ(hex_of(material), i % 2 == 0 ? "ff0000" : "0000ff") << i;
        EXPECT_EQ(material.emission, glm::vec3(0)) << i;
        EXPECT_EQ(material.metallic, i / 2) << i;
        EXPECT_EQ(clear_share(material), i == 0 ? 1 : 0) << i;
    }
}

TEST(GltfMaterial, ATransformScalesThenTurnsThenMoves) {
    // The coordinates (u, v) become (v / 2, 1 - u), which shows only the picture's left half, turned.
    const GltfBuilder square =
        painted_square(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions":
        {"KHR_texture_transform": {"scale": [1, 0.5], "rotation": 1.5707963, "offset": [0, 1]}}}}})",
                       {quartered_png()});
    EXPECT_EQ(
        voxel_colors(square),
        (Cells{{{0, 0, 0}, "0000ff"}, {{0, 1, 0}, "0000ff"}, {{1, 0, 0}, "ff0000"}, {{1, 1, 0}, "ff0000"}}));
}

TEST(GltfMaterial, TransmissionTakesRedAndMetalHidesIt) {
    const auto with_metal = [](const std::string& metal) {
        return voxelized(painted_square(R"({"pbrMetallicRoughness": {"metallicFactor": )" + metal + R"(},
            "extensions": {"KHR_materials_ior": {"ior": 1.333}, "KHR_materials_transmission":
                {"transmissionFactor": 0.8, "transmissionTexture": {"index": 0}}}})",
                                        {png(2, 1, 8, {0, 255, 255, 102, 0, 0})}));
    };
    EXPECT_EQ(material_at(with_metal("0"), 0).opacity, Opacity::opaque);
    EXPECT_FLOAT_EQ(clear_share(material_at(with_metal("0"), 1)), 0.32f);
    EXPECT_FLOAT_EQ(material_at(with_metal("0"), 1).ior, 1.333f);
    EXPECT_EQ(material_at(with_metal("1"), 1).opacity, Opacity::opaque);
    const Material half = material_at(with_metal("0.5"), 1);
    EXPECT_FLOAT_EQ(half.transmission, 0.16f);
    EXPECT_NEAR(half.metallic * (1 - half.transmission), 0.5, 1e-3);
}

TEST(GltfMaterial, SpecularAndGlossinessBecomeMetalAndRoughness) {
    const std::string start = R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": )";
    const Material gold = paint_of_square(
        start +
        R"({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.8}}})");
    EXPECT_EQ(hex_of(gold), "ffe39e");
    EXPECT_EQ(gold.metallic, 1);
    EXPECT_FLOAT_EQ(gold.roughness, 0.2f);

    // On the left a red plastic, and on the right a black diffuse colour under a copper one.
    const VoxelFile file = voxelized(painted_square(
        start + R"({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}}})",
        {png(2, 1, 8, {200, 0, 0, 0, 0, 0}), png(2, 1, 8, {56, 56, 56, 0, 250, 208, 192, 153})}));
    EXPECT_EQ(hex_of(material_at(file, 0)), "c80000");
    EXPECT_EQ(material_at(file, 0).metallic, 0);
    EXPECT_EQ(hex_of(material_at(file, 1)), "fad0c0");
    EXPECT_EQ(material_at(file, 1).metallic, 1);
    EXPECT_FLOAT_EQ(material_at(file, 1).roughness, 0.4f);
}

TEST(GltfMaterial, VertexAlphaMultipliesTheFactorAndTheTexture) {
    const auto with = [](const std::string& mode, const std::vector<float>& colors) {
        GltfBuilder square = painted_square(
            R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5], "baseColorTexture": {"index": 0}}, )" +
                mode + "}",
            {png(1, 1, 8, {255, 255, 255, 204})});
        square.attribute("COLOR_0") = square.floats(colors.size() == 16 ? "VEC4" : "VEC3", colors);
        return square;
    };
    const std::vector<float> fading{1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0};
    const std::vector<float> halved(16, 0.5f);
    EXPECT_EQ(silhouette(with(R"("alphaMode": "MASK", "alphaCutoff": 0.3)", fading), 4), "#/#/#/#");
    EXPECT_EQ(
        voxel_colors(with(R"("alphaMode": "MASK", "alphaCutoff": 0.3)", std::vector<float>(12, 1))).size(),
        4);
    EXPECT_FLOAT_EQ(clear_share(material_at(voxelized(with(R"("alphaMode": "BLEND")", halved)), 0)), 0.8f);
    EXPECT_EQ(material_at(voxelized(with(R"("alphaMode": "OPAQUE")", fading)), 1).opacity, Opacity::opaque);
    EXPECT_TRUE(voxel_colors(with(R"("alphaMode": "BLEND")", std::vector<float>(16, 0))).empty());
}

TEST(GltfMaterial, WhatIsQuiteClearHasNoVoxels) {
    const std::string clear = R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]})";
    const VoxelFile none = voxelized(painted_square(clear + R"(, "alphaMode": "BLEND"})"));
    EXPECT_TRUE(colors_of(none.content).empty());
    EXPECT_EQ(none.warnings.size(), 1);
    EXPECT_EQ(voxel_colors(painted_square(clear + "}")).size(), 4);
    EXPECT_EQ(voxel_colors(painted_square(clear + R"(, "alphaMode": "MASK", "alphaCutoff": 0})")).size(), 4);
    EXPECT_TRUE(voxel_colors(painted_square(R"({"alphaMode": "MASK", "alphaCutoff": 1.1})")).empty());

    // The edge of the solid part runs through the second column, which must not become glass.
    const GltfBuilder leaf = painted_square(
        R"({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})",
        {png(2, 1, 8, {0, 255, 0, 255, 0, 0, 0, 0})});
    EXPECT_EQ(silhouette(leaf, 3), "##/##/##");
    EXPECT_EQ(voxelized(leaf, 3).content.materials.size(), 2);
}

TEST(GltfMaterial, AVolumeTintsByItsThickness) {
    const auto with = [](double thickness, double scale, bool fill = false) {
        GltfBuilder square = painted_square(R"({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_volume": {"attenuationColor": [1, 0.25, 0], "attenuationDistance": 0.5}}})");
        square.root["materials"][0]["extensions"]["KHR_materials_volume"]["thicknessFactor"] = thickness;
        square.root["nodes"][0]["scale"] = {scale, scale, scale};
        return material_at(good(decode(square.file(), {.resolution = 10, .fill = fill})), 0);
    };
    const auto green_after = [](const Material& glass, float voxels) {
        return std::pow(glass.color.g, voxels / glass.tint_depth);
    };
    EXPECT_EQ(hex_of(with(0, 1)), "ffffff") << "a thin wall";
    EXPECT_EQ(hex_of(with(1, 1)), "ff8900");
    EXPECT_NEAR(green_after(with(1, 1), 2), 0.0625, 0.005) << "through both walls of a shell";
    EXPECT_NEAR(green_after(with(1, 0.25), 2), 0.5, 0.005);
    EXPECT_NEAR(green_after(with(1, 1, true), 5), 0.25, 0.005) << "through half of a solid";
}

TEST(GltfMaterial, EmissionHasAStrengthAndUnlitHasOnlyAColour) {
    const std::string start =
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "emissiveFactor": [0, 0.5, 0],
        "extensions": {)";
    EXPECT_EQ(
        paint_of_square(start + R"("KHR_materials_emissive_strength": {"emissiveStrength": 7}}})").emission,
        glm::vec3(0, 3.5f, 0));
    const Material unlit = paint_of_square(start + R"("KHR_materials_unlit": {}}})");
    EXPECT_EQ(hex_of(unlit), "00ff00");
    EXPECT_EQ(unlit.emission, glm::vec3(0));
    EXPECT_EQ(unlit.metallic, 0);
}

TEST(GltfMaterial, TooManyFinishesAreRoundedAndNotDropped) {
    std::vector<int> pixels;
    for (int i = 0; i < 32 * 32; ++i) pixels.insert(pixels.end(), {0, i % 32 * 8, i / 32 * 8});
    const VoxelFile file =
        voxelized(painted_square(R"({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}})",
                                 {png(32, 32, 8, pixels)}),
                  32);
    EXPECT_TRUE(file.warnings.empty());
    for (int y = 0; y < 32; ++y) EXPECT_NEAR(material_at(file, 31, y).metallic, (31 - y) * 8 / 255.0, 0.126);
}

TEST(GltfMaterial, OpaqueMaterialsComeBackFromKarstsOwnFile) {
    const std::vector<Material> originals{
        {.name = "brass", .color = to_linear({200, 150, 20}), .metallic = 0.6f, .roughness = 0.33f},
        {.name = "steel", .color = to_linear({90, 90, 99}), .metallic = 0.1f, .roughness = 0.05f},
        {.name = "lamp", .color = to_linear({0, 0, 255}), .emission = {3, 1, 0}}};
    MaterialTable table;
    Volume volume;
    for (int i = 0; i < 3; ++i) volume.set({2 * i, 0, 0}, table.add(originals[i]).value());
    const ScratchFolder folder;
    ASSERT_TRUE(write_mesh(folder / "a.glb", {.terrain = VoxelSource::of(volume), .materials = table}));
    const VoxelFile file = good(read_voxel_file(folder / "a.glb", {.resolution = 5}));
    for (int i = 0; i < 3; ++i) {
        const Material found = material_at(file, 2 * i);
        EXPECT_EQ(hex_of(found), hex_of(originals[i]));
        EXPECT_NEAR(found.metallic, originals[i].metallic, 1.0 / 255);
        EXPECT_NEAR(found.roughness, originals[i].roughness, 1.0 / 255);
        EXPECT_LT(glm::distance(found.emission, originals[i].emission), 0.02f);
    }
    EXPECT_TRUE(file.left_out.empty());
}

TEST(GltfMaterial, APaletteOfTransmissionsIsKeptToAByte) {
    const VoxelFile file =
        voxelized(painted_square(R"({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions":
        {"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0}}}})",
                                 {png(3, 1, 8, {77, 204, 94})}),
                  3);
    EXPECT_NEAR(clear_share(material_at(file, 0)), 0.3, 1.0 / 255);
    EXPECT_NEAR(clear_share(material_at(file, 1)), 0.8, 1.0 / 255);
    EXPECT_NEAR(clear_share(material_at(file, 2)), 0.37, 1.0 / 255);
}

}  // namespace
}  // namespace karst::test
