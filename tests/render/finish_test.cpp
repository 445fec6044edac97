// Finishing a picture, and the floor, against closed forms.
#include <numbers>

#include "karst/render/display.h"
#include "karst/render/metering.h"
#include "render/studio.h"

namespace karst::test {
namespace {

glm::vec4 finished_grey(float light, const Finish& finish) {
    return finish_picture(Image(1, 1, {glm::vec3(light), 1}), finish).value().at(0, 0);
}

TEST(Finish, EveryCurveRisesFromBlackToWhite) {
    for (const ToneCurve curve :
         {ToneCurve::filmic, ToneCurve::aces, ToneCurve::reinhard, ToneCurve::linear}) {
        for (const float contrast : {0.25f, 1.0f, 4.0f}) {
            const Finish finish{.contrast = contrast, .curve = curve};
            float last = finished_grey(0, finish).g;
            EXPECT_LT(last, 1e-4f);
            for (int stops = -12; stops < 120; ++stops) {
                const float shown = finished_grey(std::ldexp(1.0f, stops), finish).g;
                ASSERT_TRUE(shown >= last - 1e-6f && shown <= 1) << stops;
                last = shown;
            }
            EXPECT_GT(last, 0.95f);
        }
    }
    EXPECT_FLOAT_EQ(finished_grey(3, {.curve = ToneCurve::reinhard}).g, 0.75f);
    EXPECT_NEAR(finished_grey(0.36f, {.contrast = 2, .curve = ToneCurve::linear}).g, 0.72f, 1e-5);
    EXPECT_FLOAT_EQ(finished_grey(0.7f, {}).g, tone_map(Image(1, 1, {0.7f, 0.7f, 0.7f, 1})).at(0, 0).g);
    EXPECT_TRUE(fails_with(finish_picture({}, {.vignette = 2}), "vignette"));
    EXPECT_TRUE(finish_picture({}, {}));
}

TEST(Finish, TheVignetteTakesItsShareFromTheCornersAlone) {
    const Image picture =
        finish_picture(Image(201, 101, {0.5f, 0.5f, 0.5f, 1}), {.vignette = 0.6f, .curve = ToneCurve::linear})
            .value();
    EXPECT_NEAR(picture.at(100, 50).g, 0.5, 1e-5);
    EXPECT_NEAR(picture.at(0, 0).g, 0.2, 1e-3);
    EXPECT_FLOAT_EQ(picture.at(200, 100).g, picture.at(0, 0).g);
}

TEST(Finish, BloomMovesItsShareOfLightAndMakesNone) {
    Image radiance(256, 256, {0, 0, 0, 1});
    radiance.at(128, 128) = glm::vec4(1);
    const Image picture = finish_picture(radiance, {.bloom = 0.25f, .curve = ToneCurve::linear}).value();
    double sum = 0;
    for (const glm::vec4& pixel : picture.pixels()) sum += pixel.g;
    EXPECT_NEAR(sum, 1, 0.01);
    EXPECT_NEAR(picture.at(128, 128).g, 0.75, 0.01);
    EXPECT_GT(picture.at(138, 128).g, picture.at(168, 128).g);
    EXPECT_GT(picture.at(168, 128).g, 0);
}

TEST(Finish, AnInfinitePixelIsWhiteAndSpoilsNoOther) {
    Image radiance(64, 64, {0, 0, 0, 1});
    radiance.at(30, 30).g = std::numeric_limits<float>::infinity();
    const Image picture = finish_picture(radiance, {}).value();
    for (const glm::vec4& pixel : picture.pixels()) ASSERT_TRUE(pixel.g >= 0 && pixel.g <= 1);
    EXPECT_FLOAT_EQ(picture.at(30, 30).g, 1);
}

TEST(Finish, OnlyLampsGlowIntoTheClear) {
    for (const float light : {1.0f, 100.0f}) {
        Image radiance(64, 64);
        for (int i = 0; i < 64; ++i) radiance.at(28 + i % 8, 28 + i / 8) = {glm::vec3(light), 1};
        const Image picture = finish_picture(radiance, {}).value();
        EXPECT_EQ(picture.at(38, 32).a > 0, light > 1);
        EXPECT_LE(picture.at(38, 32).g, picture.at(38, 32).a);
        EXPECT_FLOAT_EQ(picture.at(28, 28).g, picture.at(32, 32).g);
    }
}

TEST(Metering, GivesADarkModelAboutTheLightThatMakesItWhite) {
    for (const auto& [color, expected] : {std::pair(1.0f, 1.0f), {0.5f, 2.0f}, {0.01f, 2.5f}}) {
        Studio studio;
        studio.add(Box::cube({-4, -4, -4}, 8), {.color = {0, color, 0}});
        Scene scene;
        scene.materials = studio.materials;
        EXPECT_NEAR(light_headroom(Snapshot::build(studio.volume).value(), scene, {.eye = {20, 15, 30}}),
                    expected, 0.1 * expected);
    }
    EXPECT_EQ(light_headroom({}, {}, {}), 1);
}

TEST(Floor, IsLitBySunSkyAndLampsWhetherEndlessOrOfVoxels) {
    for (const bool of_voxels : {false, true}) {
        Studio studio;
        studio.add(Box::cube({0, 13, 0}, 1), {.color = glm::vec3(0), .emission = glm::vec3(300)});
        studio.lighting = {{{1, 2, 2}, glm::vec3(3)}, UniformSky{glm::vec3(0.5f)}};
        studio.camera = {.eye = {3, 0, 2}, .target = {0.5, -7, 0.5}, .fov_deg = 0.5};
        const Floor floor{{0.2f, 0.6f, 0.4f}, -7};
        if (of_voxels) {
            Scene scene;
            scene.materials = studio.materials;
            ASSERT_TRUE(add_floor(scene, {&studio.volume, 1}, studio.volume.bounds(), floor));
            studio.materials = scene.materials;
            studio.models = scene.models;
        } else {
            studio.options.floor = floor;
        }
        const double from_sun_and_sky = 3 * (2.0 / 3) / std::numbers::pi + 0.5;
        const double lit = from_sun_and_sky + 300 / (std::numbers::pi * 20 * 20);
        EXPECT_NEAR(studio.mean().g, 0.6 * lit, lit / 150) << of_voxels;
        studio.camera.target = {5000, -7, 3000};
        studio.camera.fov_deg = 0.01;
        EXPECT_NEAR(studio.mean().r, 0.2 * from_sun_and_sky, from_sun_and_sky / 500) << of_voxels;
    }
}

TEST(Floor, FillsAParallelViewThatReachesUnderIt) {
    Studio studio;
    studio.lighting.sky = UniformSky{};
    studio.camera = {{0, 1, 100}, {0, 0, 0}, 30, Projection::orthographic};
    studio.options.floor = {glm::vec3(0.25f)};
    EXPECT_NEAR(studio.mean().g, 0.25, 1e-4);
    studio.camera.eye.y = -1;
    EXPECT_NEAR(studio.mean().g, 1, 1e-4);
    EXPECT_TRUE(fails_with(path_trace({}, {}, {}, {}, {.floor = Floor{glm::vec3(2)}}), "floor"));
}

}  // namespace
}  // namespace karst::test
