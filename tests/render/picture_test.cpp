#include <cmath>
#include <glm/trigonometric.hpp>

#include "karst/render/best_view.h"
#include "karst/render/display.h"
#include "karst/render/passes.h"
#include "render/studio.h"

namespace karst::test {
namespace {

Image pass_of(const Studio& studio, SurfacePass pass) {
    const Snapshot snapshot = Snapshot::build(studio.volume).value();
    const auto trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
        snapshot.trace(rays, hits);
        return Result<>();
    };
    return render_pass(pass, snapshot, trace, studio.materials, studio.camera, studio.options.size).value();
}

double rms_difference(const Image& a, const Image& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.pixels().size(); ++i)
        sum += std::pow(glm::distance(a.pixels()[i], b.pixels()[i]), 2);
    return std::sqrt(sum / static_cast<double>(a.pixels().size()));
}

TEST(Passes, ShowAWallInTheUpperRight) {
    Studio studio;
    studio.add({{0, 0, -1}, {99, 99, 0}}, {.color = {0.1f, 0.2f, 0.3f}});
    studio.camera.fov_deg = 90;
    studio.options.size = {22, 10};
    const Image depth = pass_of(studio, SurfacePass::depth);
    for (int i = 0; i < 220; ++i) {
        const glm::ivec2 pixel(i % 22, i / 22);
        const glm::dvec2 slope = (glm::dvec2(pixel) + 0.5 - glm::dvec2(11, 5)) / 5.0;
        EXPECT_NEAR(depth.at(pixel.x, pixel.y).g,
                    slope.x > 0 && slope.y < 0 ? 10 * glm::length(glm::dvec3(slope, 1)) : 0, 1e-4);
    }
    EXPECT_EQ(pass_of(studio, SurfacePass::normal).at(20, 1), glm::vec4(0, 0, 1, 1));
    EXPECT_EQ(pass_of(studio, SurfacePass::albedo).at(20, 1), glm::vec4(0.1f, 0.2f, 0.3f, 1));
    studio.camera.projection = Projection::orthographic;
    EXPECT_FLOAT_EQ(pass_of(studio, SurfacePass::depth).at(20, 1).r, 10);
}

TEST(Picture, AlphaIsCoverage) {
    Studio studio;
    studio.add({{0, 0, -1}, {3, 5, 0}}, {.color = glm::vec3(0), .emission = glm::vec3(2)});
    studio.lighting = {};
    studio.camera = {.fov_deg = 90, .projection = Projection::orthographic};
    studio.options.transparent = true;
    EXPECT_NEAR(studio.mean().a, 15.0 / 400, 2e-4);
    EXPECT_NEAR(studio.mean().r, 30.0 / 400, 4e-4);
}

TEST(Picture, TheLensBlursOnlyWhatIsOutOfFocus) {
    Studio studio;
    studio.add({{0, -99, -1}, {99, 99, 0}}, {.color = glm::vec3(0), .emission = glm::vec3(1)});
    studio.add({{-99, -99, -1}, {0, 99, 0}}, {.color = glm::vec3(0)});
    studio.camera = {.eye = {-1, 0, 10}, .target = {-1, 0, 0}, .fov_deg = 0.01, .aperture = 4};
    EXPECT_EQ(studio.mean().r, 0);
    // Now the blur is a disc of radius 2, whose segment beyond half that radius is lit.
    studio.camera.focus_distance = 5;
    EXPECT_NEAR(studio.mean().r, (std::acos(0.5) - std::sqrt(0.75) / 2) / std::acos(-1), 0.003);
}

TEST(Picture, TheEnvironmentFacesMinusZAndTurns) {
    const auto panorama = std::make_shared<Image>(8, 2);
    for (int i = 0; i < 16; ++i) panorama->pixels()[i] = glm::vec4(static_cast<float>(i % 8));
    Studio studio;
    studio.camera.fov_deg = 0.1;
    studio.lighting.sky = EnvironmentSky{panorama};
    EXPECT_NEAR(studio.mean().r, 3.5, 1e-3);
    studio.camera.target = {1, 0, 10};
    EXPECT_NEAR(studio.mean().r, 5.5, 1e-3);
    studio.lighting.sky = EnvironmentSky{panorama, 1, -90};
    EXPECT_NEAR(studio.mean().r, 3.5, 1e-3);
}

