// Triangle meshes as voxels.
#include <nlohmann/json.hpp>
#include <numbers>

#include "karst/formats/mesh_file.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

using nlohmann::json;

/// Of radius 1. Without a lid, a cap is missing.
std::string sphere_stl(bool with_lid = true) {
    constexpr int steps = 48;
    const auto point = [](int ring, int step) {
        const double down = std::numbers::pi * ring / steps;
        const double round = 2 * std::numbers::pi * (step % steps) / steps;
        return glm::vec3(std::sin(down) * std::cos(round), std::cos(down), std::sin(down) * std::sin(round));
    };
    std::vector<StlTriangle> triangles;
    for (int ring = with_lid ? 0 : 8; ring < steps; ++ring) {
        for (int step = 0; step < steps; ++step) {
            const glm::vec3 a = point(ring, step);
            const glm::vec3 c = point(ring + 1, step + 1);
            for (const glm::vec3 b : {point(ring, step + 1), point(ring + 1, step)})
                triangles.push_back({a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
        }
    }
    return binary_stl(triangles);
}

TEST(Voxelize, ASphereIsAClosedShellOrABall) {
    const auto jobs = make_thread_pool(2);
    const Volume shell = good(decode(sphere_stl(), {.resolution = 70})).content.models[0];
    const Volume ball =
        good(decode(sphere_stl(), {.resolution = 70, .fill = true, .jobs = jobs.get()})).content.models[0];
    EXPECT_EQ(ball.bounds(), Box::cube({}, 70));
    for_each_voxel(Box::cube({}, 70), [&](VoxelPos p) {
        const glm::dvec3 offset = glm::abs(glm::dvec3(p.vec()) + 0.5 - 35.0);
        const double nearest = glm::length(offset - 0.5);
        const double farthest = glm::length(offset + 0.5);
        constexpr double flattest = 35 - 0.12;  // The facets lie within this of the centre and the radius.
        if (nearest > 35.01 || nearest < flattest) {
            ASSERT_EQ(ball.get(p) != air, nearest < flattest) << p;
        }
        if (nearest > 35.01 || farthest < flattest || (nearest < flattest && farthest > 35.01)) {
            ASSERT_EQ(shell.get(p) != air, nearest < flattest && farthest > 35) << p;
        }
    });
    EXPECT_NE(good(decode(sphere_stl(false), {.resolution = 20, .fill = true})).warnings.at(0).find("holes"),
              std::string::npos);
}

TEST(Voxelize, AMeshOfBlocksGivesThemBack) {
    // Pillars, so that every voxel shows a face and nothing is enclosed.
    Random random(3);
    ModelSet set{.materials = {}, .models = {Volume()}, .nodes = {{.models = {{0, 0}}}}};
    for (const Srgb8 color : {Srgb8{200, 10, 30}, {0, 128, 255}, {77, 77, 78}})
        ASSERT_TRUE(set.materials.add({.name = std::to_string(color.r), .color = to_linear(color)}));
    for_each_voxel({{}, {13, 7, 5}}, [&](VoxelPos p) {
        if (p.z % 2 == 0 && (p.y == 0 || p.x % 3 == 0))
            set.models[0].set(p, static_cast<MaterialId>(random.integer(1, 4)));
    });
    const ScratchFolder folder;
    for (const char* const name : {"a.glb", "a.obj"}) {
        ASSERT_TRUE(write_mesh(folder / name,
                               {.terrain = VoxelSource::of(set.models[0]), .materials = set.materials},
                               {.scale = 0.37}));
        EXPECT_EQ(colors_of(good(read_voxel_file(folder / name, {.resolution = 13})).content), colors_of(set))
            << name;
    }
}

const std::string square = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const std::string four_pixels = png(2, 2, 8, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 9, 9, 9, 0});

TEST(Obj, TexturesAreFoundAndTheRightWayUp) {
    const ScratchFolder folder;
    folder.write("my skin.png", four_pixels);
    folder.write("a b.mtl",
                 "newmtl skin\r\nKd 1 1 1\r\nmap_Kd -s 1 1 1 C:\\Art\\My Skin.PNG\r\nmap_d my skin.png\r\n");
    folder.write("a.obj",
                 "mtllib a b.mtl\nusemtl skin\nf 1/1 2/2 \\\n3/3 4/4 # Before its vertices\n" + square);
    const VoxelFile file = good(read_voxel_file(folder / "a.obj", {.resolution = 2}));
    EXPECT_EQ(colors_of(file.content),
              (Cells{{{0, 1, 0}, "ff0000"}, {{1, 1, 0}, "00ff00"}, {{0, 0, 0}, "0000ff"}}));
    EXPECT_TRUE(file.warnings.empty());

    std::filesystem::create_directory(folder / "below");
    folder.write("below/a.obj", "mtllib ../a b.mtl\nusemtl skin\n" + square + "f -4 -3 -2 -1");
    EXPECT_NE(
        good(read_voxel_file(folder / "below/a.obj")).warnings.at(0).find("in the mesh's folder or below"),
        std::string::npos);
}

TEST(Obj, MaterialsKeepTheirKindAndALinkDoesNotLeadOut) {
    const ScratchFolder folder;
    std::filesystem::create_directory(folder / "in");
    folder.write("outside.png", four_pixels);
    std::filesystem::create_symlink(folder / "outside.png", folder / "in/link.png");
    folder.write("in/skin.png", four_pixels);
    folder.write("in/mask.png", png(2, 1, 8, {0, 255}));
    folder.write("in/a.obj", "mtllib a.mtl\nusemtl a\n" + square + "f 1/1 2/2 3/3 4/4");
    const auto with = [&](const std::string& settings) {
        folder.write("in/a.mtl", "newmtl a\nKd 1 0 0\n" + settings);
        return good(read_voxel_file(folder / "in/a.obj", {.resolution = 2})).content;
    };
    EXPECT_FLOAT_EQ(with("Tr 0.7").materials[1].transmission, 0.7f);
    EXPECT_EQ(with("d 1\nTr 0.7").materials[1].opacity, Opacity::opaque);
    EXPECT_EQ(with("Ke 1 1 1\nmap_Ke missing.png").materials[1].emission, glm::vec3(0));
    EXPECT_EQ(colors_of(with("map_d mask.png")), (Cells{{{1, 0, 0}, "ff0000"}, {{1, 1, 0}, "ff0000"}}));
    EXPECT_EQ(colors_of(with("Kd 1 1 1\nmap_Kd -s 0.5 0.5 1 -o 0.5 0.5 skin.png")).at({0, 0, 0}), "00ff00");
    EXPECT_EQ(colors_of(with("map_Kd link.png")).at({0, 0, 0}), "ff0000");
}

TEST(Obj, AConcaveFaceKeepsItsNotchAndZCanBeUp) {
    const std::string l_shape =
        "v 2 1 0 1 0 0\nv 1 1 0 1 0 0\nv 1 2 0 1 0 0\nv 0 2 0 1 0 0\nv 0 0 0 1 0 0\nv +2 0 0 1 0 0\nf 1 2 3 "
        "4 5 6";
    EXPECT_EQ(colors_of(good(decode(l_shape, {.resolution = 2})).content),
              (Cells{{{0, 0, 0}, "ff0000"}, {{1, 0, 0}, "ff0000"}, {{0, 1, 0}, "ff0000"}}));
    EXPECT_EQ(colors_of(good(decode(l_shape, {.resolution = 2, .z_up = true})).content),
              (Cells{{{0, 0, 1}, "ff0000"}, {{1, 0, 1}, "ff0000"}, {{0, 0, 0}, "ff0000"}}));
}

TEST(Obj, ErrorsNameTheLine) {
    EXPECT_TRUE(fails_with(decode("v 0 0 \\\n0\nv 1,5 0 0"), "line 3: '1,5' is not a number"));
    EXPECT_TRUE(fails_with(decode(square + "f 1 2 9"), "line 9: a face names vertex 9, but there are 4"));
    EXPECT_TRUE(fails_with(decode(square), "it has no triangles"));
    EXPECT_TRUE(fails_with(decode(square + "f 1 2 3", {.resolution = 0}), "from 1 to 4096"));
    std::string many = square;
    for (int i = 0; i < 40; ++i) many += "f 1 2 3\n";
    EXPECT_TRUE(fails_with(decode(many, {.resolution = 4096}), "choose a lower one"));
}

TEST(Stl, TextAndBothKindsOfColour) {
    const StlTriangle triangle{0, 0, 0, 1, 0, 0, 0, 1, 0};
    const auto color = [](const std::string& bytes) {
        return colors_of(good(decode(bytes, {.resolution = 1})).content).at({});
    };
    EXPECT_EQ(color(binary_stl({triangle}, "", 0x801F)), "0000ff");
    EXPECT_EQ(color(binary_stl({triangle}, "COLOR=abc", 0x001F)), "ff0000");
    EXPECT_EQ(color(binary_stl({triangle}, "COLOR=abc", 0x8000)), "616263");
    EXPECT_EQ(color("SOLID\r\nVERTEX 0 0 0\r\n VERTEX 1E0 0 0\r\nVERTEX 0 1 0\r\nENDLOOP\r\nENDSOLID"),
              color(binary_stl({triangle})));
    EXPECT_TRUE(fails_with(decode(binary_stl({{NAN}})), "coordinate nan"));
}

/// A textured unit square as a strip.
json square_gltf() {
    json gltf =
        json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"bufferView": 1}], "buffers": [{}],
        "accessors": [{"bufferView": 0, "count": 4, "type": "VEC3", "componentType": 5126},
                      {"bufferView": 0, "byteOffset": 12, "count": 4, "type": "VEC2", "componentType": 5121, "normalized": true}],
        "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16}, {"buffer": 0, "byteOffset": 64}]})");
    gltf["bufferViews"][1]["byteLength"] = four_pixels.size();
    return gltf;
}

