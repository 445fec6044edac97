// Times the real-time renderer on a device.
#pragma once

#include <vector>

#include "karst/gpu/renderer.h"

namespace karst::app {

/// Of the traced method at high quality. All times but the first are medians.
struct GpuTimes {
    ImageSize size{}, traced_size{};  ///< The second is less if memory is short.
    int frames = 0;
    double first_frame_ms = 0;       ///< From making the renderer until its first picture is read back.
    double host_frame_ms = 0;        ///< From one frame to the next, by the host's clock.
    double device_frame_ms = 0;      ///< All the passes together.
    std::vector<PassTime> passes{};  ///< Empty if the device has no clock.
    std::size_t image_bytes = 0;
};

/// Throws if the device fails.
[[nodiscard]] GpuTimes time_frames(const GpuDevice& device);

}  // namespace karst::app
