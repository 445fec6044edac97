// Where the path tracer spends its samples, and making a picture in steps.
#include <algorithm>
#include <chrono>
#include <numbers>

#include "render/path/sample_plan.h"
#include "render/studio.h"

namespace karst::test {
namespace {

using namespace std::chrono_literals;

/// Runs a pilot in which every path has one vertex, and a sample is `value(x, y, number)`.
template <class Value>
SamplePlan plan_for(ImageSize size, int samples, Value value) {
    SamplePlan plan(size, samples);
    for (int i = 0; i < size.width * size.height; ++i) {
        for (int n = 0; n < plan.samples_after(SamplePlan::pilot_passes - 1, i); ++n)
            plan.observe(i, {glm::vec3(value(i % size.width, i / size.width, n)), 1}, 1, 1);
    }
    plan.decide(nullptr);
    return plan;
}

int total_of(const SamplePlan& plan, int pixel) {
    return plan.samples_after(plan.passes() - 1, pixel);
}

double mean_total(const SamplePlan& plan, glm::ivec2 low, glm::ivec2 high, int width) {
    double sum = 0;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) sum += total_of(plan, y * width + x);
    }
    return sum / ((high.x - low.x) * (high.y - low.y));
}

TEST(SamplePlan, SamplesGoWithTheDeviationAndKeepTheirSum) {
    const SamplePlan plan = plan_for({64, 16}, 256, [](int x, int, int n) {
        return 1 + (n % 2 == 0 ? 1.0f : -1.0f) * (x < 32 ? 0.2f : 0.6f);
    });
    // The variance that is assumed to be unseen brings 1 to 3 a little closer together.
    const double ratio = mean_total(plan, {40, 0}, {64, 16}, 64) / mean_total(plan, {0, 0}, {24, 16}, 64);
    EXPECT_NEAR(ratio, std::sqrt((9 + 0.5 * 5 / 6) / (1 + 0.5 * 5 / 6)), 0.1);
    EXPECT_NEAR(mean_total(plan, {0, 0}, {64, 16}, 64), 256, 5);
}

TEST(SamplePlan, AnyNumberOfSamplesIsKeptOnAverage) {
    for (const int samples : {9, 39, 40, 56, 79, 1000}) {
        const SamplePlan plan =
            plan_for({64, 64}, samples, [](int, int, int n) { return n % 2 == 0 ? 1.0f : 2.0f; });
        EXPECT_NEAR(mean_total(plan, {0, 0}, {64, 64}, 64), samples, samples / 50.0);
    }
}

TEST(SamplePlan, ABlindingLampTakesNothingFromTheRest) {
    const auto plan_with = [](float lamp) {
        return plan_for({32, 32}, 64, [=](int x, int y, int n) {
            return (x < 4 && y < 4 ? lamp : 0) + (n % 2 == 0 ? 0.1f : 0.3f);
        });
    };
    const SamplePlan plain = plan_with(0);
    const SamplePlan blinded = plan_with(1e6f);
    EXPECT_NEAR(mean_total(blinded, {8, 8}, {32, 32}, 32), 64, 3);
    EXPECT_NEAR(blinded.importance(500) / plain.importance(500), 1, 0.05);
}

TEST(SamplePlan, APixelsOwnNoiseGivesSamplesOnlyToItsNeighbours) {
    const SamplePlan plan = plan_for({32, 32}, 64, [](int x, int y, int n) {
        return x == 9 && y == 9 && n == 3 ? 9.0f : 1 + (n % 2 == 0 ? 0.1f : -0.1f);
    });
    EXPECT_LE(total_of(plan, 9 * 32 + 9), 64);
    EXPECT_GT(total_of(plan, 9 * 32 + 10), 128);
}

TEST(SamplePlan, APilotThatSeesNothingChangesNothing) {
    for (const int samples : {8, 9, 100, 1 << 20})
        EXPECT_EQ(total_of(plan_for({20, 20}, samples, [](int, int, int) { return 0.0f; }), 7), samples);
}

TEST(SamplePlan, ATinyPictureIsSampledEvenly) {
    const SamplePlan plan({2, 1}, 100);
    EXPECT_FALSE(plan.is_observing());
    EXPECT_EQ(total_of(plan, 1), 100);
}

/// Most pilots miss the skylight, so a pixel that judged itself would stop early and stay black.
TEST(Refine, RareLightIsNotLost) {
    Studio studio;
    studio.add_room({{-20, 0, -20}, {20, 8, 20}}, {.color = glm::vec3(0)});
    studio.look_at_floor(1);
    fill(studio.volume, {{-1, 8, -1}, {1, 9, 1}}, air);
    studio.lighting.sky = UniformSky{};
    studio.options = {.size = {192, 192}, .samples = 64};
    // The form factor of the hole's upper rim.
    const double x = 1 / std::hypot(1.0, 9.0);
    const double expected = 4 / std::numbers::pi * x * std::atan(x);
    EXPECT_NEAR(studio.mean().g, expected, expected / 100);
}

