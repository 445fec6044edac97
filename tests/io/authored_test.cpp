// The cameras, light and film of `.vox` files.
#include "karst/io/authored.h"

#include <cmath>

#include "support/helpers.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

class AuthoredSettings : public testing::Test {
protected:
    using Values = VoxBuilder::Dictionary;

    /// A cube of 8 voxels a side, whose middle is at 100,20,4 in the file.
    AuthoredSettings() {
        std::vector<std::array<int, 4>> voxels(512);
        for (int i = 0; i < 512; ++i) voxels[i] = {i % 8, i / 8 % 8, i / 64, 1};
        vox.model({8, 8, 8}, voxels).transform(0, 1, {{{"_t", "100 20 4"}}}).shape(1, {{0, 0}});
    }

    void add(const Values& values, const std::string& id = "rOBJ") {
        std::string bytes = VoxBuilder::words({static_cast<int>(values.size())});
        for (const auto& [key, value] : values) {
            for (const std::string& text : {key, value})
                bytes += VoxBuilder::words({static_cast<int>(text.size())}) + text;
        }
        vox.chunk(id, bytes);
    }
    void add_camera(const std::string& focus, const std::string& angle, const std::string& radius,
                    const std::string& mode = "pers", const std::string& frustum = "0.414214") {
        vox.settings("rCAM", 0,
                     {{"_mode", mode},
                      {"_focus", focus},
                      {"_angle", angle},
                      {"_radius", radius},
                      {"_frustum", frustum},
                      {"_fov", "45"}});
    }
    [[nodiscard]] io::Authored read() const {
        const std::string bytes = vox.bytes();
        return io::authored_settings(
            decode_voxel_file(std::vector<std::uint8_t>(bytes.begin(), bytes.end())).value());
    }
    void expect_nothing_set() const {
        const io::Authored a = read();
        EXPECT_FALSE(a.camera || a.sun || a.sky || a.floor || a.exposure || a.vignette || a.bloom || a.aces);
    }

    static constexpr glm::dvec3 middle{100, 4, -20};
    VoxBuilder vox;
};

TEST_F(AuthoredSettings, WhatTheEditorStartsWithIsNotSet) {
    expect_nothing_set();
    add({{"_type", "_inf"}, {"_i", "0.7"}, {"_k", "255 255 255"}, {"_angle", "50 50"}, {"_area", "0.07"}});
    add({{"_type", "_uni"}, {"_i", "0.7"}, {"_k", "255 255 255"}});
    add({{"_type", "_film"}, {"_expo", "1"}, {"_vig", "0"}, {"_aces", "1"}});
    add({{"_type", "_bloom"}, {"_mix", "0.5"}});
    add({{"_type", "_ground"}, {"_color", "80 80 80"}});
    add_camera("0 0 0", "0 0 0", "0");
    add_camera("0 0 0", "0 0 0", "1");
    expect_nothing_set();
}

TEST_F(AuthoredSettings, NorIsWhatOlderVersionsStartWith) {
    add({{"_type", "_inf"}, {"_i", "0.6"}});
    add({{"_type", "_film"}, {"_aces", "0"}});
    expect_nothing_set();
}

TEST_F(AuthoredSettings, NorIsWhatTheAuthorDidNotSee) {
    add({{"_type", "_env"}, {"_mode", "2"}});
    add({{"_type", "_uni"}, {"_i", "0.1"}});
    add({{"_type", "_setting"}, {"_ground", "0"}});
    add({{"_type", "_ground"}, {"_color", "255 0 0"}});
    expect_nothing_set();
}

TEST_F(AuthoredSettings, LightAndFilmComeInKarstsUnits) {
    add({{"_type", "_inf"}, {"_i", "1.4"}, {"_k", "255 255 0"}, {"_angle", "30 90"}, {"_area", "0.4"}});
    add({{"_type", "_uni"}, {"_i", "0.35"}});
    add({{"_type", "_film"}, {"_expo", "4"}, {"_vig", "0.25"}, {"_aces", "0"}});
    add({{"_type", "_bloom"}, {"_mix", "1"}});
    add({{"_type", "_ground"}, {"_color", "0 255 0"}});
    const io::Authored authored = read();
    const Sun sun = authored.sun.value_or(Sun());
    EXPECT_LT(glm::distance(sun.direction, {std::sqrt(0.75f), 0.5f, 0}), 1e-5);
    EXPECT_LT(glm::distance(sun.irradiance, {6.6f, 6.6f, 0}), 1e-5);
    EXPECT_FLOAT_EQ(sun.radius_deg, 8.7f);
    EXPECT_EQ(authored.sky, glm::vec3(0.15f));
    EXPECT_EQ(authored.floor, glm::vec3(0, 1, 0));
    EXPECT_EQ(authored.exposure, 2);
    EXPECT_EQ(authored.vignette, 0.25f);
    EXPECT_EQ(authored.bloom, 0.06f);
    EXPECT_EQ(authored.aces, false);
}

