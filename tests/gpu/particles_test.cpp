// Particles against voxels of the same colour, and against the arithmetic of blending.
#include <numbers>
#include <random>

#include "gpu/overlay_test.h"

namespace karst::test {
namespace {

class Particles : public OverlayTest {
protected:
    static Particle glowing_puff(glm::dvec3 position, float size, glm::vec3 emission, float opacity = 1) {
        return {.position = position,
                .size = size,
                .shape = ParticleShape::puff,
                .color = glm::vec3(0),
                .emission = emission,
                .opacity = opacity};
    }

    /// The sum of the red of the columns from `left` up to `right`.
    static double red_in(const Image& image, int left, int right) {
        double sum = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = left; x < right; ++x) sum += image.at(x, y).r;
        }
        return sum;
    }

    /// Nothing but black, seen so that a voxel is a pixel wide and the origin is in the middle.
    static Stage darkness() {
        Studio studio;
        studio.add(Box::cube({0, 0, -50}, 1), {});
        studio.camera = {{0, 0, 18}, {0, 0, 0}, 90, Projection::orthographic};
        return Stage(studio);
    }

    static void expect_a_cube_like_a_voxel(Renderer& renderer) {
        const glm::vec3 color(0.7, 0.3, 0.1);
        Studio studio = yard();
        const Stage empty(studio);
        studio.add(Box::cube({0, 8, 0}, 1), {.color = color});
        const Stage solid(studio);
        // A quarter turn leaves a cube as it was, if its normals turn too.
        const std::array cube{Particle{.position = {0.5, 8.5, 0.5},
                                       .size = 1,
                                       .color = color,
                                       .rotation = rotation_from_degrees(90, 0, 90)}};
        std::array<Image, 2> pictures;
        for (const int i : {0, 1}) {
            Frame frame = i == 0 ? solid.frame() : empty.frame(cube);
            frame.camera = {{3.5, 11, 3.5}, {0.5, 8.5, 0.5}, 22};
            renderer.cut();
            pictures.at(i) = drawn(renderer, frame, 16);
        }
        // The top, the sunlit side, the shaded side, and the floor beside them.
        for (const glm::ivec2 p : {glm::ivec2(32, 9), {25, 22}, {39, 22}, {14, 18}})
            EXPECT_TRUE(is_about(pictures[1].at(p.x, p.y), pictures[0].at(p.x, p.y), 0.15f)) << p.x;
    }
};
INSTANTIATE_TEST_SUITE_P(, Particles, both_methods(), method_name);

TEST_P(Particles, AreLitAsVoxelsAre) {
    Renderer renderer = make_renderer(overlay_settings());
    expect_a_cube_like_a_voxel(renderer);

    // A roof shades x < 3 from a sun overhead. There is no sky, and nothing else gives light back.
    Studio studio;
    studio.lighting.sun = {
        .direction = {0, 1, 0}, .irradiance = glm::vec3(std::numbers::pi_v<float>), .radius_deg = 0.1f};
    studio.add({{-40, 20, -30}, {3, 21, 30}}, {.color = glm::vec3(0)});
    studio.add({{-40, -1, -30}, {40, 0, 30}}, {.color = glm::vec3(0)});
    studio.camera = {{0, 18, 0}, {0, 0, 0}, 90, Projection::orthographic};
    // A carpet of cubes, half of them sunk in the floor, among so many far ones that cells are large.
    std::vector<Particle> particles(std::size_t{32} * 8);
    for (int i = 0; i < std::ssize(particles); ++i)
        particles[i] = {.position = {2 * (i / 8) - 32, i % 2 == 0 ? 1 : -0.2, 2 * (i % 8) - 7}, .size = 2};
    for (int i = 0; i < 4000; ++i) particles.push_back({.position = {100 + 9 * (i % 64), 5, 9 * (i / 64)}});
    renderer.cut();
    const Image carpet = drawn(renderer, Stage(studio).frame(particles), 4);
    for (int x = 2; x < 60; ++x) {
        if (x == 34 || x == 35) continue;
        for (int y = 12; y < 24; ++y) ASSERT_NEAR(carpet.at(x, y).r, x < 35 ? 0 : 0.5, 0.1) << x << ", " << y;
    }
}

TEST_P(Particles, StayBlackInASealedRoom) {
    Studio studio = yard();
    studio.add_room({{-9, 0, -9}, {9, 9, 9}}, {});
    // Cells outside have more compartments than there are points to light them.
    for (int i = 0; i < 40; ++i) {
        studio.add({{20 + 3 * i, 0, -60}, {21 + 3 * i, 9, 60}}, {});
        studio.add({{20, 0, -60 + 3 * i}, {140, 9, -59 + 3 * i}}, {});
    }
    studio.add({{20, 4, -60}, {140, 5, 60}}, {});
    const Stage stage(studio);
    Renderer renderer = make_renderer(overlay_settings());
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    for (const int count : {3000, 40000}) {
        std::vector<Particle> particles;
        for (int i = 0; i < count; ++i) {
            // The crowd comes first, so that it takes the points.
            const bool crowd = i < count - 3000;
            const glm::dvec3 position{crowd ? between(20, 140) : between(-14, 14), between(0.3, 13),
                                      crowd ? between(-60, 60) : between(-14, 14)};
            particles.push_back({.position = position,
                                 .size = 0.5f,
                                 .shape = i % 2 == 0 ? ParticleShape::cube : ParticleShape::puff,
                                 .color = {1, 0, 0}});
        }
        Frame frame = stage.frame(particles);
        frame.camera = {{-7, 4, 7}, {9, 5, -9}, 100};
        renderer.cut();
        EXPECT_EQ(red_in(drawn(renderer, frame, 2), 0, 64), 0) << count;
        frame.camera = {{0, 30, 1}, {0, 0, 0}, 30};
        const Image outside = drawn(renderer, frame, 2);
        double redness = 0;
        for (const glm::vec4& pixel : outside.pixels()) redness += pixel.r - pixel.g;
        EXPECT_GT(redness, 0.08 * 64 * 36) << count;
    }
}

