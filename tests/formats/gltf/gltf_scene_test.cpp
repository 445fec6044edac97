// The shape of a glTF scene at rest: accessors, primitives, nodes, skins, morph targets and extensions.
#include <algorithm>

#include "formats/gltf/gltf_voxels.h"

namespace karst::test {
namespace {

using SceneJson = GltfBuilder::Json;

/// Offsets that move the square's right edge.
std::size_t add_stretch(GltfBuilder& square, float by) {
    return square.floats("VEC3", {0, 0, 0, by, 0, 0, 0, 0, 0, by, 0, 0});
}

TEST(GltfScene, DefaultMorphWeightsApplyAndANodeOverridesThem) {
    GltfBuilder square = GltfBuilder::square();
    for (const float by : {1.0f, 4.0f}) {
        const std::size_t offsets = add_stretch(square, by);
        square.primitive()["targets"].push_back({{"POSITION", offsets}});
    }
    EXPECT_EQ(silhouette(square, 2), "##/##");
    square.root["meshes"][0]["weights"] = {1, 0.5};
    EXPECT_EQ(silhouette(square, 4), "####");
    square.root["nodes"][0]["weights"] = {1, 0};
    EXPECT_EQ(silhouette(square, 4), "####/####");

    square.attribute("COLOR_0") = square.floats("VEC3", std::vector<float>(12, 0));
    square.primitive()["targets"][0]["COLOR_0"] = square.floats("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0});
    EXPECT_EQ(voxel_colors(square).at({}), "ff0000");
}

TEST(GltfScene, AllSetsOfJointsPoseASkin) {
    GltfBuilder square = GltfBuilder::square();
    // The right edge follows the second joint by half, through the second set. That joint is in no scene, and
    // the mesh's own node must have no effect.
    square.root["nodes"] =
        SceneJson::parse(R"([{"mesh": 0, "skin": 0, "scale": [1, 9, 1]}, {}, {"translation": [6, 0, 0]}])");
    square.root["skins"] = SceneJson::parse(R"([{"joints": [1, 2]}])");
    square.attribute("JOINTS_0") = square.accessor("VEC4", 5121, std::vector<std::uint8_t>(16, 0));
    square.attribute("JOINTS_1") = square.accessor("VEC4", 5121, std::vector<std::uint8_t>(16, 1));
    square.attribute("WEIGHTS_0") =
        square.floats("VEC4", {1, 0, 0, 0, 0.5f, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0, 0, 0});
    square.attribute("WEIGHTS_1") =
        square.floats("VEC4", {0, 0, 0, 0, 0, 0, 0, 0.5f, 0, 0, 0, 0, 0, 0.5f, 0, 0});
    EXPECT_EQ(silhouette(square, 8), "########/########");
}

TEST(GltfScene, AHiddenNodeHidesItsDescendants) {
    GltfBuilder square = GltfBuilder::square();
    square.require("KHR_node_visibility");
    square.root["nodes"] = SceneJson::parse(R"([{"mesh": 0, "children": [1]},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "translation": [2, 0, 0], "extensions": {"KHR_node_visibility": {"visible": true}}}])");
    EXPECT_EQ(silhouette(square, 3), "###/###/###");
    square.root["nodes"][1]["extensions"]["KHR_node_visibility"] = SceneJson::object();
    EXPECT_EQ(silhouette(square, 3), "#.#");
}

TEST(GltfScene, InstancesArePlacedWithinTheirNode) {
    GltfBuilder square = GltfBuilder::square();
    square.require("EXT_mesh_gpu_instancing");
    SceneJson attributes;
    attributes["TRANSLATION"] = square.floats("VEC3", {0, 0, 0, 2, 0, 0});
    attributes["SCALE"] = square.floats("VEC3", {1, 1, 1, 2, 1, 1});
    attributes["ROTATION"] =
        square.accessor<std::int16_t>("VEC4", 5122, {0, 0, 0, 32767, 0, 0, 23170, 23170}, true);
    square.root["nodes"][0]["scale"] = {2, 1, 1};
    square.root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
    EXPECT_EQ(silhouette(square, 4), "..##/####");

    square.root["accessors"][attributes["ROTATION"].get<int>()] = {
        {"type", "VEC4"}, {"componentType", 5126}, {"count", 1 << 24}};
    EXPECT_TRUE(fails_with(decode(square.file()), "more than 16777216 triangles"));
}

TEST(GltfScene, AccessorsMayBeSparseNormalisedOrQuantised) {
    GltfBuilder square = GltfBuilder::square();
    square.attribute("POSITION") =
        square.accessor<std::uint16_t>("VEC3", 5123, {0, 0, 0, 900, 0, 0, 0, 300, 0, 900, 300, 0});
    EXPECT_EQ(silhouette(square, 3), "###");
    // -128 and -127 both mean -1.
    const std::size_t positions =
        square.accessor<std::int8_t>("VEC3", 5120, {-128, 0, 0, 127, 0, 0, -127, 127, 0, 127, 127, 0}, true);
    square.attribute("POSITION") = positions;
    EXPECT_EQ(silhouette(square, 4), "####/####");

    SceneJson sparse{{"count", 3}};
    sparse["indices"]["componentType"] = 5123;
    sparse["indices"]["bufferView"] = square.view(little_endian<std::uint16_t>({1, 2, 3}));
    sparse["values"]["bufferView"] =
        square.view(little_endian<std::int8_t>({127, 0, 0, 0, 127, 0, 127, 127, 0}));
    square.root["accessors"][positions]["sparse"] = sparse;
    EXPECT_EQ(silhouette(square, 4), ".###/####") << "over dense values";
    square.root["accessors"][positions].erase("bufferView");
    EXPECT_EQ(silhouette(square, 2), "##/##") << "over zeros";
}

TEST(GltfScene, StripsAndFansJoinTheirOwnCorners) {
    GltfBuilder shape;
    shape.attribute("POSITION") = shape.floats("VEC3", {0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 0});
    EXPECT_EQ(silhouette(shape, 4), "####/.###/.###/####");
    shape.primitive()["mode"] = 6;
    EXPECT_EQ(silhouette(shape, 4), "####/####/####/####");
    shape.root["meshes"][0]["primitives"].push_back({{"mode", 1}, {"attributes", {{"POSITION", 0}}}});
    EXPECT_EQ(voxelized(shape).left_out, std::vector<std::string>{"lines and points"});
}

TEST(GltfScene, ExtensionsAreRefusedOrNamed) {
    GltfBuilder square = GltfBuilder::square();
    square.require("KHR_mesh_quantization");
    square.require("KHR_lights_punctual");
    square.add("extensionsUsed", "ACME_sparkle");
    EXPECT_EQ(voxelized(square).left_out,
              (std::vector<std::string>{"the extension ACME_sparkle", "the extension KHR_lights_punctual"}));
    square.require("ACME_moves_vertices");
    const Result<VoxelFile> refused = decode(square.file());
    ASSERT_TRUE(fails_with(refused, "extension ACME_moves_vertices, which"));
    EXPECT_EQ(refused.error().code, ErrorCode::unsupported);
}

TEST(GltfScene, AVariantDoesNotReplaceTheDefaultMaterial) {
    GltfBuilder square = GltfBuilder::square();
    square.set_material(R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}})");
    square.add("materials", SceneJson::object());
    square.require("KHR_materials_variants");
    square.root["extensions"] =
        SceneJson::parse(R"({"KHR_materials_variants": {"variants": [{"name": "white"}]}})");
    square.primitive()["extensions"] =
        SceneJson::parse(R"({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}})");
    EXPECT_EQ(voxel_colors(square).at({}), "ff0000");
    EXPECT_EQ(voxelized(square).left_out,
              std::vector<std::string>{"material variants other than the default"});
}

TEST(GltfScene, TooMuchPosingIsRefused) {
    GltfBuilder square = GltfBuilder::square();
    square.primitive()["indices"] =
        square.add("accessors", {{"type", "SCALAR"}, {"componentType", 5125}, {"count", 1 << 20}});
    square.root["meshes"][0]["weights"] = std::vector<int>(100, 1);
    EXPECT_TRUE(fails_with(decode(square.file()), "times their morph targets"));
}

}  // namespace
}  // namespace karst::test
