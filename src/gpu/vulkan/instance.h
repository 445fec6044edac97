// The connection to Vulkan, which Karst either makes or borrows from the host.
#pragma once

#include "gpu/vulkan/calls.h"
#include "karst/gpu/device.h"

namespace karst::gpu {

/// It has validation if the options ask for it.
class Instance {
public:
    explicit Instance(GpuOptions options);
    Instance(VkInstance borrowed, GpuOptions options)
        : options_(std::move(options)), instance_(borrowed, [](VkInstance) {}) {}
    Instance(const Instance&) = delete;  // The validation layer holds the address of `options_`.
    Instance& operator=(const Instance&) = delete;

    [[nodiscard]] VkInstance handle() const { return instance_.get(); }
    [[nodiscard]] const GpuOptions& options() const { return options_; }

private:
    GpuOptions options_;
    Owned<VkInstance> instance_;
    Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace karst::gpu
