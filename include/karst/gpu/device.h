#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "karst/core/result.h"

namespace karst {

namespace gpu {
class Context;
}

struct GpuOptions {
    bool allow_software = true;  ///< Whether a driver that runs on the CPU will do, if there is no other.
    /// If set, Vulkan's validation layer must be installed, and its warnings and errors come here.
    std::function<void(std::string_view)> on_validation_message{};
    /// For a host that shows pictures in a window; see "karst/gpu/vulkan.h".
    std::vector<std::string> instance_extensions{}, device_extensions{};
};

/// A Vulkan 1.3 device. Copies share it. One thread at a time may use it and all that was
/// made with it.
class GpuDevice {
public:
    /// Opens the most capable device. Fails if there is no driver.
    [[nodiscard]] static Result<GpuDevice> open(GpuOptions options = {});

    [[nodiscard]] const std::string& name() const;
    /// Whether its driver runs on the CPU.
    [[nodiscard]] bool is_software() const;

private:
    friend class GpuTracer;
    friend class Renderer;
    friend struct VulkanAccess;
    explicit GpuDevice(std::shared_ptr<gpu::Context> context) : context_(std::move(context)) {}

    std::shared_ptr<gpu::Context> context_;
};

}  // namespace karst
