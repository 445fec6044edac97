// The sky, fog, ripples, leaves and grass on the GPU, against the CPU path tracer.
#include "gpu/gpu_test.h"

namespace karst::test {
namespace {

class GpuOutdoors : public GpuTest {
protected:
    static void expect_alike(const Image& drawn, const Image& truth, float exposure, double mean,
                             double rms) {
        EXPECT_NEAR(mean_luminance(drawn) / mean_luminance(truth), 1, mean);
        EXPECT_LT(difference(drawn, truth, exposure).rms, rms);
    }

    /// No time passes, so that the ripples stand as they do for the CPU.
    static Image still_radiance(Renderer& renderer, const Shot& shot, int frames) {
        Frame frame = shot.frame();
        frame.seconds = 0;
        renderer.cut();
        for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
        return must(renderer.radiance());
    }
};

/// A pond, a hedge and a gate, seen against a low sun. A lamp stands beside them.
Studio garden() {
    Studio studio = yard();
    Material water = clear_glass(1.33f);
    water.ripples = 0.7f;
    studio.add({{0, -1, -10}, {30, 0, 20}}, water);
    studio.add({{-22, 0, -6}, {-4, 9, -5}}, {.color = {0.2f, 0.5f, 0.1f}, .backlight = 0.7f});
    studio.add({{-6, 0, -24}, {22, 20, -22}}, {});
    fill(studio.volume, {{2, 0, -24}, {14, 14, -22}}, air);
    studio.add(Box::cube({-3, 11, 2}, 2), {.emission = {6, 3, 1}});
    studio.camera = {{3, 5, 30}, {0, 9, 0}, 55};
    studio.lighting = {.sun = Sun::daylight({0.6, 0.45, -1}),
                       .fog = {.distance = 150, .falloff = 30, .blueness = 0.5f},
                       .clouds = {.cover = 0.3f, .height = 90, .size = 60}};
    return studio;
}

TEST_F(GpuOutdoors, AGardenByDayAndByNightIsAsOnTheCpu) {
    std::array shots{shot_of(garden()), shot_of(garden())};
    shots[1].scene.lighting.sun.irradiance *= 0.02f;
    shots[1].scene.lighting.sky = NightSky{};
    shots[1].scene.lighting.fog.distance = 40;
    shots[1].scene.exposure = 2;
    Renderer traced = make_renderer();
    Renderer paths = make_renderer(small(RenderMethod::path));
    for (const Shot& shot : shots) {
        const Image truth = truth_of(shot, 256, small().size);
        expect_alike(still_radiance(traced, shot, 32), truth, shot.scene.exposure, 0.1, 0.04);
        expect_alike(still_radiance(paths, shot, 96), truth, shot.scene.exposure, 0.02, 0.04);
    }

    // Time moves the ripples, in the lowest rows, and the wind the clouds, in the highest.
    Shot& day = shots[0];
    day.camera = {{15, 5, 19}, {15, 7, 0}, 70};
    day.scene.lighting.fog.distance = 1e4f;
    const Image before = still_radiance(traced, day, 2);
    const auto change_after = [&](double seconds, glm::vec2 wind, int row) {
        day.scene.lighting.clouds.wind = wind;
        Frame frame = day.frame();
        frame.seconds = seconds;
        must(traced.draw(frame));
        const Image after = still_radiance(traced, day, 2);
        float change = 0;
        for (int x = 0; x < after.width(); ++x) change += glm::distance(after.at(x, row), before.at(x, row));
        return change / static_cast<float>(after.width());
    };
    EXPECT_LT(change_after(0, {30, 0}, 33), 0.002);
    EXPECT_GT(change_after(1, {0, 0}, 33), 0.01);
    EXPECT_LT(change_after(1, {0, 0}, 1), 0.002);
    EXPECT_GT(change_after(1, {30, 0}, 1), 0.05);
}

TEST_F(GpuOutdoors, FogThatComesBackHasNoOldLight) {
    Studio studio = yard();
    studio.lighting.fog.distance = 30;
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer();
    EXPECT_GT(mean_luminance(radiance_after(renderer, shot, 3)), 0.1);
    studio.add_room({{-30, 0, -30}, {30, 20, 30}}, {});
    studio.lighting.fog.distance = 0;
    shot = shot_of(studio);
    renderer.cut();
    static_cast<void>(radiance_after(renderer, shot, 3));
    shot.scene.lighting.fog.distance = 30;
    EXPECT_EQ(mean_luminance(radiance_after(renderer, shot, 1)), 0);
}

TEST_F(GpuOutdoors, GrassStandsWhereTheCpuHasIt) {
    Studio studio;
    studio.lighting = {};
    studio.add({{-5, -1, -5}, {5, 0, 5}}, {.color = {0.1f, 0.4f, 0.05f}, .foliage = {0.5f, 0.2f}});
    studio.camera = {{2, 5, 12}, {0, 1, 0}, 35};
    studio.options = {.size = small().size, .samples = 32, .voxel_size = 0.15};
    Shot shot = shot_of(studio);
    shot.scene.voxel_size = studio.options.voxel_size;
    RenderSettings settings = small();
    settings.foliage = true;
    Renderer renderer = make_renderer(settings);
    const Image drawn = still_radiance(renderer, shot, 32);
    const double apart = difference(drawn, studio.picture(), 0).rms;
    studio.options.foliage = false;
    EXPECT_LT(apart, 0.04);
    EXPECT_LT(apart, 0.5 * difference(drawn, studio.picture(), 0).rms);

    // None reaches through the walls of a hut.
    studio.add_room({{-2, 0, -4}, {2, 5, 4}}, {});
    studio.camera = {{0, 2, 3}, {0, 1, 0}, 100};
    shot = shot_of(studio);
    shot.scene.voxel_size = 0.08;
    EXPECT_EQ(mean_luminance(still_radiance(renderer, shot, 2)), 0);
}

}  // namespace
}  // namespace karst::test
