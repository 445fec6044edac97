// Whether a graphics driver is installed. It looks for the driver's own manifest, and not at how Karst fails,
// so that no fault of Karst's can pass for a missing driver.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace karst::test {

enum class Driver : std::uint8_t { vulkan, opengl };

inline bool has_driver(Driver driver, const std::vector<std::filesystem::path>& data_folders) {
    return std::ranges::any_of(data_folders, [&](const std::filesystem::path& folder) {
        std::error_code error;
        return !is_empty(folder / (driver == Driver::vulkan ? "vulkan/icd.d" : "glvnd/egl_vendor.d"),
                         error) &&
               !error;
    });
}

/// CI must have every driver.
inline bool may_skip_for_want_of(Driver driver) {
    return std::getenv("CI") == nullptr && !has_driver(driver, {"/usr/share", "/usr/local/share", "/etc"});
}

}  // namespace karst::test
