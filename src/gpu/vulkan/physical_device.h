// What the devices of a machine can do, and the choice among them.
#pragma once

#include "gpu/vulkan/instance.h"

namespace karst::gpu {

struct PhysicalDevice {
    VkPhysicalDevice device = VK_NULL_HANDLE;
    GpuInfo info;
    VkPhysicalDeviceProperties properties{};
    std::vector<VkExtensionProperties> extensions;
    /// Its queues for both graphics and compute, if it has any.
    std::optional<std::uint32_t> queue_family;
    std::uint32_t timestamp_bits = 0;  ///< 0 if those queues have no clock.
    /// Lavapipe does most of a shader's compiling when that first runs, where it holds up the frame.
    bool compiles_late = false;

    /// Whether it has Vulkan 1.3 and such queues. That is enough for rays, but perhaps not for pictures.
    [[nodiscard]] bool is_usable() const {
        return properties.apiVersion >= VK_API_VERSION_1_3 && queue_family;
    }
};

/// Describes a device. Its queue family is the first that can serve Karst and that `suits`, if that is set.
[[nodiscard]] PhysicalDevice describe(VkInstance instance, VkPhysicalDevice device,
                                      const std::function<bool(std::uint32_t)>& suits = {});

[[nodiscard]] std::vector<GpuInfo> list_devices(const Instance& instance);

/// The device that the instance's options name, or else the most capable. Unless the surface is null, it can
/// present to that.
[[nodiscard]] PhysicalDevice choose_device(const Instance& instance, VkSurfaceKHR surface);

}  // namespace karst::gpu