TEST_P(Particles, PuffsBlendInOrderAndSparksLeaveNoTrail) {
    const Stage stage = darkness();
    Renderer renderer = make_renderer(overlay_settings());
    std::array puffs{glowing_puff({0, 0, -20}, 30, {0, 0, 1}, 0.5f),
                     glowing_puff({0, 0, 2}, 30, {1, 0, 0}, 0.5f),
                     glowing_puff({0, 0, -3}, 30, {0, 1, 0}, 0.5f)};
    for (int turn = 0; turn < 3; ++turn) {
        std::ranges::rotate(puffs, puffs.begin() + 1);
        EXPECT_TRUE(is_about(centre_of(drawn(renderer, stage.frame(puffs), 2)), {0.5, 0.25, 0.125}, 0.03f));
    }

    for (const float scale : {1.0f, 0.5f}) {
        renderer = make_renderer(overlay_settings(scale));
        drawn(renderer, stage.frame(), 8);
        // A puff's opacity is (1 - r^2)^2, whose mean over its disc is a third.
        const double whole = 10 * std::numbers::pi * 1.5 * 1.5 / 3;
        double kept = 0;
        for (int x = 8; x < 56; x += 6) {
            const std::array spark{glowing_puff({x - 32, 0.3, 0}, 3, glm::vec3(10))};
            const Image image = drawn(renderer, stage.frame(spark), 1);
            kept += red_in(image, x - 4, x + 4) / whole / 8;
            EXPECT_LT(red_in(image, 0, x - 4), 0.01 * whole) << x << " at a scale of " << scale;
        }
        EXPECT_NEAR(kept, 1, 0.3) << scale;
        EXPECT_EQ(red_in(drawn(renderer, stage.frame(), 1), 0, 64), 0);
    }
}

TEST_P(Particles, BadOnesAreRefusedByNumberAndChangeNothing) {
    const Stage stage = darkness();
    const std::vector good(3, glowing_puff({0, 0, 0}, 9, {1, 2, 3}));
    Renderer renderer = make_renderer(overlay_settings());
    drawn(renderer, stage.frame(good), 1);
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const std::vector<std::pair<Particle, std::string>> cases{
        {{.position = {0, nan, 0}}, "position"},
        {{.size = -1}, "size"},
        {{.shape = static_cast<ParticleShape>(2)}, "shape"},
        {{.color = {0, 0, 1.5}}, "color"},
        {{.emission = {-1, 0, 0}}, "emission"},
        {{.opacity = nan}, "opacity"},
        {{.velocity = {0, 0, 1e20}}, "velocity"},
        {{.rotation = glm::vec4(0)}, "rotation"}};
    for (const auto& [bad, field] : cases) {
        const std::array particles{good[0], good[0], bad, bad};
        EXPECT_TRUE(fails_with(renderer.draw(stage.frame(particles)), "particle 2"));
        EXPECT_TRUE(fails_with(renderer.draw(stage.frame(particles)), field));
    }
    EXPECT_TRUE(
        fails_with(renderer.draw(stage.frame(std::vector<Particle>((1 << 18) + 1))), "at most 262144"));
    Renderer undisturbed = make_renderer(overlay_settings());
    EXPECT_TRUE(std::ranges::equal(drawn(renderer, stage.frame(good), 1).pixels(),
                                   drawn(undisturbed, stage.frame(good), 2).pixels()));
}

TEST_P(Particles, ShowOnTheBedOfAPondButNotUnderIt) {
    Studio studio;
    studio.add({{-40, -2, -40}, {40, 0, 40}}, {.color = glm::vec3(0)});
    studio.add({{-40, 0, -40}, {40, 10, 40}}, clear_glass(1.33f));
    studio.camera = {{0, 16, 30}, {0, 0, 0}, 30};
    const Stage pond(studio);
    Renderer renderer = make_renderer(overlay_settings());
    const auto red_of_a_cube_at = [&](double height) {
        const std::array cube{
            Particle{.position = {0, height, 0}, .size = 2, .color = glm::vec3(0), .emission = {1, 0, 0}}};
        renderer.cut();
        return red_in(drawn(renderer, pond.frame(cube), 2), 0, 64);
    };
    EXPECT_GT(red_of_a_cube_at(1.1), 15);
    EXPECT_EQ(red_of_a_cube_at(-1.1), 0);
}

}  // namespace
}  // namespace karst::test
