// What `karst gpu` has found, and its two printed forms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu_report/checks.h"
#include "gpu_report/timing.h"

namespace karst::app {

struct GpuReport {
    std::vector<GpuInfo> devices;
    std::optional<int> chosen;
    std::optional<GpuTimes> times;
    std::vector<GpuCheck> checks;
    std::string error;  ///< Empty if all was done, and every check passed.
};

[[nodiscard]] std::string report_as_text(const GpuReport& found);
[[nodiscard]] std::string report_as_json(const GpuReport& found);

}  // namespace karst::app