std::string square_buffer() {
    std::string bytes;
    for (const int i : {0, 1, 2, 3})
        bytes += little_endian<glm::vec3>({glm::ivec3(i % 2, i / 2, 0)}) +
                 little_endian<int>({i % 2 * 0xFF | (1 - i / 2) * 0xFF00});
    return bytes + four_pixels;
}

Result<VoxelFile> decode_gltf(const json& gltf, int resolution = 2) {
    return decode(glb(gltf.dump(), square_buffer()), {.resolution = resolution});
}

TEST(Gltf, ReadsTexturesFromTheFileOrBesideIt) {
    const Cells expected{{{0, 1, 0}, "ff0000"}, {{1, 1, 0}, "00ff00"}, {{0, 0, 0}, "0000ff"}};
    json gltf = square_gltf();
    EXPECT_EQ(colors_of(good(decode_gltf(gltf)).content), expected);
    const ScratchFolder folder;
    gltf["buffers"][0]["uri"] = "my%20data.bin";
    folder.write("a.gltf", gltf.dump(2));
    EXPECT_TRUE(fails_with(read_voxel_file(folder / "a.gltf"), "no file 'my data.bin'"));
    folder.write("my data.bin", square_buffer());
    EXPECT_EQ(colors_of(good(read_voxel_file(folder / "a.gltf", {.resolution = 2})).content), expected);
}

