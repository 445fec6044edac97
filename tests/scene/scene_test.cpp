#include <cmath>
#include <glm/glm.hpp>

#include "karst/scene/camera.h"
#include "karst/scene/lighting.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

/// The lowest and highest place of any voxel's corner in the picture, which spans -1 to 1.
std::pair<glm::dvec2, glm::dvec2> extent_in_picture(const Volume& volume, const Camera& camera,
                                                    double aspect) {
    const Camera::Axes axes = camera.axes();
    glm::dvec2 low(1e9);
    glm::dvec2 high(-1e9);
    volume.for_each_solid([&](VoxelPos voxel, MaterialId) {
        for_each_voxel(Box::cube(voxel, 2), [&](VoxelPos corner) {
            const glm::dvec3 offset = glm::dvec3(corner.vec()) - camera.eye;
            double depth = glm::dot(offset, axes.forward);
            EXPECT_GT(depth, 0);
            if (camera.projection == Projection::orthographic)
                depth = glm::distance(camera.eye, camera.target);
            const glm::dvec2 place =
                glm::dvec2(glm::dot(offset, axes.right) / aspect, glm::dot(offset, axes.up)) /
                (depth * std::tan(glm::radians(camera.fov_deg) / 2));
            low = glm::min(low, place);
            high = glm::max(high, place);
        });
    });
    return {low, high};
}

TEST(Camera, ARayGoesThroughAPointOfThePicture) {
    // At 90 degrees, a picture twice as wide as high spans 40 by 20 voxels at a distance of 10.
    Camera camera{{1, 2, 10}, {1, 2, 0}, 90};
    const auto near = [](glm::dvec3 a, glm::dvec3 b) { return glm::distance(a, b) < 1e-5; };
    const Ray corner = camera.ray_through({0, 0}, {200, 100});
    EXPECT_EQ(corner.origin, camera.eye);
    EXPECT_TRUE(near(corner.direction, glm::dvec3(-2, 1, -1) / std::sqrt(6.0)));
    EXPECT_TRUE(near(camera.ray_through({100, 50}, {200, 100}).direction, {0, 0, -1}));
    camera.projection = Projection::orthographic;
    const Ray parallel = camera.ray_through({200, 100}, {200, 100});
    EXPECT_TRUE(near(parallel.origin, {21, -8, 10}));
    EXPECT_TRUE(near(parallel.direction, {0, 0, -1}));
}

TEST(Framing, CentresTheVoxelsAndFillsThePicture) {
    Random random(1);
    for (int round = 0; round < 200; ++round) {
        SCOPED_TRACE(round);
        Volume volume;
        const VoxelPos corner = random.voxel(Box::cube({-9000, -9000, -9000}, 18000));
        const Box box{corner, corner + random.voxel(Box::cube({20, 20, 20}, 150)).vec()};
        for (int i = 0; i < 30; ++i) volume.set(random.voxel(box), 1);
        const double aspect = random.real(0.4, 2.5);
        const Orbit orbit{random.real(0, 360), round % 7 == 0 ? 90 : random.real(-80, 80)};
        const Camera lens{.fov_deg = random.real(5, 60),
                          .projection = round % 2 == 0 ? Projection::orthographic : Projection::perspective};
        const Camera camera = frame_volume(lens, volume, {aspect, orbit});
        const auto [low, high] = extent_in_picture(volume, camera, aspect);
        EXPECT_LT(glm::length(low + high), 0.03);
        EXPECT_NEAR(std::max(high.x, high.y), 0.88, 0.02);
        EXPECT_LT(glm::distance(-camera.axes().forward, orbit.direction()), 1e-9);
    }
}

TEST(Framing, LeavesRoomForAShadow) {
    Volume volume;
    fill(volume, {{0, 5, 0}, {1, 45, 1}}, 1);
    const Camera camera = frame_volume({}, volume, {.aspect = 0.5, .shadow_from = Orbit{-90, 45}});
    volume.set({40, 5, 0}, 1);  // Where the shadow ends.
    EXPECT_NEAR(extent_in_picture(volume, camera, 0.5).second.x, 0.88, 0.02);
}

TEST(Framing, AnEmptyVolumeGivesAUsableCamera) {
    EXPECT_TRUE(frame_volume({}, Volume()).check());
}

TEST(Camera, IsRightHandedWithYUp) {
    EXPECT_EQ(Camera().axes().right, glm::dvec3(1, 0, 0));
    EXPECT_EQ(Camera().axes().up, glm::dvec3(0, 1, 0));
    EXPECT_EQ((Camera{.eye = {0, 5, 0}}.axes().up), glm::dvec3(0, 0, -1));
    EXPECT_LT(glm::distance(Orbit::isometric().direction(), glm::normalize(glm::dvec3(1))), 1e-12);
}

TEST(Scene, BadValuesAreNamed) {
    EXPECT_TRUE(fails_with(Camera{.eye = {0, 0, 0}}.check(), "same point"));
    EXPECT_TRUE(fails_with(Camera{.eye = {std::nan(""), 0, 0}}.check(), "eye"));
    EXPECT_TRUE(fails_with(Camera{.fov_deg = 180}.check(), "field of view"));
    EXPECT_TRUE(fails_with(Lighting{Sun::daylight({0, 0, 0})}.check(), "direction"));
    EXPECT_TRUE(fails_with(Lighting{.sky = UniformSky{{1, -1, 1}}}.check(), "radiance is -1"));
    EXPECT_TRUE(fails_with(Lighting{.sky = EnvironmentSky{}}.check(), "no picture"));
    EXPECT_TRUE(fails_with(Lighting{.sky = NightSky{-1}}.check(), "strength is -1"));
    EXPECT_TRUE(fails_with(Lighting{.fog = {.blueness = 2}}.check(), "blueness is 2"));
    EXPECT_TRUE(fails_with(Lighting{.clouds = {.size = 0}}.check(), "size is 0"));
    EXPECT_TRUE(fails_with(Lighting{.clouds = {.wind = {0, std::nanf("")}}}.check(), "wind"));
}

}  // namespace
}  // namespace karst::test
