// Compares a device's rays and pictures with those of the CPU.
#pragma once

#include <string>
#include <vector>

#include "karst/gpu/device.h"

namespace karst::app {

struct GpuCheck {
    std::string name;
    double error = 0, limit = 0;  ///< Shares, from 0 to 1.
    std::string meaning;          ///< Of the error.

    /// An error that is not a number fails.
    [[nodiscard]] bool passed() const { return error <= limit; }
};

/// Appends each check as it is made, so that they are kept if the device fails and this throws.
void check_against_cpu(const GpuDevice& device, std::vector<GpuCheck>& checks);

}  // namespace karst::app
