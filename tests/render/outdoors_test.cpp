// The sky, clouds, ripples, leaves and grass in path-traced pictures.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "render/studio.h"

namespace karst::test {
namespace {

glm::dvec3 sky_colour(const Lighting& lighting, glm::dvec3 direction) {
    Studio studio;
    studio.lighting = lighting;
    studio.camera = {{0, 0, 0}, direction, 0.1};
    studio.options = {.size = {2, 2}, .samples = 1};
    return studio.mean();
}

/// The share of a picture's pixels for which a test holds.
double share_of(const Image& picture, const auto& test) {
    return static_cast<double>(std::ranges::count_if(picture.pixels(), test)) /
           static_cast<double>(picture.pixels().size());
}

TEST(Sky, IsBlueByDayAndRedAtSunset) {
    const Lighting noon{Sun::daylight({1, 1, 0})};
    const glm::dvec3 high = sky_colour(noon, {-1, 1, 0});
    const glm::dvec3 low = sky_colour(noon, {-1, 0.02, 0});
    // Rayleigh's law gives 5.7 for these wavelengths, less what the air absorbs and haze adds.
    EXPECT_GT(high.b / high.r, 3.5);
    EXPECT_LT(high.b / high.r, 6.5);
    EXPECT_GT(low.g, 2 * high.g);
    EXPECT_LT(low.b / low.r, high.b / high.r / 2);
    EXPECT_GT(sky_colour(noon, {1, 1.3, 0}).g, 1.5 * high.g);

    const Lighting sunset{Sun::daylight({1, 0.02, 0})};
    const glm::dvec3 west = sky_colour(sunset, {1, 0.03, 0.2});
    const glm::dvec3 overhead = sky_colour(sunset, {0.01, 1, 0});
    EXPECT_GT(west.r, 3 * west.b);
    EXPECT_GT(overhead.b, 1.3 * overhead.r);
}

TEST(Sky, DarkensSteadilyAsTheSunGoesDown) {
    double last = 1;
    for (int height = 90; height >= -90; height -= height > 30 || height <= -30 ? 30 : 3) {
        Studio studio;
        studio.look_at_floor(1);
        studio.lighting = {{.direction = Orbit{0, 1.0 * height}.direction(), .irradiance = glm::vec3(0)}};
        studio.options = {.size = {4, 4}, .samples = 16};
        const double light = studio.mean().g;
        EXPECT_GT(light, 0.005) << height;
        EXPECT_LT(light, 1.05 * last) << height;
        last = light;
    }
    EXPECT_LT(last, 0.01);
}

TEST(Sky, HasStarsOnlyAtNight) {
    Studio studio;
    studio.camera = {{0, 0, 0}, {-1, 1, 1}, 8};
    studio.options = {.size = {160, 160}, .samples = 2};
    const auto starry = [&](const Lighting& lighting) {
        studio.lighting = lighting;
        const double mean = studio.mean().g;
        return share_of(studio.picture(), [&](glm::vec4 p) { return p.g > 2 * mean; });
    };
    const Sun set = Sun::daylight({1, -0.5, 0});
    for (const Lighting& night : {Lighting{set}, Lighting{{.direction = {1, 1, 0}}, NightSky{}}}) {
        EXPECT_GT(starry(night), 2e-4);
        EXPECT_LT(starry(night), 0.02);
    }
    EXPECT_EQ(starry({Sun::daylight({1, 1, 0})}), 0);
}

TEST(CloudLayer, ShadesTheGroundThatItHidesTheSunFrom) {
    Studio studio;
    studio.add({{-200, -1, -200}, {200, 0, 200}}, {.color = glm::vec3(1)});
    studio.lighting.sun = {{0, 1, 0}, glm::vec3(std::numbers::pi_v<float>)};
    studio.lighting.clouds = {.cover = 0.4f, .height = 300, .size = 30, .offset = {1e6f, 7}};
    studio.options = {.size = {48, 48}, .samples = 4};
    studio.camera = {{0, 180, 0}, {0, 0, 0}, 90, Projection::orthographic};
    const Image ground = studio.picture();
    // The sun's disc fills the view upwards, which is the mirror image of the one downwards.
    studio.camera = {{0, 1, 0}, {0, 181, 0}, 90, Projection::orthographic};
    const Image sky = studio.picture();
    const float disc = std::ranges::max(sky.pixels(), {}, [](glm::vec4 p) { return p.r; }).r;
    int agreeing = 0;
    for (int i = 0; i < 48 * 48; ++i)
        agreeing +=
            (ground.at(i % 48, i / 48).r < 0.8f) == (sky.at(i % 48, 47 - i / 48).r < 0.5f * disc) ? 1 : 0;
    EXPECT_GT(agreeing, 0.88 * 48 * 48);
    EXPECT_NEAR(share_of(ground, [](glm::vec4 p) { return p.r < 0.98f; }), 0.4, 0.07);
}

TEST(CloudLayer, LightsTheGroundAsItsMeanInTheSkyDoes) {
    Studio studio;
    studio.look_at_floor(1);
    // The sun is just under the horizon of the floor, so all its light comes from the clouds.
    studio.lighting.sun = {{1, -0.01, 0}, glm::vec3(3), 0.05f};
    studio.lighting.clouds = {.cover = 0.5f, .height = 1000, .size = 10};
    const double lit = studio.mean().r;
    studio.volume = {};
    studio.camera = {{0, 0, 0}, {0, 1, 0}, 100};
    EXPECT_NEAR(lit / studio.mean().r, 1, 0.25);
}

TEST(CloudLayer, AndFogOfAnySizeGiveLightThatIsANumber) {
    for (const float size : {1.0f, 1e9f}) {
        for (const float length : {1e-36f, 10.0f, 1e9f}) {
            for (const double eye : {-1e12, 3.0}) {
                Studio studio;
                studio.add(Box::cube({-4, -4, -9}, 4), {});
                studio.lighting = {.fog = {.distance = length, .height = size * 3e29f, .falloff = length},
                                   .clouds = {.cover = 0.5f, .size = size}};
                if (length == 10) studio.lighting.fog = {};
                studio.camera = {{0, eye, 0}, {0, eye, -1}, 150};
                studio.options.samples = 1;
                EXPECT_EQ(share_of(studio.picture(), [](glm::vec4 p) { return p.g >= 0 && p.g < 1e4f; }), 1)
                    << size << " " << length;
            }
        }
    }
}

TEST(Ripples, BreakUpAReflectionAndKeepItsLight) {
    Studio studio;
    Material water = clear_glass(1.33f);
    studio.add({{-99, -2, -99}, {99, 0, 99}}, water);
    studio.add({{-99, 0, -31}, {99, 9, -30}}, {.color = glm::vec3(0)});
    studio.lighting.sky = UniformSky{};
    // The top of the wall's reflection runs along the middle of the picture.
    studio.camera = {{0, 3, 10}, {0, 0, 0}, 20};
    studio.options = {.size = {32, 9}, .samples = 1024};
    const auto unevenness = [&] {
        const Image picture = studio.picture();
        const auto [least, most] = std::ranges::minmax(picture.pixels().subspan(std::size_t{5} * 32, 32), {},
                                                       [](glm::vec4 p) { return p.r; });
        return most.r - least.r;
    };
    EXPECT_LT(unevenness(), 0.05);
    water.name = "1";
    water.ripples = 1;
    water.ripple_length = 2;
    must(studio.materials.replace(1, water));
    EXPECT_GT(unevenness(), 0.1);
    fill(studio.volume, {{-99, 0, -31}, {99, 9, -30}}, air);
    EXPECT_NEAR(studio.mean().r, 1, 0.01);
}

TEST(Backlight, ComesThroughLeavesByTheirThickness) {
    const auto underside = [](int thickness, BlockShape shape, bool roofed) {
        Studio studio;
        studio.add({{-30, 0, -30}, {30, thickness, 30}}, {.color = glm::vec3(0.4f),
                                                          .shape = shape,
                                                          .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}},
                                                          .backlight = 0.5f});
        if (roofed) studio.add({{-30, thickness, -30}, {30, thickness + 1, 30}}, {});
        studio.lighting.sun = {{0.6, 0.8, 0}, glm::vec3(std::numbers::pi_v<float>), 0.1f};
        studio.camera = {{0.3, -5, 0.2}, {0, 0, 0}, 20};
        return studio.mean().g;
    };
    for (const int thickness : {1, 3})
        EXPECT_NEAR(
            underside(thickness, BlockShape::cube, false) / (0.4 * 0.8 * std::pow(0.5, thickness / 0.8)), 1,
            0.02);
    EXPECT_NEAR(underside(1, BlockShape::boxes, false), 0.4 * 0.8 * std::pow(0.5, 0.5 / 0.8), 0.004);
    EXPECT_EQ(underside(1, BlockShape::cube, true), 0);
    EXPECT_EQ(underside(1, BlockShape::boxes, true), 0);
}

