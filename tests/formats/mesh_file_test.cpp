// The materials, hierarchy and files of exports.
#include <nlohmann/json.hpp>
#include <set>

#include "formats/export_fixture.h"
#include "karst/voxel/edit_view.h"
#include "support/file_builders.h"
#include "voxel/graph/grid_transform.h"

namespace karst::test {
namespace {

using nlohmann::json;

class ExportFile : public Export {
protected:
    json gltf() {
        static_cast<void>(exported("a.glb"));
        return json::parse(glb_json(folder / "a.glb"));
    }

    /// An L of four voxels.
    [[nodiscard]] Volume hook() const {
        Volume volume;
        fill(volume, {{0, 0, 0}, {3, 1, 1}}, red);
        fill(volume, {{0, 1, 0}, {1, 2, 1}}, blue);
        return volume;
    }
};

TEST_F(ExportFile, PlainColoursShareOnePaletteAndOnePrimitive) {
    for (int i = 0; i < 300; ++i) {
        const Srgb8 color{static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(i / 2), 7};
        voxels.set({i, 0, 0}, add({.name = std::to_string(i), .color = to_linear(color)}));
    }
    const json file = gltf();
    EXPECT_EQ(file["images"].size(), 1u);
    EXPECT_EQ(file["meshes"][0]["primitives"].size(), 1u);
    EXPECT_EQ(file["samplers"][0]["magFilter"], 9728);
    EXPECT_EQ(file["samplers"][0]["minFilter"], 9728);
    EXPECT_EQ(file["materials"][0]["pbrMetallicRoughness"]["metallicFactor"], 0);
    EXPECT_EQ(file["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"], 1);
    for (const ReadTriangle& triangle : read_mesh(folder / "a.glb").triangles) {
        const int i = voxel_behind(triangle).x;
        ASSERT_TRUE(near(triangle.color, {i % 256, i / 2, 7}, 0.01));
    }
}

TEST_F(ExportFile, OpaqueEmittingAndGlassHaveAPrimitiveEach) {
    add({.name = "gold", .metallic = 1, .roughness = 0.25f});
    add({.name = "lamp", .emission = {8, 4, 2}});
    add({.name = "ember", .emission = {2, 0, 0}});
    add({.name = "pane", .opacity = Opacity::translucent, .transmission = 0.5f, .ior = 1.25f});
    for (int id = 1; id < 7; ++id) voxels.set({2 * id, 0, 0}, static_cast<MaterialId>(id));
    const json file = gltf();
    ASSERT_EQ(file["meshes"][0]["primitives"].size(), 3u);
    std::map<std::string, json> by_name;
    for (const json& material : file["materials"]) by_name[material["name"]] = material;
    EXPECT_TRUE(by_name["opaque"]["pbrMetallicRoughness"].contains("metallicRoughnessTexture"));
    EXPECT_TRUE(by_name["emitting"].contains("emissiveTexture"));
    EXPECT_EQ(by_name["emitting"]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 8);
    EXPECT_EQ(by_name["glass"]["alphaMode"], "OPAQUE");
    EXPECT_EQ(by_name["glass"]["extensions"]["KHR_materials_transmission"]["transmissionFactor"], 0.5);
    EXPECT_EQ(by_name["glass"]["extensions"]["KHR_materials_ior"]["ior"], 1.25);
    EXPECT_EQ(file["extensionsUsed"].size(), 3u);
    for (const ReadTriangle& triangle : read_mesh(folder / "a.glb").triangles) {
        const int id = voxel_behind(triangle).x / 2;
        EXPECT_EQ(triangle.material,
                  (std::array{"", "opaque", "opaque", "opaque", "emitting", "emitting", "glass"}[id]));
        EXPECT_EQ(triangle.color.a, 1);
    }
}

TEST_F(ExportFile, EachKindOfGlassKeepsItsOwnNumbers) {
    const std::set<std::pair<float, float>> kinds{{0.3f, 1.5f}, {0.8f, 1.5f}, {0.8f, 1.33f}};
    int count = 0;
    for (const auto& [transmission, ior] : kinds) {
        for (const glm::vec3 color : {glm::vec3(1, 0, 0), glm::vec3(0, 0, 1)}) {
            ++count;
            voxels.set({2 * count, 0, 0}, add({.name = std::to_string(count),
                                               .color = color,
                                               .opacity = Opacity::translucent,
                                               .transmission = transmission,
                                               .ior = ior}));
        }
    }
    const json file = gltf();
    EXPECT_EQ(file["materials"].size(), 3u);
    std::set<std::pair<float, float>> found;
    for (const json& material : file["materials"]) {
        const json& extensions = material["extensions"];
        found.emplace(extensions["KHR_materials_transmission"]["transmissionFactor"].get<float>(),
                      extensions["KHR_materials_ior"]["ior"].get<float>());
    }
    EXPECT_EQ(found, kinds);
    for (const ReadTriangle& triangle : read_mesh(folder / "a.glb").triangles) {
        const bool is_red = voxel_behind(triangle).x % 4 == 2;
        EXPECT_TRUE(near(triangle.color, {is_red ? 255 : 0, 0, is_red ? 0 : 255}, 0.01));
    }
}

TEST_F(ExportFile, ADimLampKeepsItsLightBesideABrightOne) {
    const std::vector<glm::vec3> lights{
        {5000, 100, 0}, {0, 900, 900}, {0.5, 0.25, 0}, {0, 0.1, 0.3}, {20, 0, 0}};
    for (int i = 0; i < std::ssize(lights); ++i)
        voxels.set({2 * i, 0, 0}, add({.name = std::to_string(i), .emission = lights[i]}));
    // The reader knows only base colours, so the emission is put in their place.
    json file = gltf();
    for (std::size_t i = 0; i < file["materials"].size(); ++i) {
        json& material = file["materials"][i];
        material["name"] =
            material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"].dump();
        json& pbr = material["pbrMetallicRoughness"] = {{"baseColorFactor", material["emissiveFactor"]}};
        pbr["baseColorFactor"].push_back(1);
        if (material.contains("emissiveTexture")) pbr["baseColorTexture"] = material["emissiveTexture"];
    }
    folder.write("b.glb",
                 glb(file.dump(), folder.read("a.glb").substr(28 + glb_json(folder / "a.glb").size())));
    for (const ReadTriangle& triangle : read_mesh(folder / "b.glb").triangles) {
        const glm::vec<3, std::uint8_t> bytes(triangle.color + 0.5f);
        const glm::vec3 light = lights[voxel_behind(triangle).x / 2];
        EXPECT_TRUE(near(to_linear({bytes.r, bytes.g, bytes.b}) * std::stof(triangle.material), light,
                         0.02 * glm::length(light)));
    }
}

TEST_F(ExportFile, TexturesStandUprightAndRepeatOverJoinedFaces) {
    // A texel for each voxel, red to the right and green downwards; the tint halves the blue.
    const auto ramp = std::make_shared<Image>(3, 3);
    for (int i = 0; i < 9; ++i) {
        const glm::vec<2, std::uint8_t> bytes(i % 3 * 100, i / 3 * 100);
        ramp->at(i % 3, i / 3) = {to_linear({bytes.x, bytes.y, 255}), 1};
    }
    content.textures["ramp"] = ramp;
    const MaterialId wall = add({.name = "wall",
                                 .color = {1, 1, 0.5},
                                 .textures = {"ramp", "ramp", "", "ramp", "ramp", "ramp"},
                                 .texture_span = 3});
    Random random(2);
    for (int i = 0; i < 30; ++i)
        fill(voxels, Box::cube(random.voxel(Box::cube({-80, -80, -80}, 160)), 7), wall);
    for (const char* name : {"a.glb", "a.obj"}) {
        for (const ReadTriangle& triangle : exported(name).triangles) {
            const glm::dvec3 n = triangle.normal;
            const glm::dvec3 down = n.y > 0.5 ? glm::dvec3(0, 0, 1) : glm::dvec3(0, -1, 0);
            const auto shade = [&](glm::dvec3 along) {
                return n.y < -0.5 ? 255 : std::floor(glm::mod(glm::dot(triangle.probe(), along), 3.0)) * 100;
            };
            ASSERT_TRUE(near(triangle.color, {shade(glm::cross(n, down)), shade(down), 187.5}, 0.6)) << name;
        }
    }
}

TEST_F(ExportFile, ClearTexelsAreHolesInLeavesAndWhiteElsewhere) {
    content.textures["clear"] = std::make_shared<Image>(2, 2);
    Material material{.name = "wall", .color = glm::vec3(1)};
    material.textures.fill("clear");
    voxels.set({0, 0, 0}, add(material));
    material.name = "leaves";
    material.opacity = Opacity::cut_out;
    voxels.set({2, 0, 0}, add(material));
    const json file = gltf();
    for (const json& found : file["materials"])
        EXPECT_EQ(found.value("alphaMode", ""), found["name"] == "leaves" ? "MASK" : "");
    for (const ReadTriangle& triangle : read_mesh(folder / "a.glb").triangles)
        EXPECT_NEAR(triangle.color.r * triangle.color.a, triangle.material == "wall" ? 255 : 0, 0.01);
}

TEST_F(ExportFile, KeepsTheHierarchyOfAFrameAndSharesMeshes) {
    const GridTransform mirror{{1, 0, 2}, {}, {10, 0, 0}};
    const GridTransform turn{{0, 2, 1}, {false, true, false}, {0, 0, 20}};
    const ModelSet set{content.materials,
                       {hook()},
                       {{.name = "arm", .poses = {{0, {}}, {1, turn.pose()}}},
                        {.pose = mirror.pose(), .parent = {1}, .name = "left", .models = {{0, 0}}},
                        {.parent = {1}, .name = "right"},
                        {.parent = {3}, .models = {{0, 0}}},
                        {.hidden = true, .name = "ghost", .models = {{0, 0}}},
                        {.name = "nothing"}}};
    ASSERT_TRUE(content.models.place({.model = content.models.add(set).value(), .name = "robot"}));
    content.frame = 1;
    const json file = gltf();
    EXPECT_EQ(file["nodes"].size(), 4u);
    EXPECT_EQ(file["meshes"].size(), 1u);

    const Volume flat = set.flatten(1).value();
    for (const std::string name : all_formats) {
        const ReadMesh mesh = exported(name);
        EXPECT_NEAR(mesh.volume(), 8, 1e-6) << name;
        std::set<std::string> nodes;
        for (const ReadTriangle& triangle : mesh.triangles) {
            ASSERT_NE(flat.get(voxel_behind(triangle)), air) << name;
            ASSERT_TRUE(near(triangle.normal, glm::normalize(triangle.area()))) << name;
            nodes.insert(triangle.node);
        }
        if (name == "a.glb") {
            EXPECT_EQ(nodes, (std::set<std::string>{"/robot/arm/left", "/robot/arm/right"}));
        }
    }
}

TEST_F(ExportFile, PlacedModelsStandWhereTheWorldHasThem) {
    Models& models = content.models;
    const ModelId model = models.add(hook());
    const InstanceId cart =
        models.place({.pose = {{5, 1, 2}, rotation_from_degrees(10, 40, 70), {1, 2, -3}}, .name = "cart"})
            .value();
    ASSERT_TRUE(
        models.place({.model = model, .pose = {{0, 3, 0}, rotation_from_degrees(0, 30, 0)}, .parent = cart}));
    const PlacedVolume placed = models.at_frame(0).value().at(0);
    ASSERT_TRUE(models.place({.model = model, .pose = {{500, 0, 0}}, .name = "outside"}));
    content.region = Box::cube({-50, -50, -50}, 100);
    for (const char* name : all_formats) {
        options.origin = MeshOrigin::keep;
        const ReadMesh mesh = exported(name);
        EXPECT_NEAR(mesh.volume(), 4 * 6, 1e-4) << name;
        for (const ReadTriangle& triangle : mesh.triangles) {
            const glm::dvec3 inside = triangle.probe() - triangle.normal * 0.01;
            ASSERT_NE(placed.volume->get(
                          VoxelPos::from(glm::floor(glm::inverse(placed.axes) * (inside - placed.origin)))),
                      air)
                << name;
        }
        options.origin = MeshOrigin::center;
        const ReadMesh centered = exported(name);
        EXPECT_TRUE(near(centered.low(), -centered.high())) << name;
    }
}

TEST_F(ExportFile, NamesStayPlainText) {
    const std::string odd = "a \"b\"\nv 1 2 3 #\x01\\é";
    content.terrain_name = odd + "\xFF\xC3";
    voxels.set({0, 0, 0}, add({.name = odd + " "}));
    voxels.set({2, 0, 0}, add({.name = odd + "\r"}));
    EXPECT_EQ(exported("a.glb").triangles[0].node, "/" + odd + "\uFFFD\uFFFD");

    const ReadMesh mesh = exported("x #1\nv.obj");
    EXPECT_EQ(mesh.vertices, 16u);
    EXPECT_EQ(mesh.triangles.front().node, "/a__b__v_1_2_3____é__");
    EXPECT_EQ(mesh.triangles.front().material, "a__b__v_1_2_3____é_");
    EXPECT_EQ(mesh.triangles.back().material, "a__b__v_1_2_3____é_.2");
    EXPECT_NE(write("x #1\nv.obj").value().side_files, write("x__1_v.obj").value().side_files);
}

TEST_F(ExportFile, TexturedMaterialsThatLookAlikeAreOne) {
    content.textures["t"] = std::make_shared<Image>(1, 1, glm::vec4(1));
    voxels.set({0, 0, 0}, add({.name = "wall", .textures = {"t"}}));
    voxels.set({2, 0, 0}, add({.name = "stair", .textures = {"t"}}));
    voxels.set({4, 0, 0}, add({.name = "dark", .color = glm::vec3(0.1f), .textures = {"t"}}));
    EXPECT_EQ(write("a.obj").value().side_files,
              (std::vector{folder / "a-0.png", folder / "a-1.png", folder / "a-2.png", folder / "a.mtl"}));
}

TEST_F(ExportFile, GlassInASingleSkinIsOpaque) {
    fill(voxels, Box::cube({}, 4), red);
    fill(voxels, Box::cube({4, 0, 0}, 4), add({.name = "pane", .opacity = Opacity::translucent}));
    const auto see_through = [&] {
        return std::ranges::count_if(exported("a.glb").triangles,
                                     [](const ReadTriangle& t) { return t.material.starts_with("glass"); });
    };
    EXPECT_GT(see_through(), 0);
    options.mesher = Mesher::smooth;
    EXPECT_EQ(see_through(), 0);
    options = {.watertight = true, .replace = true};
    EXPECT_EQ(see_through(), 0);
}

TEST_F(ExportFile, AModelWithDistancesIsSmoothIfTheTerrainIs) {
    Volume round;
    EditView view = round.edit(Box::world());
    for_each_voxel(Box::cube({-8, -8, -8}, 16), [&](VoxelPos p) {
        const float distance = glm::length(glm::vec3(p.vec()) + 0.5f) - 5;
        view.set(p, distance < 0 ? red : air, distance);
    });
    round.commit(view);
    const glm::dvec3 center(30, 0, 0);
    must(content.models.place({.model = content.models.add(round), .pose = {center}, .name = "round"}));
    must(content.models.place({.model = content.models.add(hook()), .name = "hook"}));
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        options.mesher = mesher;
        double worst = 0;
        for (const ReadTriangle& triangle : exported("a.glb").triangles) {
            const glm::dvec3 corner = triangle.corners[0];
            if (corner.x > 20) {
                worst = std::max(worst, std::abs(glm::distance(corner, center) - 5));
            } else {
                EXPECT_TRUE(near(corner, glm::round(corner)));
            }
        }
        EXPECT_EQ(worst < 0.05, mesher == Mesher::smooth) << worst;
    }
}

TEST_F(ExportFile, ReplacesNoFileUnlessAsked) {
    content.textures["t"] = std::make_shared<Image>(1, 1, glm::vec4(1));
    voxels.set({0, 0, 0}, add({.name = "wall", .textures = {"t"}}));
    options.replace = false;
    for (const std::string name : {"a.obj", "a.mtl", "a-0.png", "a-1.png"}) {
        folder.write(name, "mine");
        EXPECT_TRUE(fails_with(write("a.obj"), name + ": it already exists"));
        EXPECT_EQ(folder.read(name), "mine");
        EXPECT_EQ(folder.file_count(), 1);
        std::filesystem::remove(folder / name);
    }
    EXPECT_EQ(write("a.obj").value().side_files,
              (std::vector{folder / "a-0.png", folder / "a-1.png", folder / "a.mtl"}));
    EXPECT_EQ(folder.file_count(), 4);
}

TEST_F(ExportFile, AFailureSaysWhyAndLeavesNothing) {
    EXPECT_TRUE(fails_with(write("a.glb"), "a.glb: there is no surface"));
    voxels.set({0, 0, 0}, red);
    EXPECT_TRUE(fails_with(write("a.fbx"), "must end in .glb"));
    EXPECT_TRUE(fails_with(write("none/a.glb"), "none/a.glb: cannot write"));
    options.scale = std::nan("");
    EXPECT_TRUE(fails_with(write("a.glb"), "the scale is nan"));
    options = {.mesher = Mesher::none};
    EXPECT_TRUE(fails_with(write("a.glb"), "blocks or smooth"));
    options = {.simplify = -1};
    EXPECT_TRUE(fails_with(write("a.glb"), "simplify is -1"));
    options = {.progress = [](float done) { return done < 1; }};
    EXPECT_TRUE(fails_with(write("a.obj"), "cancelled"));
    content.terrain.read = [](const Box&) -> Result<Volume> { return tl::unexpected(Error{"a bad chunk"}); };
    EXPECT_TRUE(fails_with(write("a.ply"), "the region is too large"));
    content.region = Box::cube({}, 9);
    EXPECT_TRUE(fails_with(write("a.ply"), "a bad chunk"));
    EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace karst::test