Studio lamp_and_glass() {
    Studio studio;
    studio.add({{-9, -1, -9}, {9, 0, 9}}, {.color = {0.7f, 0.6f, 0.5f}});
    studio.add(Box::cube({-4, 0, 0}, 3), clear_glass());
    studio.add(Box::cube({2, 2, 0}, 1), {.emission = glm::vec3(20)});
    studio.lighting = {};
    studio.camera = {.eye = {10, 14, 30}};
    studio.options = {.size = {128, 72}, .samples = 12};
    return studio;
}

PathTracer tracer_of(const Studio& studio) {
    return PathTracer::create(Snapshot::build(studio.volume).value(), studio.materials, studio.lighting,
                              studio.camera, studio.options)
        .value();
}

bool are_equal(const Image& a, const Image& b) {
    return std::ranges::equal(a.pixels(), b.pixels());
}

TEST(Refine, StepsAndThreadsDoNotChangeThePicture) {
    const auto jobs = make_thread_pool(3);
    for (const bool denoise : {false, true}) {
        Studio studio = lamp_and_glass();
        studio.options = {.size = {48, 27}, .samples = 80, .denoise = denoise};
        studio.options.textures["bricks"] = std::make_shared<Image>(2, 2, glm::vec4(0.5f, 1, 1, 1));
        studio.add(Box::cube({4, 0, 4}, 2),
                   {.textures = {"bricks", "bricks", "bricks", "bricks", "bricks", "bricks"}});
        studio.lighting.sky = EnvironmentSky{std::make_shared<Image>(8, 4, glm::vec4(1))};
        const Image whole = studio.picture();
        studio.options.jobs = jobs.get();
        PathTracer tracer = tracer_of(studio);
        studio = {};  // It keeps copies.
        EXPECT_EQ(tracer.picture().at(24, 13), glm::vec4(0));
        int steps = 1;
        for (float before = 0; !tracer.refine(0us); ++steps) {
            EXPECT_GT(tracer.progress(), before);
            before = tracer.progress();
        }
        EXPECT_GT(steps, 3);
        EXPECT_EQ(tracer.progress(), 1);
        EXPECT_TRUE(tracer.refine());
        EXPECT_TRUE(are_equal(tracer.picture(), whole)) << denoise;
    }
}

TEST(Refine, ItGoesOnAfterAPauseOrAnException) {
    Studio studio = lamp_and_glass();
    const Image whole = studio.picture();
    int calls = 0;
    studio.options.progress = [&](float) {
        if (++calls == 5) throw std::runtime_error("from the host");
        return calls != 2;
    };
    PathTracer tracer = tracer_of(studio);
    EXPECT_FALSE(tracer.refine());
    EXPECT_THROW(tracer.refine(), std::runtime_error);
    EXPECT_TRUE(tracer.refine());
    EXPECT_TRUE(are_equal(tracer.picture(), whole));
}

TEST(Refine, AnEarlyPictureHasTheLightOfTheLast) {
    Studio studio = lamp_and_glass();
    const double last = studio.mean().g;
    studio.options.samples = 1 << 20;
    PathTracer tracer = tracer_of(studio);
    while (tracer.progress() < 40.0f / (1 << 20)) ASSERT_FALSE(tracer.refine(0us));
    const Image early = tracer.picture();
    glm::dvec4 sum(0);
    for (const glm::vec4& pixel : early.pixels()) sum += pixel;
    EXPECT_EQ(sum.a, 128 * 72);
    EXPECT_NEAR(sum.g / sum.a, last, last / 50);
}

TEST(Refine, ARestartForgetsTheOldView) {
    Studio studio = lamp_and_glass();
    studio.options.ground = true;
    PathTracer tracer = tracer_of(studio);
    EXPECT_FALSE(tracer.refine(0us));
    EXPECT_FALSE(tracer.restart({.fov_deg = -1}));
    EXPECT_GT(tracer.progress(), 0);
    studio.camera.eye.y = -14;
    ASSERT_TRUE(tracer.restart(studio.camera));
    EXPECT_EQ(tracer.progress(), 0);
    EXPECT_TRUE(tracer.refine());
    const Image fresh = studio.picture();
    const Image restarted = tracer.picture();
    for (std::size_t i = 0; i < fresh.pixels().size(); ++i)
        ASSERT_LT(glm::distance(restarted.pixels()[i], fresh.pixels()[i]), 1e-3f) << i;
}

}  // namespace
}  // namespace karst::test
