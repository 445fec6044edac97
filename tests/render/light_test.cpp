// The path tracer against closed forms, each to 1%.
#include <cmath>
#include <numbers>

#include "render/studio.h"

namespace karst::test {
namespace {

using std::numbers::pi;

void expect_within_a_percent(double found, double expected) {
    EXPECT_NEAR(found, expected, expected / 100);
}

/// Unpolarised reflectance, by Fresnel's sine and tangent laws.
double reflectance(double angle, double ior) {
    const double bent = std::asin(std::sin(angle) / ior);
    return (std::pow(std::sin(angle - bent) / std::sin(angle + bent), 2) +
            std::pow(std::tan(angle - bent) / std::tan(angle + bent), 2)) /
           2;
}

/// The form factor from a point to a parallel square centred over it.
double square_form_factor(double side, double height) {
    const double x = side / 2 / std::hypot(side / 2, height);
    return 4 / pi * x * std::atan(x);
}

/// A deep cup, seen from above.
void add_cup(Studio& studio, const Material& material) {
    studio.add_room(Box::cube({-3, -3, -3}, 6), material);
    fill(studio.volume, {{-2, 3, -2}, {2, 4, 2}}, air);
    studio.camera = {.eye = {1, 14, 2}, .fov_deg = 25};
}

TEST(Light, SunlitGround) {
    for (const float radius : {0.05f, 1.5f, 20.0f}) {
        Studio studio;
        studio.look_at_floor(0.6f);
        studio.lighting.sun = {{1, 2, 2}, {3, 2, 1}, radius};
        const glm::dvec4 mean = studio.mean();
        for (int c = 0; c < 3; ++c) expect_within_a_percent(mean[c], 0.6 * (3 - c) * (2.0 / 3) / pi);
    }
}

TEST(Light, AConcaveWhiteBodyVanishesUnderAUniformSky) {
    Material cloud = clear_glass(1);
    cloud.cloudiness = 1;
    Material milky = clear_glass(1);
    milky.transmission = 0;
    const Material mirror{.color = glm::vec3(1), .metallic = 1};
    const Material brushed{.color = glm::vec3(1), .metallic = 1, .roughness = 0.8f};
    Material frosted = clear_glass();
    frosted.roughness = 0.8f;
    for (const Material& material :
         {Material{.color = glm::vec3(1)}, mirror, clear_glass(), cloud, milky, brushed, frosted}) {
        Studio studio;
        add_cup(studio, material);
        studio.lighting.sky = UniformSky{glm::vec3(0.5f)};
        expect_within_a_percent(studio.mean().g, 0.5);
    }
}

TEST(Light, WhiteMetalOfAnyRoughnessVanishesFromAnySide) {
    for (const float roughness : {0.15f, 0.3f, 0.5f, 0.75f, 1.0f}) {
        for (const double height : {0.05, 0.3, 1.0, 9.0}) {
            Studio studio;
            studio.add({{-9, -1, -9}, {9, 0, 9}},
                       {.color = glm::vec3(1), .metallic = 1, .roughness = roughness});
            studio.camera = {.eye = {1, height, 0}, .fov_deg = 0.1};
            studio.lighting.sky = UniformSky{};
            // A panorama is also found by shadow rays, so it tests the other half of the model.
            if (height == 1)
                studio.lighting.sky = EnvironmentSky{std::make_shared<Image>(8, 4, glm::vec4(1))};
            EXPECT_NEAR(studio.mean().r, 1, 0.01) << roughness << " " << height;
        }
    }
}

TEST(Light, ADenseWhiteCloudVanishes) {
    Studio studio;
    Material cloud = clear_glass(1);
    cloud.cloudiness = 5;
    studio.add(Box::cube({-8, -8, -8}, 16), cloud);
    studio.camera.eye.z = 20;
    studio.lighting.sky = UniformSky{};
    expect_within_a_percent(studio.mean().r, 1);
}

/// Unbent shadow rays are an approximation, so these are held less tightly.
TEST(Light, GlassAddsNoEnergyUnderSampledLights) {
    for (const int gap : {0, 1}) {
        for (const bool room : {false, true}) {
            Studio studio;
            if (room)
                studio.add_room(Box::cube({-12, -1, -12}, 24),
                                {.color = glm::vec3(0), .emission = glm::vec3(1)});
            studio.look_at_floor(1);
            studio.add({{-3, gap, -3}, {3, gap + 8, 3}}, clear_glass());
            studio.lighting.sky = EnvironmentSky{std::make_shared<Image>(8, 4, glm::vec4(1))};
            // Radiance in glass is ior^2 times that outside.

            EXPECT_NEAR(studio.mean().r / (gap == 0 ? 2.25 : 1), 1, 0.05) << gap << " " << room;
        }
    }
}

TEST(Light, AMirrorBehindAPaneShowsThePanorama) {
    Studio studio;
    studio.add({{-99, -99, -1}, {99, 99, 0}}, {.color = glm::vec3(1), .metallic = 1});
    studio.add({{-99, -99, 2}, {99, 99, 3}}, clear_glass());
    studio.lighting.sky = EnvironmentSky{std::make_shared<Image>(8, 4, glm::vec4(1))};
    const Image picture = studio.picture();
    for (const glm::vec4& pixel : picture.pixels()) EXPECT_NEAR(pixel.r, 1, 0.1);
}

TEST(Light, ManyInvisibleLayersChangeNothing) {
    Studio studio;
    studio.look_at_floor(0.1f);
    for (int y = 1; y < 70; ++y) studio.add({{-1, y, -1}, {1, y + 1, 1}}, clear_glass(1));
    studio.camera.eye.y = 80;
    studio.lighting.sky = UniformSky{};
    studio.options.samples = 256;
    EXPECT_NEAR(studio.mean().r, 0.1, 0.003);
}

TEST(Light, AClosedEmittingRoom) {
    for (const float albedo : {0.0f, 0.5f, 0.8f}) {
        Studio studio;
        studio.add_room({{-3, -2, -4}, {4, 3, 2}}, {.color = glm::vec3(albedo), .emission = glm::vec3(2)});
        studio.camera = {.eye = {0.3, 0.2, 0.1}, .target = {3, 1, -4}, .fov_deg = 100};
        studio.options.samples = 256;
        expect_within_a_percent(studio.mean().r, 2 / (1 - albedo));
    }
}

TEST(Light, ASealedDarkRoomIsExactlyBlack) {
    for (const int corner : {-4, world_limit - 30}) {
        Studio studio;
        const Box inside = Box::cube({corner, corner, corner}, 8);
        studio.add({inside.min - glm::ivec3(2), inside.max + glm::ivec3(2, -3, 2)},
                   {.emission = glm::vec3(1e6f)});
        // Its walls meet only along their edges.
        for (int axis = 0; axis < 3; ++axis) {
            glm::ivec3 out(0);
            out[axis] = 1;
            studio.add({inside.min - out, inside.max + out}, {.color = glm::vec3(0.9f)});
        }
        fill(studio.volume, inside, air);
        studio.add(Box::cube(inside.min, 2), clear_glass());
        studio.lighting = {};
        studio.camera = {.eye = glm::dvec3(corner + 5.0), .target = glm::dvec3(corner), .fov_deg = 120};
        studio.options.denoise = corner > 0;
        EXPECT_EQ(studio.mean(), glm::dvec4(0, 0, 0, 1));
    }
}

TEST(Light, ASquareLampOverAFloor) {
    for (const int half : {1, 20}) {
        Studio studio;
        studio.look_at_floor(0.5f);
        studio.add({{-half, 6, -half}, {half, 7, half}}, {.color = glm::vec3(0), .emission = glm::vec3(10)});
        expect_within_a_percent(studio.mean().r, 0.5 * 10 * square_form_factor(2 * half, 6));
    }
}

TEST(Light, ALampBehindATintedPaneCountsOnce) {
    Studio studio;
    studio.look_at_floor(0.5f);
    studio.add({{-4, 6, -4}, {4, 7, 4}}, {.color = glm::vec3(0), .emission = glm::vec3(10)});
    Material pane = clear_glass(1);
    pane.color.g = 0.01f;
    studio.add({{-9, 2, -9}, {9, 6, 9}}, pane);
    const glm::dvec4 mean = studio.mean();
    expect_within_a_percent(mean.r, 0.5 * 10 * square_form_factor(8, 6));
    EXPECT_LT(mean.g, mean.r / 100);
}

TEST(Light, GlassReflectsBendsAndAbsorbs) {
    Studio studio;
    Material glass = clear_glass();
    glass.color = glm::vec3(0.5f);
    studio.add({{-99, -4, -99}, {99, 0, 99}}, glass);
    // The bent ray meets the bottom at x = 2.83; a straight one would at x = 6.93.
    studio.add({{2, -5, -1}, {3, -4, 1}}, {.color = glm::vec3(0), .emission = glm::vec3(1)});
    studio.camera = {.eye = {-std::sqrt(3.0), 1, 0}, .fov_deg = 0.1};
    const double path = 4 / std::cos(std::asin(std::sin(pi / 3) / 1.5));
    expect_within_a_percent(studio.mean().r,
                            (1 - reflectance(pi / 3, 1.5)) * std::pow(0.5, path / 4) / (1.5 * 1.5));
}

TEST(Light, SunCrossesGlassTintedButUnbent) {
    Studio studio;
    studio.look_at_floor(0.02f);
    Material glass = clear_glass();
    glass.color = glm::vec3(0.5f);
    // Only an unbent ray meets this block and no side of it.
    studio.add({{19, 20, -1}, {23, 22, 1}}, glass);
    studio.lighting.sun = {{1, 1, 0}, glm::vec3(1), 0.1f};
    const double passed = std::pow(1 - reflectance(pi / 4, 1.5), 2) * std::pow(0.5, std::sqrt(8.0) / 4);
    expect_within_a_percent(studio.mean().r, 0.02 * std::sqrt(0.5) / pi * passed);
}

TEST(Light, RoughMetalUnderAnOverheadSun) {
    Studio studio;
    studio.add({{-9, -1, -9}, {9, 0, 9}}, {.color = glm::vec3(0.8f), .metallic = 0.5f, .roughness = 0.5f});
    studio.camera = {.eye = {0, 5, 0}, .fov_deg = 0.1};
    studio.lighting.sun = {{0, 1, 0}, glm::vec3(1), 0.1f};
    // Head on, GGX has a density of 1 / (pi alpha^2), and hides no facet. What one reflection loses comes
    // back, tinted.
    constexpr double alpha = 0.25;
    constexpr int steps = 1000;
    double kept = 0;
    for (int i = 0; i < steps; ++i) {
        const double u = (i + 0.5) / steps;
        const double turn = 2 * std::atan(alpha * std::sqrt(u / (1 - u)));
        if (turn < pi / 2) kept += 2 / (1 + std::hypot(1, alpha * std::tan(turn))) / steps;
    }
    const double metal = 0.8 / (4 * pi * alpha * alpha) + 0.8 * 0.8 * (1 - kept) / pi;
    expect_within_a_percent(studio.mean().r, (metal + 0.8 / pi) / 2);
}

TEST(Light, AnEnvironmentWithABrightCap) {
    const auto panorama = std::make_shared<Image>(64, 128, glm::vec4(0.1f));
    std::fill_n(panorama->pixels().begin(), 64 * 16, glm::vec4(50.1f));
    Studio studio;
    studio.look_at_floor(0.5f);
    studio.lighting.sky = EnvironmentSky{panorama, 2, 77};
    expect_within_a_percent(studio.mean().r, 0.5 * 2 * (0.1 + 50 * std::pow(std::sin(pi / 8), 2)));
}

TEST(Light, TexturesStandUprightAndVariationKeepsTheMean) {
    Studio studio;
    Image quarters(2, 2, {0, 0, 0, 1});
    quarters.at(0, 0) = {1, 0.5f, 0, 1};
    studio.options.textures["top left"] = std::make_shared<Image>(quarters);
    Material painted{.color = glm::vec3(0.8f), .texture_span = 4};
    painted.textures.fill("top left");
    studio.add(Box::cube({-4, -4, -4}, 4), painted);
    studio.lighting.sky = UniformSky{};
    for (const glm::dvec3 side : {glm::dvec3(1, 0, 0), {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}}) {
        studio.camera = {10.0 * side - 2.0, glm::dvec3(-2), 20};
        const Image picture = studio.picture();
        EXPECT_NEAR(picture.at(3, 3).g, 0.4, 0.01);
        EXPECT_EQ(picture.at(12, 3).g + picture.at(3, 12).g + picture.at(12, 12).g, 0);
    }

    studio.add({{-100, 0, -100}, {100, 1, 100}}, {.variation = 0.4f});
    studio.camera = {{0.5, 100, 0.5}, {0.5, 0, 0.5}, 60};
    expect_within_a_percent(studio.mean().r, 0.5);
    studio.camera.fov_deg = 5;
    const Image near = studio.picture();
    const auto [darkest, lightest] = std::ranges::minmax(near.pixels(), {}, [](glm::vec4 p) { return p.r; });
    EXPECT_NEAR(darkest.r, 0.3, 0.03);
    EXPECT_NEAR(lightest.r, 0.7, 0.03);
}

TEST(Light, CloudsFollowBeersLaw) {
    Studio studio;
    Material smoke = clear_glass(1);
    smoke.color = glm::vec3(0);
    smoke.cloudiness = 0.25f;
    studio.add(Box::cube({-2, -2, -2}, 4), smoke);
    studio.lighting.sky = UniformSky{};
    studio.camera.fov_deg = 0.1;
    expect_within_a_percent(studio.mean().r, std::exp(-1));
}

TEST(Light, TheGroundCatchesTheShadowOfARoof) {
    Studio studio;
    studio.add({{-5, 4, -5}, {5, 5, 5}}, {.color = glm::vec3(0)});
    studio.add(Box::cube({500, 0, 0}, 1), {});
    studio.lighting.sky = UniformSky{};
    studio.camera = {.eye = {0.3, 0.5, 0.2}, .fov_deg = 0.5};
    studio.options.ground = studio.options.transparent = true;
    const glm::dvec4 mean = studio.mean();
    expect_within_a_percent(mean.a, square_form_factor(10, 4));
    EXPECT_EQ(mean.r, 0);
    studio.lighting = {};
    studio.camera = {.eye = {9000, 1, 0}, .target = {9001, 0, 0}};
    EXPECT_LT(studio.mean().a, 1e-4);
}

}  // namespace
}  // namespace karst::test