TEST(Picture, TheDenoiserHalvesTheErrorAndKeepsColoursSharp) {
    Studio studio;
    studio.add_room({{-6, 0, -6}, {6, 8, 6}}, {.color = glm::vec3(0.6f)});
    fill(studio.volume, {{-4, 8, -4}, {4, 9, 4}}, air);
    for (int x = -6; x < 6; x += 2) studio.add({{x, 0, -7}, {x + 1, 8, -6}}, {.color = {0.8f, 0.1f, 0.1f}});
    studio.lighting.sky = UniformSky{glm::vec3(3)};
    studio.camera = {.eye = {0, 4, 5}, .target = {0, 2, -6}, .fov_deg = 40};
    studio.options = {.size = {48, 48}, .samples = 256, .seed = 1};
    const Image truth = studio.picture();
    studio.options = {.size = {48, 48}, .samples = 16};
    const double noisy = rms_difference(studio.picture(), truth);
    studio.options.denoise = true;
    EXPECT_LT(rms_difference(studio.picture(), truth), noisy / 2);
}

TEST(Picture, ReportsProgressAndCanBeCancelled) {
    Studio studio;
    std::vector<float> reports;
    studio.options.progress = [&](float done) { return reports.emplace_back(done) >= 0; };
    EXPECT_EQ(studio.picture().width(), 16);
    EXPECT_TRUE(std::ranges::is_sorted(reports));
    EXPECT_EQ(reports.back(), 1);
    EXPECT_TRUE(
        fails_with(path_trace({}, {}, {}, {}, {.progress = [](float) { return false; }}), "cancelled"));
    EXPECT_TRUE(fails_with(path_trace({}, {}, {}, {}, {.samples = 0}), "samples"));
    EXPECT_TRUE(fails_with(path_trace({}, {}, {}, {}, {.size = {99999, 99999}}), "size"));
    EXPECT_EQ(path_trace({}, {}, {}, {}, {.progress = [](float) { return false; }}).error().code,
              ErrorCode::cancelled);
    EXPECT_EQ(path_trace({}, {}, {}, {}, {.size = {99999, 99999}}).error().code, ErrorCode::too_large);
    EXPECT_EQ(path_trace({}, {}, {}, {}, {.size = {0, 8}}).error().code, ErrorCode::invalid_argument);
}

TEST(Display, TheToneCurveRisesFromBlackToWhite) {
    const auto mapped = [](float value, float exposure = 0) {
        return tone_map(Image(1, 1, {glm::vec3(value), 1}), exposure).at(0, 0).g;
    };
    EXPECT_EQ(mapped(0), 0);
    EXPECT_NEAR(mapped(0.18f), 0.18, 0.015);
    EXPECT_EQ(mapped(1e30f), 1);
    EXPECT_EQ(mapped(0.1f, 2), mapped(0.4f));
    for (int i = 0; i < 400; ++i)
        EXPECT_LT(mapped(static_cast<float>(i) / 100), mapped(static_cast<float>(i + 1) / 100));
    EXPECT_EQ(over_background(Image(1, 1, {0.25, 0, 0, 0.5}), {1, 1, 0}).at(0, 0),
              glm::vec4(0.75, 0.5, 0, 1));
}

TEST(BestOrbit, TurnsAwayFromABlankWallOnly) {
    Studio studio;
    Random random(1);
    for (int i = 0; i < 99; ++i) studio.add(Box::cube(random.voxel(Box::cube({}, 18)), 2), {});
    EXPECT_EQ(best_orbit(Snapshot::build(studio.volume).value()).yaw_deg, Orbit().yaw_deg);
    studio.add({{20, 0, 0}, {21, 40, 21}}, {});
    studio.add({{0, 0, 20}, {21, 40, 21}}, {});
    EXPECT_LT(glm::dot(best_orbit(Snapshot::build(studio.volume).value()).direction(), glm::dvec3(1, 0, 1)),
              0.3);
}

}  // namespace
}  // namespace karst::test
