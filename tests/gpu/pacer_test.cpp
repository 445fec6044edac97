// The pacer against simulated devices and displays. It needs no Vulkan driver, and no real time passes.
#include "karst/gpu/pacer.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <deque>
#include <limits>
#include <random>
#include <tuple>

namespace karst::test {
namespace {

/// A device whose frames cost by their pixels and quality, give or take 4%, in front of a display with vsync.
/// It reports its times two frames late, as a real one does.
struct SimulatedGpu {
    struct Outcome {
        int changes = 0;
        double missed_share = 0;  ///< Of the display's refreshes.
        double frames_a_second = 0;
    };

    double full_load;  ///< The refreshes that the whole window takes at high quality.
    Pacing pacing{};
    bool has_clock = true;
    FramePacer pacer{GpuKind::discrete};
    RenderSettings wanted{.size = {1920, 1080}};
    RenderSettings last{};
    std::array<double, 3> quality_costs{0.4, 0.6, 1};
    std::deque<double> in_flight{};
    std::mt19937 random{1};
    double lateness = 0;

    [[nodiscard]] static double traced_pixels(const RenderSettings& s) {
        return 1.0 * s.size.width * s.size.height * s.scale * s.scale;
    }
    [[nodiscard]] double share() const { return traced_pixels(last) / traced_pixels(wanted); }
    [[nodiscard]] double load() const {
        return full_load * (0.02 + 0.98 * share()) * quality_costs.at(static_cast<std::size_t>(last.quality));
    }

    /// Returns the refreshes that the frame took. The swapchain's queue carries lateness over to later
    /// frames.
    double draw() {
        const double cost = load() * (0.96 + 0.08 * static_cast<double>(random() % 1000) / 1000);
        lateness = std::max(lateness + cost - 1, 0.0);
        const double refreshes = 1 + std::floor(lateness);
        lateness -= std::floor(lateness);
        in_flight.push_back(1e3 * cost / pacing.refresh_hz);
        RenderStats stats;
        if (in_flight.size() > 2) {
            if (has_clock)
                stats.passes = {{"one", in_flight.front() / 4}, {"two", in_flight.front() * 3 / 4}};
            in_flight.pop_front();
        }
        pacer.note(refreshes / pacing.refresh_hz, stats);
        return refreshes;
    }

