// Light on the smooth surface, against closed forms.
#include <cmath>
#include <numbers>

#include "karst/render/passes.h"
#include "render/camera_rays.h"
#include "render/path/meadow.h"
#include "render/smooth_studio.h"

namespace karst::test {
namespace {

/// Where the ray through a pixel's middle meets a ball at the origin, over its radius.
std::optional<glm::dvec3> on_ball(const SmoothStudio& studio, int x, int y, double radius) {
    const Ray ray = CameraRays(studio.camera, studio.options.size).through({x + 0.5, y + 0.5});
    const double nearest = -glm::dot(ray.origin, glm::dvec3(ray.direction));
    const double miss = glm::length(ray.at(nearest));
    if (miss > 0.9 * radius) return std::nullopt;
    return ray.at(nearest - std::sqrt(radius * radius - miss * miss)) / radius;
}

TEST(SmoothLight, ASunlitBallFollowsLambertsLawUpToItsShadow) {
    SmoothStudio studio;
    studio.shape = field::sphere(8).as(studio.add({.color = glm::vec3(0.5f)}));
    const glm::dvec3 sun = glm::normalize(glm::dvec3(1, 0.7, 0.1));
    studio.lighting.sun = {
        .direction = sun, .irradiance = glm::vec3(2 * std::numbers::pi_v<float>), .radius_deg = 0.1f};
    studio.camera = {{3, 5, 100}, {0, 0, 0}, 10};
    studio.options = {.size = {48, 48}, .samples = 16};
    const Image picture = studio.picture();
    const Snapshot voxels = studio.snapshot();
    const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
        voxels.trace(rays, hits);
        return Result<>();
    };
    const Image normals =
        must(render_pass(SurfacePass::normal, voxels, trace, studio.materials, studio.camera, {48, 48}));
    for (int i = 0; i < 48 * 48; ++i) {
        const std::optional<glm::dvec3> normal = on_ball(studio, i % 48, i / 48, 8);
        if (!normal) continue;
        ASSERT_NEAR(picture.at(i % 48, i / 48).r, std::max(glm::dot(*normal, sun), 0.0), 0.035) << i;
        ASSERT_LT(glm::distance(glm::dvec3(normals.at(i % 48, i / 48)), *normal), 0.04) << i;
    }
}

TEST(SmoothLight, WhiteRockAndClearGlassVanishUnderAnEvenSky) {
    for (const Material& material : {Material{.color = glm::vec3(1)}, clear_glass()}) {
        SmoothStudio studio;
        studio.shape = field::sphere(8).displace(2 * field::noise3({.size = 6})).as(studio.add(material));
        studio.lighting.sky = UniformSky{glm::vec3(1)};
        studio.camera = {{3, 5, 100}, {0, 0, 0}, 8};
        EXPECT_NEAR(studio.mean().r, 1, 0.01);
    }
}

TEST(SmoothLight, AGlassBallFocusesAsALensDoes) {
    // Its focus is n R / (2 (n - 1)) from its centre. A ray at 0.3 R crosses the axis at 1.46 R.
    SmoothStudio studio;
    const MaterialId lamp = studio.add({.color = glm::vec3(0), .emission = glm::vec3(1)});
    studio.shape = field::union_of({field::sphere(20).as(studio.add(clear_glass())),
                                    field::sphere(1.5).translate(0, 0, -29.5).as(lamp)});
    studio.camera = {{0, 0, 1000}, {0, 0, 0}, 0.6};
    // Each of the two surfaces reflects 4%. As blocks, the flat middle would show the lamp at its own size.
    EXPECT_NEAR(studio.mean().r, 0.96 * 0.96, 0.02);
}

TEST(SmoothLight, AGlowingBallLightsTheGroundAsItsSolidAngleSays) {
    SmoothStudio studio;
    const MaterialId lamp = studio.add({.color = glm::vec3(0), .emission = glm::vec3(10)});
    studio.shape = field::union_of({field::plane(0.3).as(studio.add({.color = glm::vec3(0.5f)})),
                                    field::sphere(10).translate(0, 15.3, 0).as(lamp)});
    studio.camera = {{3, 2, 2}, {0, 0.3, 0}, 0.5};
    studio.options.samples = 256;
    EXPECT_NEAR(studio.mean().r / (0.5 * 10 * (10.0 * 10) / (15 * 15)), 1, 0.015);
}

TEST(SmoothLight, ACaveThatGlowsAllOverCountsItsLightOnce) {
    // Every wall has the same emission and albedo, so the radiance is the sum of a geometric series.
    SmoothStudio studio;
    const Material wall{.color = glm::vec3(0.5f), .emission = glm::vec3(1)};
    const field::Shape rock =
        field::union_of({field::sphere(12).as(studio.add(wall)),
                         field::box(30, 30, 30).rotate(10, 20, 30).translate(17, 0, 0).as(studio.add(wall))});
    studio.shape = field::subtract(rock, field::sphere(7).displace(1.5 * field::noise3({.size = 5})));
    studio.camera = {{0, 0, 0}, {1, 0, 1}, 90};
    EXPECT_NEAR(studio.mean().r, 2, 0.02);
}

TEST(SmoothLight, ASealedCaveWithAThinWallIsBlack) {
    SmoothStudio studio = thin_cave();
    studio.options = {.size = {32, 32}, .samples = 16};
    EXPECT_EQ(studio.mean().r, 0);
    studio.camera.eye.x = -30;
    EXPECT_GT(studio.mean().r, 0.2);
}

TEST(SmoothLight, LavaDoesNotComeThroughAThinRoof) {
    SmoothStudio studio;
    const MaterialId lava = studio.add({.emission = glm::vec3(5), .state = MatterState::liquid});
    const field::Shape hall =
        field::subtract(field::box(24, 12, 24), field::box(18, 8.6, 18).translate(0, 0.9, 0));
    studio.shape =
        field::union_of({field::box(24, 4, 24).translate(0, 7, 0).as(lava), hall.as(studio.add({}))});
    studio.camera = {{0, 0, 3}, {0, 5, 0}, 90};
    studio.options.samples = 4;
    EXPECT_EQ(studio.mean().r, 0);
    studio.camera.eye.y = 20;
    EXPECT_GT(studio.mean().r, 1);
}

TEST(SmoothLight, ColoursBlendAcrossTheBorderOfTwoMaterials) {
    SmoothStudio studio;
    const field::Shape ground = field::plane(0.3).as(studio.add({.color = glm::vec3(0)}));
    studio.shape = ground.paint(studio.add({.color = glm::vec3(1)}), {.where = field::x()});
    studio.lighting.sky = UniformSky{glm::vec3(1)};
    for (const auto& [x, share] : {std::pair(-0.6, 0.0), {-0.25, 0.1}, {0.0, 0.5}, {0.6, 1.0}}) {
        studio.camera = {{x, 5, 1}, {x, 0.3, 0}, 0.1};
        EXPECT_NEAR(studio.mean().r, share, 0.02) << x;
    }
}

TEST(SmoothLight, GrassStandsOnTheSlope) {
    SmoothStudio studio;
    studio.shape = field::heightfield(0.4 * field::x() + 0.3).as(studio.add({.foliage = {.grass = 1}}));
    studio.camera = {{-10, 6, 3}, {0, 0, 0}, 40};
    studio.options.size = {200, 200};
    const Snapshot voxels = studio.snapshot();
    const Meadow meadow(voxels, OpticsTable(studio.materials, {}, voxels), studio.camera, studio.options);
    const CameraRays lens(studio.camera, studio.options.size);
    int blades = 0;
    for (int i = 0; i < 200 * 200; i += 7) {
        const std::optional<Meadow::Blade> blade = meadow.trace(lens.through({i % 200, i / 200}), 18);
        if (!blade) continue;
        ++blades;
        ASSERT_NEAR(blade->root.y, 0.4 * blade->root.x + 0.3, 0.03);
        ASSERT_FALSE(voxels.occluded({blade->root, {0, 1, 0}}));
    }
    EXPECT_GT(blades, 500);
}

}  // namespace
}  // namespace karst::test
