// The path tracer's fog against closed forms and plain sums.
#include <cmath>
#include <numbers>

#include "render/studio.h"

namespace karst::test {
namespace {

/// Henyey and Greenstein's phase function.
double phase_of_fog(double cosine) {
    constexpr double g = 0.5;
    return (1 - g * g) / (4 * std::numbers::pi * std::pow(1 + g * g - 2 * g * cosine, 1.5));
}

/// The eye is at z = 10, and looks at a small black wall 100 voxels away.
Studio foggy_line(float fog_distance) {
    Studio studio;
    studio.add({{-1, -1, -91}, {1, 1, -90}}, {.color = glm::vec3(0)});
    studio.lighting.fog = {.distance = fog_distance};
    studio.camera.fov_deg = 0.1;
    return studio;
}

TEST(FogLight, BeginsAtItsStart) {
    Studio studio = foggy_line(30);
    studio.lighting.sky = UniformSky{};
    studio.lighting.fog.start = 40;
    EXPECT_NEAR(studio.mean().r, 1 - std::exp(-2), 0.008);
}

TEST(FogLight, ThinsWithHeightAndVeilsTheSky) {
    Studio studio;
    studio.add({{-50, 30, -50}, {50, 31, 50}}, {.color = glm::vec3(0)});
    studio.lighting.fog = {.distance = 20, .height = 5, .falloff = 10};
    studio.camera = {{0, 0, 0}, {0, 3, 4}, 0.1};
    studio.lighting.sun = {{0, -3, -4}, glm::vec3(1), 0.1f};
    const double before_roof = 1 - std::exp(-(5 + 10 * (1 - std::exp(-2.5))) / 0.6 / 20);
    EXPECT_NEAR(studio.mean().r / (before_roof * phase_of_fog(-1)), 1, 0.01);

    studio.volume = {};
    studio.lighting.sun = {{0, 3, 4}, glm::vec3(1), 30};
    const double kept = std::exp(-15 / 0.6 / 20);
    EXPECT_NEAR(studio.mean().r / (kept / (std::numbers::pi / 4) + (1 - kept) * phase_of_fog(1)), 1, 0.01);
}

TEST(FogLight, ScattersTheSunByItsPhase) {
    for (const double cosine : {-0.8, 0.0, 0.9}) {
        Studio studio = foggy_line(80);
        studio.lighting.sun = {{0, std::sqrt(1 - cosine * cosine), -cosine}, {3, 2, 1}};
        EXPECT_NEAR(studio.mean().g / (2 * phase_of_fog(cosine) * (1 - std::exp(-1.25))), 1, 0.02) << cosine;
    }
}

TEST(FogLight, ShinesOnlyInAShaft) {
    // The ray climbs through fog that thins, and is in the sun from 25 to 50 voxels along.
    Studio studio;
    studio.add({{-9, 90, -20}, {9, 91, 9}}, {.color = glm::vec3(0)});
    studio.add({{-9, 90, -400}, {9, 91, -40}}, {.color = glm::vec3(0)});
    studio.lighting.sun = {{0, 1, 0}, glm::vec3(1), 0.05f};
    studio.lighting.fog = {.distance = 50, .height = 6, .falloff = 20};
    studio.camera = {{0, 0, 0}, {0, 3, -4}, 0.1};
    const auto kept = [](double t) {
        return std::exp(-(6 + 20 * (1 - std::exp(-(0.6 * t - 6) / 20))) / 0.6 / 50);
    };
    EXPECT_NEAR(studio.mean().r / ((kept(25) - kept(50)) * phase_of_fog(0.6)), 1, 0.02);
}

TEST(FogLight, GlowsAroundALamp) {
    Studio studio = foggy_line(60);
    studio.add({{-1, 7, -31}, {1, 9, -29}}, {.color = glm::vec3(0), .emission = glm::vec3(100)});
    studio.options.samples = 256;
    // From afar a cube shines as a point does, by the area that it shows.
    double expected = 0;
    for (int step = 0; step < 10000; ++step) {
        const double t = (step + 0.5) / 100;
        for (const auto& [center, normal] : {std::pair(glm::dvec3(0, 7, -30), glm::dvec3(0, -1, 0)),
                                             {{0, 8, -29}, {0, 0, 1}},
                                             {{0, 8, -31}, {0, 0, -1}}}) {
            const glm::dvec3 to_lamp = center - glm::dvec3(0, 0, 10 - t);
            const glm::dvec3 unit = glm::normalize(to_lamp);
            const double irradiance =
                100 * 4 * std::max(-glm::dot(unit, normal), 0.0) / glm::dot(to_lamp, to_lamp);
            expected += std::exp(-t / 60) / 60 * irradiance * phase_of_fog(-unit.z) / 100;
        }
    }
    EXPECT_NEAR(studio.mean().r / expected, 1, 0.02);
    studio.options.denoise = true;
    EXPECT_NEAR(studio.mean().r / expected, 1, 0.02);
}

TEST(FogLight, IsBlackInASealedRoom) {
    Studio studio;
    studio.add_room(Box::cube({-20, -20, -20}, 40), {});
    studio.add(Box::cube({23, 0, 0}, 2), {.emission = glm::vec3(1e4f)});
    studio.lighting = {.fog = {.distance = 10, .falloff = 30}, .clouds = {.cover = 0.3f}};
    studio.camera.fov_deg = 120;
    EXPECT_EQ(studio.mean(), glm::dvec4(0, 0, 0, 1));
}

TEST(FogLight, ClearAirMakesTheDistanceBlue) {
    Studio studio = foggy_line(200);
    studio.lighting.sky = UniformSky{};
    studio.lighting.fog.blueness = 1;
    const glm::dvec4 mean = studio.mean();
    EXPECT_NEAR(mean.r, 1 - std::exp(-0.25), 0.003);
    EXPECT_NEAR(mean.g, 1 - std::exp(-0.5), 0.005);
    EXPECT_NEAR(mean.b, 1 - std::exp(-1), 0.007);
}

TEST(FogLight, HidesAFarThingAgainstTheHorizon) {
    for (const double turn : {0.0, 1.5, 3.0}) {
        Studio studio;
        studio.add({{-1, -1, -9001}, {0, 400, -9000}}, {});
        studio.lighting = {Sun::daylight({std::sin(turn), 0.4, -std::cos(turn)})};
        studio.lighting.fog = {.distance = 600};
        studio.camera = {{-0.5, -300, 0}, {-0.5, 240, -9000}, 1e-3};
        const glm::dvec4 wall = studio.mean();
        studio.volume = {};
        const glm::dvec4 sky = studio.mean();
        for (int c = 0; c < 3; ++c) EXPECT_NEAR(wall[c] / sky[c], 1, 0.1) << turn;
    }
}

}  // namespace
}  // namespace karst::test