TEST(Backlight, ComesThroughACrossAsThroughOneVoxel) {
    Studio studio;
    studio.add(Box::cube({0, 0, 0}, 1),
               {.color = glm::vec3(0.01f), .shape = BlockShape::cross, .backlight = 0.5f});
    studio.lighting.sun = {{1, 0, 1}, glm::vec3(std::numbers::pi_v<float>), 0.1f};
    studio.camera = {{-4.25, 0.5, -4.75}, {0.75, 0.5, 0.25}, 0.5};
    EXPECT_NEAR(studio.mean().g / (0.01 * 0.5), 1, 0.02);
}

TEST(Grass, ShowsThroughAPaneButNotThroughAWall) {
    Studio studio;
    studio.lighting = {};
    studio.add({{-20, -1, -20}, {20, 0, 20}}, {.foliage = {.grass = 1}});
    studio.add_room({{-3, 0, -6}, {3, 6, 6}}, {});
    studio.camera = {{0, 2, 5}, {0, 2, 0}, 100};
    studio.options = {.size = {48, 48}, .samples = 2, .voxel_size = 0.07};
    EXPECT_EQ(studio.mean().g, 0);
    studio.add({{-3, 0, -7}, {3, 6, -6}}, clear_glass(1));
    studio.camera.fov_deg = 10;
    studio.options.transparent = true;
    EXPECT_GT(studio.mean().a, 0.5);
}

