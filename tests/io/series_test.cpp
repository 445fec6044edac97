// A series is framed and lit once, and each of its shots can be staged alone.
#include "karst/io/series.h"

#include <gtest/gtest.h>

#include <glm/trigonometric.hpp>

#include "support/helpers.h"

namespace karst::test {
namespace {

constexpr std::array<Box, 2> series_boxes{{{{0, 0, 0}, {4, 4, 4}}, {{-20, -6, 0}, {4, 10, 3}}}};

/// A dark block that grows in its second frame, also downwards.
io::Input growing_block() {
    ModelSet set{.materials = {}, .models = std::vector<Volume>(2), .nodes = {{.models = {{0, 0}, {1, 1}}}}};
    const MaterialId dark = must(set.materials.add({.name = "dark", .color = glm::vec3(0.03f)}));
    fill(set.models[0], series_boxes[0], dark);
    fill(set.models[1], series_boxes[1], dark);
    return {.path = "block", .file = VoxelFile{"test", std::move(set)}};
}

/// How far the box's corners get from the middle of the picture, where 1 is its edge.
double furthest_in_view(const Box& box, const Camera& camera, double aspect) {
    const Camera::Axes axes = camera.axes();
    double furthest = 0;
    for_each_voxel(Box::cube({}, 2), [&](VoxelPos side) {
        const glm::dvec3 way = glm::dvec3(box.min.vec() + side.vec() * glm::ivec3(box.size())) - camera.eye;
        const double half = glm::dot(way, axes.forward) * std::tan(glm::radians(camera.fov_deg) / 2);
        furthest = std::max({furthest, std::abs(glm::dot(way, axes.up)) / half,
                             std::abs(glm::dot(way, axes.right)) / half / aspect});
    });
    return furthest;
}

TEST(Series, OneFramingAndOneFloorHoldEveryFrameFromEverySide) {
    io::Input input = growing_block();
    const io::StageOptions options{.size = ImageSize{100, 200}};
    const io::SeriesPlan plan = must(io::plan_series(input, options, {.turns = 8, .animate = true}));
    ASSERT_EQ(plan.shots.size(), 16u);
    double furthest = 0;
    for (std::size_t i = 0; i < plan.shots.size(); ++i) {
        const io::Stage stage = must(io::stage_shot(input, options, plan.shots[i]));
        const Box box = must(input.volume({}, static_cast<int>(i % 2))).bounds();
        EXPECT_EQ(stage.outline.bounds(), box);
        furthest = std::max(furthest, furthest_in_view(box, stage.camera, 0.5));
        EXPECT_EQ(stage.floor.value_or(Floor()).height, must(input.volume({}, 1)).bounds().min.y);
        EXPECT_GT(stage.headroom, 2);
    }
    EXPECT_GT(furthest, 0.7);
    EXPECT_LT(furthest, 1);
    EXPECT_NEAR(glm::dot(plan.shots[0].camera.axes().right, plan.shots[8].camera.axes().right), -1, 1e-9);
}

TEST(Series, TheSunTurnsWithATurntableAndStandsStillInAFlight) {
    io::Input input = growing_block();
    const auto sun = [&](const io::SeriesOptions& series, int shot) {
        const io::SeriesPlan plan = must(io::plan_series(input, {}, series));
        return must(io::stage_shot(input, {}, plan.shots.at(shot))).scene.lighting.sun.direction;
    };
    const glm::vec3 half_turn(-1, 1, -1);
    EXPECT_LT(glm::distance(sun({.turns = 2}, 0) * half_turn, sun({.turns = 2}, 1)), 1e-5f);
    const io::SeriesOptions flight{.cameras = {{.eye = {0, 9, 30}}, {.eye = {0, 9, -30}}}};
    EXPECT_EQ(sun(flight, 0), sun(flight, 1));
    EXPECT_NE(sun(flight, 0), sun(flight, 0) * half_turn);
}

TEST(Series, APosterOfAnySizeIsFramedAsASmallPictureIs) {
    io::Input input = growing_block();
    const io::SeriesPlan plan = must(io::plan_series(input, {.size = ImageSize{64000, 16000}}, {}));
    EXPECT_EQ(plan.size, (ImageSize{64000, 16000}));
    EXPECT_EQ(plan.shots.at(0).camera, must(io::stage_picture(input, {.size = ImageSize{400, 100}})).camera);
}

TEST(Series, ContradictionsAndExcessesAreRefused) {
    io::Input input = growing_block();
    EXPECT_FALSE(io::plan_series(input, {.size = ImageSize{65537, 1}}, {}));
    EXPECT_FALSE(io::plan_series(input, {}, {.turns = 0}));
    EXPECT_FALSE(io::plan_series(input, {}, {.turns = io::max_shots, .animate = true}));
    EXPECT_FALSE(io::plan_series(input, {.frame = 1}, {.animate = true}));
    EXPECT_FALSE(io::plan_series(input, {}, {.turns = 2, .cameras = {Camera()}}));
    EXPECT_FALSE(io::plan_series(input, {}, {.cameras = {Camera(), {.eye = glm::dvec3(0)}}}));
}

TEST(Series, AFileBecomesAWorldForAMap) {
    io::Input input = growing_block();
    const Box second_frame = must(input.volume({}, 1)).bounds();
    const LightSetup light = must(io::stage_map(input, {.frame = 1}, LightPreset::night));
    EXPECT_TRUE(std::holds_alternative<NightSky>(light.lighting.sky));
    EXPECT_EQ(light.finish.vignette, 0);
    ASSERT_TRUE(input.world);
    EXPECT_EQ(must(input.volume()).bounds(), second_frame);
}

}  // namespace
}  // namespace karst::test