    Outcome run(double seconds) {
        Outcome outcome;
        double frames = 0;
        double refreshes = 0;
        while (refreshes < seconds * pacing.refresh_hz) {
            const RenderSettings next = pacer.fit(wanted, pacing);
            if (traced_pixels(next) != traced_pixels(last) || next.quality != last.quality) ++outcome.changes;
            last = next;
            refreshes += draw();
            ++frames;
        }
        outcome.missed_share = 1 - frames / refreshes;
        outcome.frames_a_second = frames / refreshes * pacing.refresh_hz;
        return outcome;
    }
};

/// The refresh rate, and whether the device has a clock.
class PacedDisplay : public testing::TestWithParam<std::tuple<double, bool>> {
protected:
    static SimulatedGpu gpu_with(double full_load) {
        return {full_load, {.refresh_hz = std::get<0>(GetParam())}, std::get<1>(GetParam())};
    }
};

TEST_P(PacedDisplay, SettlesNearTheMostThatKeepsUp) {
    for (int step = 0; step < 32; ++step) {
        SimulatedGpu gpu = gpu_with(0.3 * std::pow(1.17, step));
        SCOPED_TRACE(gpu.full_load);
        gpu.run(15);
        EXPECT_LT(gpu.run(15).missed_share, 0.06);
        gpu.run(270);
        const SimulatedGpu::Outcome settled = gpu.run(300);
        // Each probe is a step up and a step back.
        EXPECT_LE(settled.changes, gpu.has_clock ? 4 : 6);
        EXPECT_LT(settled.missed_share, gpu.has_clock ? 0.002 : 0.045);
        if (gpu.full_load < 0.58) {
            EXPECT_EQ(gpu.share(), 1);
        } else {
            EXPECT_GT(gpu.load(), 0.55);
        }
    }
}

TEST_P(PacedDisplay, GivesUpQualityOnlyAtHalfTheResolutionAndRegainsIt) {
    SimulatedGpu gpu = gpu_with(2.5);
    gpu.run(20);
    EXPECT_EQ(gpu.last.quality, Quality::high);
    EXPECT_LT(gpu.share(), 0.5);
    gpu.full_load = 16;
    gpu.run(20);
    EXPECT_EQ(gpu.last.quality, Quality::low);
    EXPECT_LT(gpu.share(), 0.25);
    gpu.full_load = 0.5;
    gpu.run(gpu.has_clock ? 20 : 60);
    EXPECT_EQ(gpu.last.quality, Quality::high);
    EXPECT_EQ(gpu.share(), 1);
}

TEST_P(PacedDisplay, KeepsAQualityThatTheUserChose) {
    SimulatedGpu gpu = gpu_with(16);
    gpu.pacing.control = PacerControl::resolution;
    gpu.wanted.quality = Quality::medium;
    gpu.run(60);
    EXPECT_EQ(gpu.last.quality, Quality::medium);
    EXPECT_LT(gpu.run(60).missed_share, 0.045);
}

TEST_P(PacedDisplay, DoesNotSwingBetweenQualitiesThatAreFarApart) {
    SimulatedGpu gpu = gpu_with(6);
    gpu.quality_costs = {0.2, 0.3, 1};
    gpu.run(300);
    const SimulatedGpu::Outcome settled = gpu.run(300);
    EXPECT_LE(settled.changes, 6);
    EXPECT_LT(settled.missed_share, 0.005);
    EXPECT_EQ(gpu.last.quality, Quality::medium);
}

TEST_P(PacedDisplay, FollowsTheWindowToAFasterDisplay) {
    SimulatedGpu gpu = gpu_with(0.5);
    gpu.run(30);
    ASSERT_EQ(gpu.share(), 1);
    gpu.pacing.refresh_hz *= 4;
    gpu.full_load *= 4;
    gpu.run(10);
    EXPECT_LT(gpu.run(30).missed_share, 0.045);
}

INSTANTIATE_TEST_SUITE_P(Pacer, PacedDisplay,
                         testing::Combine(testing::Values(60.0, 144.0), testing::Bool()));

TEST(Pacer, HoldsASoftwareDriverToAModestRateOnAnyDisplay) {
    for (const double seconds_a_window : {2.0, 5.0}) {
        SimulatedGpu gpu{seconds_a_window * 144, {.refresh_hz = 144}, true, FramePacer(GpuKind::software)};
        gpu.run(60);
        const SimulatedGpu::Outcome settled = gpu.run(60);
        EXPECT_LE(settled.changes, 1);  // Noise may tip a load that is at the edge of what is left alone.
        EXPECT_NEAR(settled.frames_a_second, 13, 3.5);
        EXPECT_EQ(gpu.last.quality, Quality::low);
        EXPECT_EQ(gpu.last.scale, 1);
    }
}

TEST(Pacer, PassesOverHitchesAndFramesWithoutShaders) {
    FramePacer pacer(GpuKind::discrete);
    const RenderSettings wanted{.size = {1280, 720}};
    RenderStats waiting;
    waiting.awaited_shaders = 3;
    for (int frame = 0; frame < 2000; ++frame) {
        ASSERT_EQ(pacer.fit(wanted).scale, 1) << frame;
        if (frame < 500) {
            pacer.note(0.1, waiting);
        } else {
            pacer.note(frame % 97 == 0 ? 0.4 : 1.0 / 60, {});
        }
    }
}

TEST(Pacer, LeavesAloneWhatItDoesNotControl) {
    FramePacer pacer(GpuKind::discrete);
    const RenderSettings wanted{.size = {1000, 600}, .scale = 0.25f, .seed = 7};
    const Pacing fixed{std::numeric_limits<double>::quiet_NaN(), PacerControl::nothing};
    for (int frame = 0; frame < 100; ++frame) {
        const RenderSettings fitted = pacer.fit(wanted, fixed);
        ASSERT_EQ(static_cast<float>(fitted.size.width) * fitted.scale, 250);
        ASSERT_EQ(fitted.quality, Quality::high);
        ASSERT_EQ(fitted.seed, 7);
        pacer.note(1, {});
    }
    EXPECT_EQ(pacer.fit({.size = {0, 600}}).size.width, 0);
}

}  // namespace
}  // namespace karst::test
