// Frames follow each other with no picture read back, as in a game, so that the device stays busy and at its
// full clock rate. Each call to draw then waits for an earlier frame, which gives the host's times.
#include "gpu_report/timing.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "gpu_report/test_scene.h"

namespace karst::app {
namespace {

double milliseconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace

GpuTimes time_frames(const GpuDevice& device) {
    const TestScene test;
    const bool software = device.is_software();
    GpuTimes times{.size = software ? ImageSize{256, 144} : ImageSize{1920, 1080},
                   .frames = software ? 7 : 63};
    const auto created = std::chrono::steady_clock::now();
    Renderer renderer = must(Renderer::create(device, {.size = times.size, .exact_times = true}));
    must(renderer.draw(test.frame()));
    must(renderer.picture());
    times.first_frame_ms = milliseconds_since(created);

    // As many frames warm up as are timed.
    for (int i = 0; i < times.frames; ++i) must(renderer.draw(test.frame()));
    std::vector<double> on_host;
    std::vector<double> on_device;
    std::map<std::string, std::vector<double>> of_pass;
    for (int i = 0; i < times.frames; ++i) {
        const auto start = std::chrono::steady_clock::now();
        must(renderer.draw(test.frame()));
        on_host.push_back(milliseconds_since(start));
        double& total = on_device.emplace_back();
        const RenderStats stats = renderer.stats();
        for (const PassTime& pass : stats.passes) {
            of_pass[pass.name].push_back(pass.milliseconds);
            total += pass.milliseconds;
        }
    }
    const RenderStats last = renderer.stats();
    for (const PassTime& pass : last.passes)
        times.passes.push_back({pass.name, median_of(of_pass[pass.name])});
    times.host_frame_ms = median_of(on_host);
    times.device_frame_ms = median_of(on_device);
    times.traced_size = last.traced_size;
    times.image_bytes = last.image_bytes;
    return times;
}

}  // namespace karst::app