TEST(Gltf, NodesPlaceMeshesAndMaterialsKeepTheirKind) {
    json gltf = square_gltf();
    gltf["nodes"] =
        json::parse(R"([{"children": [1, 2], "rotation": [0, 0, 0.70710678, 0.70710678]}, {"mesh": 0},
                                    {"mesh": 0, "translation": [3, 0, 0], "scale": [-1, 1, 1]}])");
    gltf["materials"][0] =
        json::parse(R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "roughnessFactor": 0.3},
                                           "emissiveFactor": [0.5, 0, 0]})");
    const VoxelFile file = good(decode_gltf(gltf, 3));
    EXPECT_EQ(colors_of(file.content), (Cells{{{0, 0, 0}, "ff0000"}, {{0, 2, 0}, "ff0000"}}));
    EXPECT_EQ(file.content.materials[1].metallic, 1);
    EXPECT_FLOAT_EQ(file.content.materials[1].roughness, 0.3f);
    EXPECT_EQ(file.content.materials[1].emission, glm::vec3(0.5f, 0, 0));
}

TEST(Gltf, RefusesWhatIsBrokenOrTooLarge) {
    const auto with = [](const char* pointer, const json& value) {
        json gltf = square_gltf();
        gltf[json::json_pointer(pointer)] = value;
        return decode_gltf(gltf);
    };
    EXPECT_TRUE(fails_with(with("/nodes/0/children", {0}), "its own ancestor"));
    EXPECT_TRUE(fails_with(with("/nodes/0/mesh", 4), "number 4 of its meshes"));
    EXPECT_TRUE(fails_with(with("/accessors/0/count", 5), "past the end"));
    EXPECT_TRUE(fails_with(with("/accessors/0/count", 1 << 30), "more than 16777216 triangles"));
    EXPECT_TRUE(fails_with(with("/extensionsRequired", {"KHR_texture_basisu"}), "KHR_texture_basisu"));
    EXPECT_TRUE(fails_with(with("/asset/minVersion", "2.1"), "needs a reader of glTF 2.1"));
    EXPECT_TRUE(fails_with(decode(std::string("{\"a\":").append(100000, '[')), "nested more than 512 deep"));
}

}  // namespace
}  // namespace karst::test
