// `Material::texture_glow` in path traced pictures and in exported meshes.
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "faces/glowing_lamps.h"
#include "formats/export_fixture.h"

namespace karst::test {
namespace {

TEST(TextureGlow, MustBeInRange) {
    MaterialTable materials;
    for (const float glow : {-1.0f, 2e9f, std::numeric_limits<float>::quiet_NaN()})
        EXPECT_TRUE(fails_with(materials.add({.name = "lamp", .texture_glow = glow}), "texture_glow"));
}

TEST(TextureGlow, TheEyeSeesTheGlowTimesTheColourTimesTheTexel) {
    for (const LampView& view : lamp_views())
        EXPECT_TRUE(near(view.studio.mean(), view.expected, 0.01)) << view.name;
}

TEST(TextureGlow, LeavesTheLightOnAFloorAsItIs) {
    const glm::dvec3 plain = floor_beside(pictured_lamp(0)).mean();
    EXPECT_GT(plain.r, 0.5);
    EXPECT_TRUE(near(floor_beside(pictured_lamp()).mean(), plain));
}

// Such mirrors share a lamp's light with shadow rays, or are a part of a surface only.
TEST(TextureGlow, ShowsInMirrorsThatAreNotPerfect) {
    for (const float metallic : {1.0f, 0.5f}) {
        const auto seen = [&](float texture_glow) {
            Studio studio;
            studio.options.samples = 256;
            studio.add({{-20, -20, 0}, {20, 20, 1}},
                       {.color = {0, 0, 0.01f}, .emission = glm::vec3(1), .texture_glow = texture_glow});
            studio.add({{0, 0, 9}, {1, 1, 10}},
                       {.color = glm::vec3(1), .metallic = metallic, .roughness = 0.11f});
            studio.camera = {{0.5, 0.5, 5}, {0.5, 0.5, 9}, 1};
            return studio.mean();
        };
        // The lamp's red is in its emission and not in its colour, so the mirror's share of that is lost.
        EXPECT_NEAR(seen(0).r - seen(1).r, metallic, 0.02);
    }
}

class GlowExport : public Export {
protected:
    GlowExport() {
        content.textures = lamp_pictures();
        Material lamp = pictured_lamp();
        lamp.name = "lamp";
        voxels.set({}, add(lamp));
    }

    std::string bytes_of(const std::string& name) {
        std::ostringstream bytes;
        bytes << std::ifstream(folder / name, std::ios::binary).rdbuf();
        return bytes.str();
    }
};

TEST_F(GlowExport, AGlbEmitsItsBaseTexture) {
    must(write("a.glb"));
    constexpr std::size_t headers = 20;
    nlohmann::json gltf;
    std::istringstream(bytes_of("a.glb").substr(headers)) >> gltf;
    const nlohmann::json& lamp = gltf.at("materials").at(0);
    EXPECT_EQ(lamp.at("emissiveTexture"), lamp.at("pbrMetallicRoughness").at("baseColorTexture"));
    EXPECT_EQ(lamp.at("emissiveFactor"), nlohmann::json({1, 0.5, 0.75}));
    EXPECT_EQ(lamp.at("extensions").at("KHR_materials_emissive_strength").at("emissiveStrength"), 3);
}

TEST_F(GlowExport, AnObjEmitsItsBaseTexture) {
    must(write("a.obj"));
    const std::string library = bytes_of("a.mtl");
    for (const char* line : {"\nKe 3 3 3\n", "\nmap_Kd a-1.png\n", "\nmap_Ke a-1.png\n"})
        EXPECT_NE(library.find(line), std::string::npos) << library;
}

}  // namespace
}  // namespace karst::test