TEST_F(AuthoredSettings, TheChunksOfOlderVersionsAreRead) {
    add({{"_type", "inf"}, {"_I", "0.35"}, {"_color", "0 0 255"}}, "rLIT");
    add({{"_type", "uni"}, {"_I", "0"}}, "rLIT");
    add({{"_exp", "1"}, {"_vig", "0.5"}}, "rLEN");
    add({{"_type", "bloom"}, {"_mix", "0"}}, "POST");
    add({{"_gd_color", "255 0 0"}}, "rDIS");
    const io::Authored authored = read();
    EXPECT_EQ(authored.sun.value_or(Sun()).irradiance, glm::vec3(0, 0, 1.65f));
    EXPECT_EQ(authored.sky, glm::vec3(0));
    EXPECT_EQ(authored.floor, glm::vec3(1, 0, 0));
    EXPECT_EQ(authored.exposure, 1);
    EXPECT_EQ(authored.vignette, 0.5f);
    EXPECT_EQ(authored.bloom, 0);
}

TEST_F(AuthoredSettings, TheDefaultCameraIsTheFirstThatWasPlacedAndSeesTheModel) {
    add_camera("0 0 0", "0 180 0", "0");
    add_camera("100 -20 4", "0 180 0", "10");
    add_camera("100 20 4", "0 0 0", "2");
    add_camera("100 20 4", "-30 90 0", "40");
    add_camera("100 20 4", "0 0 0", "2", "orth", "10");
    const io::Authored authored = read();
    ASSERT_EQ(authored.cameras.size(), 5);
    EXPECT_EQ(authored.camera, 3);

    const Camera& placed = authored.cameras[3];
    EXPECT_EQ(placed.target, middle);
    EXPECT_LT(glm::distance(placed.eye, middle + glm::dvec3(20 * std::sqrt(3), 20, 0)), 1e-9);
    EXPECT_NEAR(placed.fov_deg, 45, 1e-3);

    // The top of the parallel view is 10 voxels above its focus, and it starts outside the cube.
    const Ray top = authored.cameras[4].ray_through({1, 0}, {2, 2});
    EXPECT_NEAR(top.origin.y, middle.y + 10, 1e-9);
    EXPECT_GT(top.origin.z, middle.z + 4);

    // The unset slot looks at the cube's back, which nearly fills the picture.
    const Camera& framed = authored.cameras[0];
    EXPECT_LT(glm::distance(framed.target, middle), 1e-3);
    const double half_height = framed.ray_through({1, 0}, {2, 2}).direction.y /
                               framed.ray_through({1, 0}, {2, 2}).direction.z * (middle.z - 4 - framed.eye.z);
    EXPECT_GT(half_height, 4);
    EXPECT_LT(half_height, 5);
}

TEST_F(AuthoredSettings, GarbledValuesStillGiveValidCamerasAndLight) {
    const VoxBuilder cube = vox;
    for (const std::string bad :
         {"nan", "inf", "-inf", "1e308", "-1e308", "1e999", "1e9", "1e-300", "0,5", "-1", "0", ""}) {
        vox = cube;
        const std::string two = std::string(bad).append(" ").append(bad);
        const std::string three = std::string(two).append(" ").append(bad);
        add({{"_type", "_inf"}, {"_i", bad}, {"_k", three}, {"_angle", two}, {"_area", bad}});
        add({{"_type", "_uni"}, {"_i", bad}, {"_k", three}});
        add({{"_type", "_film"}, {"_expo", bad}, {"_vig", bad}, {"_aces", bad}});
        add({{"_type", "_bloom"}, {"_mix", bad}});
        for (const char* mode : {"pers", "orth"}) {
            add_camera(three, "0 0 0", "40", mode);
            add_camera("100 20 4", three, "40", mode);
            add_camera("100 20 4", "0 0 0", bad, mode);
            add_camera("100 20 4", "0 0 0", "40", mode, bad);
        }
        vox.chunk("rCAM", "x").chunk("rOBJ", VoxBuilder::words({-1}));
        const io::Authored authored = read();
        ASSERT_EQ(authored.cameras.size(), 8);
        for (const Camera& camera : authored.cameras) EXPECT_TRUE(camera.check()) << bad;
        const Lighting lighting{authored.sun.value_or(Sun()),
                                UniformSky{authored.sky.value_or(glm::vec3(1))}};
        EXPECT_TRUE(lighting.check()) << bad;
        EXPECT_LE(std::abs(authored.exposure.value_or(0)), 10) << bad;
        EXPECT_NEAR(authored.vignette.value_or(0), 0.5, 0.5) << bad;
        EXPECT_NEAR(authored.bloom.value_or(0), 0.5, 0.5) << bad;
    }
}

}  // namespace
}  // namespace karst::test
