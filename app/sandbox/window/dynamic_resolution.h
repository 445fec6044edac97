// Dynamic resolution scaling for the sandbox.
#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "karst/gpu/renderer.h"
#include "sandbox/settings.h"

namespace karst::app::sandbox {

/// Chooses how many pixels to trace, so as to hold the frame rate. Each change costs the picture its history,
/// so it changes seldom.
class DynamicResolution {
public:
    explicit DynamicResolution(bool software);

    /// Records how many seconds a frame took on the device.
    void note(double seconds);
    /// Sets the size and the render scale for a window of so many pixels.
    void fit(RenderSettings& render, glm::ivec2 window, const Settings& settings);

private:
    bool software_;
    double pixels_;
    std::vector<double> times_;
};

}  // namespace karst::app::sandbox
