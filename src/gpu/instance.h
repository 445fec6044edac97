#pragma once

#include "gpu/vulkan_calls.h"
#include "karst/gpu/device.h"

namespace karst::gpu {

/// The connection to Vulkan, with validation if the options ask for it.
class Instance {
public:
    explicit Instance(GpuOptions options);
    Instance(const Instance&) = delete;  // The validation layer holds the address of `options_`.
    Instance& operator=(const Instance&) = delete;

    struct Choice {
        VkPhysicalDevice device;
        std::uint32_t queue_family;
        VkPhysicalDeviceProperties properties;
        std::uint32_t timestamp_bits;  ///< 0 if the queue has no clock.
    };
    [[nodiscard]] Choice best_device() const;

private:
    GpuOptions options_;
    Owned<VkInstance> instance_;
    Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace karst::gpu
