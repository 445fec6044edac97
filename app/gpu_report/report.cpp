// Prints the report as one block of text, or as JSON with the same facts. docs/commands.md lists the keys.
#include "gpu_report/report.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "karst/core/version.h"
#include "terminal.h"

namespace karst::app {
namespace {

using ReportJson = nlohmann::ordered_json;

const char* gpu_kind_name(GpuKind kind) {
    constexpr std::array names{"discrete", "integrated", "other", "software"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string device_lines(const GpuInfo& gpu, bool chosen) {
    std::string lines =
        fmt::format("GPU {}: {}{}\n  {}, {} MiB, Vulkan {}, driver {}\n", gpu.index, printable(gpu.name),
                    chosen ? " [chosen]" : "", gpu_kind_name(gpu.kind), gpu.memory_bytes >> 20,
                    gpu.vulkan_version, gpu.driver.empty() ? "unknown" : printable(gpu.driver));
    if (!gpu.problem.empty()) lines += fmt::format("  It {}\n", gpu.problem);
    return lines;
}

std::string time_lines(const GpuTimes& times) {
    constexpr std::size_t columns = 3;
    std::string lines = fmt::format("Traced at {}x{}, high quality: first frame {:.0f} ms, images {} MiB\n",
                                    times.traced_size.width, times.traced_size.height, times.first_frame_ms,
                                    times.image_bytes >> 20);
    if (times.traced_size.width < times.size.width)
        lines += fmt::format("  There is too little memory for {}x{}\n", times.size.width, times.size.height);
    lines +=
        fmt::format("Median of {} frames: {:.2f} ms by the host's clock", times.frames, times.host_frame_ms);
    if (times.passes.empty())
        return lines + "\n  The device has no timestamps, so its passes cannot be timed\n";
    lines += fmt::format(", {:.2f} ms on the device", times.device_frame_ms);
    for (std::size_t i = 0; i < times.passes.size(); ++i)
        lines += fmt::format("{}{:<17}{:8.3f}", i % columns == 0 ? "\n  " : "   ", times.passes[i].name,
                             times.passes[i].milliseconds);
    return lines + "\n";
}

ReportJson json_of_times(const GpuTimes& times) {
    ReportJson passes = ReportJson::object();
    for (const PassTime& pass : times.passes) passes[pass.name] = pass.milliseconds;
    return {{"size", {times.size.width, times.size.height}},
            {"traced_size", {times.traced_size.width, times.traced_size.height}},
            {"frames", times.frames},
            {"first_frame_ms", times.first_frame_ms},
            {"host_frame_ms", times.host_frame_ms},
            {"device_frame_ms", times.passes.empty() ? ReportJson() : ReportJson(times.device_frame_ms)},
            {"passes_ms", times.passes.empty() ? ReportJson() : passes},
            {"image_bytes", times.image_bytes}};
}

}  // namespace

std::string report_as_text(const GpuReport& found) {
    std::string text = fmt::format("Karst {}\n", version());
    for (const GpuInfo& gpu : found.devices) text += device_lines(gpu, found.chosen == gpu.index);
    if (found.times) text += time_lines(*found.times);
    if (!found.checks.empty()) text += "Checks            error   limit\n";
    for (const GpuCheck& check : found.checks)
        text += fmt::format("  {:<14}{:7.4f} {:7.4f}  {:<7}{}\n", check.name, check.error, check.limit,
                            check.passed() ? "ok" : "FAILED", check.meaning);
    return text + (found.error.empty() ? "All checks passed\n" : "Failed: " + printable(found.error) + "\n");
}

std::string report_as_json(const GpuReport& found) {
    ReportJson devices = ReportJson::array();
    for (const GpuInfo& gpu : found.devices) {
        devices.push_back({{"index", gpu.index},
                           {"name", gpu.name},
                           {"kind", gpu_kind_name(gpu.kind)},
                           {"driver", gpu.driver},
                           {"vulkan", gpu.vulkan_version},
                           {"memory_bytes", gpu.memory_bytes},
                           {"problem", gpu.problem.empty() ? ReportJson() : ReportJson(gpu.problem)}});
    }
    ReportJson checks = ReportJson::array();
    for (const GpuCheck& check : found.checks)
        checks.push_back({{"name", check.name},
                          {"error", check.error},
                          {"limit", check.limit},
                          {"passed", check.passed()}});
    const ReportJson all{{"version", version()},
                         {"devices", devices},
                         {"chosen", found.chosen ? ReportJson(*found.chosen) : ReportJson()},
                         {"times", found.times ? json_of_times(*found.times) : ReportJson()},
                         {"checks", checks},
                         {"passed", found.error.empty()},
                         {"error", found.error.empty() ? ReportJson() : ReportJson(found.error)}};
    return all.dump(-1, ' ', true, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace karst::app
