// `karst gpu`: lists the Vulkan devices, and times and checks one of them. Whatever fails, it prints all that
// it has learned until then.
#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "gpu_option.h"

#if KARST_HAS_GPU
#include "gpu_report/report.h"
#include "terminal.h"
#endif

namespace karst::app {
namespace {

struct GpuCommandOptions {
    std::optional<int> index;
    bool json = false;
};

#if KARST_HAS_GPU
void examine_gpu(std::optional<int> index, GpuReport& found) {
    ProgressLine progress("Testing");
    found.devices = must(list_gpus());
    const GpuDevice device = must(GpuDevice::open({.index = index}));
    found.chosen = device.info().index;
    progress.show(0.01f);
    found.times = time_frames(device);
    progress.show(0.4f);
    check_against_cpu(device, found.checks);
    std::string failed;
    for (const GpuCheck& check : found.checks) {
        if (!check.passed()) failed += (failed.empty() ? "" : ", ") + check.name;
    }
    if (!failed.empty()) found.error = fmt::format("{} fails these checks: {}", device.name(), failed);
}

void run_gpu(const GpuCommandOptions& options) {
    GpuReport found;
    try {
        examine_gpu(options.index, found);
    } catch (const Exception& failure) {
        found.error = failure.what();
    }
    fmt::print("{}", options.json ? report_as_json(found) : report_as_text(found));
    if (found.error.empty()) return;
    std::fflush(stdout);
    throw std::runtime_error(found.error);
}
#else
void run_gpu(const GpuCommandOptions& /*options*/) {
    throw std::runtime_error("this karst was built without Vulkan, so it can use no GPU");
}
#endif

}  // namespace

Command gpu_command() {
    const auto options = std::make_shared<GpuCommandOptions>();
    const OptionGroup own{
        "Options",
        {gpu_option(options->index),
         {"--json", "", "Print one JSON object", [=](const std::string&) { options->json = true; }}}};
    return {"gpu",
            "List the GPUs, and test and time one, as for a bug report",
            "Examples:\n  karst gpu\n  karst gpu --gpu 1 --json",
            {own},
            [=] { run_gpu(*options); }};
}

}  // namespace karst::app
