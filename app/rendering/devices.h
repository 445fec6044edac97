// Chooses between the GPU and the CPU. `Device::automatic` prefers hardware, then the CPU, then software
// Vulkan.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rendering/frame_loader.h"

namespace karst::app {

/// A device and its renderer.
struct OpenGpu;

/// The devices of one run of `karst render`. If a GPU that it chose by itself fails, it warns once, and
/// leaves the rest of the run to the CPU. If one that the user asked for fails, it throws.
class Devices {
public:
    /// The options must outlive it.
    explicit Devices(const RenderOptions& options) : options_(options) {}

    /// Shaders and uploads are kept from one picture to the next, until this is called.
    void begin_input() { gpu_.reset(); }

    /// The result must not outlive this.
    [[nodiscard]] TraceRays tracer(const Snapshot& snapshot, JobSystem* jobs);
    /// A colour picture, or nothing if the CPU is to make it.
    [[nodiscard]] std::optional<Image> picture(const FrameInput& shown, bool for_screen);

    /// Whether `picture` would try a GPU.
    [[nodiscard]] bool draws(const Scene& scene, bool for_screen);

private:
    [[nodiscard]] bool tries_gpu();
    void give_up(const Error& error);

    const RenderOptions& options_;
    std::shared_ptr<OpenGpu> gpu_;
    std::optional<bool> has_working_gpu_;  // For `Device::automatic`, once it has looked.
};

}  // namespace karst::app
