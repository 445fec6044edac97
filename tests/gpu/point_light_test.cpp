// `Renderer::light_at` against closed forms. The mesh method has flood light, so it is held to its own
// voxels.
#include <numbers>

#include "gpu/overlay_test.h"

namespace karst::test {
namespace {

class LightAtAPoint : public OverlayTest {
protected:
    /// The answer after asking in so many frames.
    static PointLight settled(Renderer& renderer, const Stage& stage, glm::dvec3 point, int frames = 20) {
        for (int i = 0; i < frames; ++i) {
            static_cast<void>(renderer.light_at(point));
            must(renderer.draw(stage.frame()));
        }
        const std::optional<PointLight> light = renderer.light_at(point);
        EXPECT_TRUE(light);
        return light.value_or(PointLight{});
    }

    static constexpr glm::vec3 up{0, 1, 0};
};
INSTANTIATE_TEST_SUITE_P(, LightAtAPoint, both_methods(), method_name);

TEST_P(LightAtAPoint, HasTheSkyAndTheSunButNotThroughAWall) {
    Studio studio;
    const glm::vec3 sky(0.5, 1, 2);
    studio.lighting.sky = UniformSky{sky};
    studio.add({{-100, -1, -100}, {100, 0, 100}}, {.color = glm::vec3(0.4f)});
    studio.camera = {{14, 12, 26}, {0, 2, 0}, 45};
    Renderer renderer = make_renderer(overlay_settings());
    const glm::dvec3 point(0.5, 1.5, 0.5);
    EXPECT_FALSE(renderer.light_at(point));
    const PointLight open = settled(renderer, Stage(studio), point);
    EXPECT_FALSE(renderer.light_at({50, 2, 0}));
    EXPECT_EQ(open.sun, glm::vec3(0));
    EXPECT_TRUE(is_about(open.on(up), sky, 0.02f));
    if (!meshed()) {
        // The floor gives back 0.4 of the sky, and fills half the view of a side.
        EXPECT_TRUE(is_about(open.on(-up), 0.4f * sky, 0.05f));
        EXPECT_TRUE(is_about(open.on({0.6, 0, -0.8}), 0.7f * sky, 0.1f));
    }

    // The room's shadow reaches from x = -11 to -19 on the floor.
    const glm::vec3 irradiance(3, 2, 1);
    studio.lighting.sun = {.direction = {1, 1, 0}, .irradiance = irradiance};
    studio.add_room({{-10, 0, -6}, {0, 7, 6}}, {});
    const Stage stage(studio);
    const glm::vec3 sunlight = irradiance / std::numbers::pi_v<float>;
    const PointLight outside = settled(renderer, stage, {1.2, 3, 0}, 4);
    EXPECT_TRUE(is_about(outside.sun, sunlight, 0.02f));
    EXPECT_TRUE(is_about(outside.sun_direction, glm::normalize(glm::vec3(1, 1, 0)), 1e-3f));
    EXPECT_FALSE(renderer.light_at({-0.2, 3, 0}));
    for (int i = 0; i < 8; ++i) {
        EXPECT_TRUE(renderer.light_at({1.2, 3, 0}));
        const std::optional<PointLight> answer = renderer.light_at({-0.2, 3, 0});
        must(renderer.draw(stage.frame()));
        EXPECT_TRUE(answer || i < 3);
        const PointLight inside = answer.value_or(PointLight{});
        EXPECT_EQ(inside.sun, glm::vec3(0));
        for (const glm::vec3& face : inside.faces) EXPECT_EQ(face, glm::vec3(0));
    }

    // A point that leaves the shadow always has an answer, which is at most three steps old.
    glm::dvec3 walker(-13, 1, 0);
    EXPECT_EQ(settled(renderer, stage, walker, 4).sun, glm::vec3(0));
    while (walker.x > -24) {
        walker.x -= 0.5;
        const PointLight light = settled(renderer, stage, walker, 1);
        if (walker.x <= -17 && walker.x >= -20.5) continue;
        EXPECT_TRUE(is_about(light.sun, walker.x > -17 ? glm::vec3(0) : sunlight, 0.02f)) << walker.x;
    }
}

TEST_P(LightAtAPoint, HasTheLightOfALampAndFollowsAPointAwayFromIt) {
    const glm::vec3 radiance(8, 2, 0.5);
    Studio studio;
    studio.add({{-2, 6, -2}, {2, 7, 2}}, {.color = glm::vec3(0), .emission = radiance});
    studio.camera = {{14, 12, 26}, {0, 2, 0}, 45};
    // The form factor of a square lamp, 4 wide, from a height below its middle.
    const auto below = [&](double height) {
        const double a = 2 / std::hypot(2, height);
        return radiance * static_cast<float>(4 / std::numbers::pi * a * std::atan(a));
    };
    Renderer renderer = make_renderer(overlay_settings());
    if (meshed()) {
        // A white floor shows the flood light of the voxel above it.
        studio.add({{-20, -1, -20}, {20, 0, 20}}, {.color = glm::vec3(1)});
        studio.camera = {{0.5, 3, 3}, {0.5, 0, 0.5}, 10};
        const glm::vec3 light = settled(renderer, Stage(studio), {0.5, 0.5, 0.5}, 4).on(up);
        EXPECT_GT(light.r, 0.05);
        EXPECT_TRUE(is_about(light, centre_of(must(renderer.radiance())), 0.15f));
        return;
    }
    const Stage stage(studio);
    const PointLight near = settled(renderer, stage, {0, 2, 0});
    EXPECT_TRUE(is_about(near.on(up), below(4), 0.1f));
    EXPECT_EQ(near.on(-up), glm::vec3(0));
    // At half a voxel a frame it may lag by three voxels, and no more.
    PointLight light;
    for (int step = 1; step <= 24; ++step) light = settled(renderer, stage, {0, 2 - 0.5 * step, 0}, 1);
    EXPECT_GT(light.on(up).r, below(16).r);
    EXPECT_LT(light.on(up).r, below(13).r);
}

}  // namespace
}  // namespace karst::test