TEST(Grass, StandsOnOpenGroundToItsHeightInMetres) {
    Studio studio;
    studio.add({{-40, -1, -40}, {40, 0, 40}}, {.color = {0, 0.5f, 0}, .foliage = {.grass = 1}});
    studio.lighting.sky = UniformSky{};
    // A level view, of the eight voxels above the ground, in 32 rows.
    studio.camera = {{0, 4, 50}, {0, 4, 46}, 90, Projection::orthographic};
    studio.options = {.size = {32, 32}, .samples = 4, .transparent = true};
    const auto height = [&] { return 8 * studio.mean().a; };
    // The tallest blades are 43 cm, and a field of them hides what is behind its lower three quarters.
    studio.options.voxel_size = 0.1;
    EXPECT_NEAR(height(), 3.2, 0.4);
    studio.options.voxel_size = 0.2;
    EXPECT_NEAR(height(), 1.6, 0.2);
    const glm::vec4 blade = studio.picture().at(16, 30);
    EXPECT_TRUE(blade.r == 0 && blade.g > 0.3f && blade.g < 0.75f) << blade.g;

    studio.options.foliage = false;
    EXPECT_EQ(height(), 0);
    studio.options.foliage = true;
    studio.add({{-40, 6, -40}, {40, 7, 40}}, {});
    EXPECT_NEAR(height(), 1 + 1.6, 0.2);
    studio.add({{-40, 0, -40}, {40, 1, 40}}, {});
    EXPECT_NEAR(height(), 2, 0.01);
}

}  // namespace
}  // namespace karst::test
