#pragma once

#include <optional>

#include "gpu/vulkan/calls.h"
#include "karst/gpu/device.h"

namespace karst::gpu {

/// The connection to Vulkan, with validation if the options ask for it.
class Instance {
public:
    explicit Instance(GpuOptions options);
    explicit Instance(VkInstance borrowed) : instance_(borrowed, [](VkInstance) {}) {}
    Instance(const Instance&) = delete;  // The validation layer holds the address of `options_`.
    Instance& operator=(const Instance&) = delete;

    [[nodiscard]] VkInstance handle() const { return instance_.get(); }
    [[nodiscard]] const GpuOptions& options() const { return options_; }

    struct Choice {
        VkPhysicalDevice device;
        std::uint32_t queue_family;
        VkPhysicalDeviceProperties properties;
        std::uint32_t timestamp_bits;  ///< 0 if the queue has no clock.
    };
    [[nodiscard]] Choice best_device() const;
    /// Nothing if it is too old, or if that family of queues will not do.
    [[nodiscard]] static std::optional<Choice> usable(VkPhysicalDevice device, std::uint32_t queue_family);

private:
    GpuOptions options_;
    Owned<VkInstance> instance_;
    Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace karst::gpu
