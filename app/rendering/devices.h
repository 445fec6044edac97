// Chooses between the GPU and the CPU. `Device::automatic` prefers hardware, then the CPU, then software
// Vulkan.
#pragma once

#include "rendering/frame_loader.h"

namespace karst::app {

[[nodiscard]] TraceRays make_tracer(Device device, const Snapshot& snapshot, JobSystem* jobs);

/// A device and its renderer.
struct OpenGpu;

/// A colour picture, or nothing if the CPU is to make it. `gpu` starts null, and keeps the shaders and
/// uploads for the next picture with the same options.
[[nodiscard]] std::optional<Image> gpu_picture(const RenderOptions& options, const FrameInput& shown,
                                               bool for_screen, std::shared_ptr<OpenGpu>& gpu);

}  // namespace karst::app
